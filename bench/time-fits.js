import { readFileSync } from "node:fs";
import { withService } from "../examples/service.js";
import { cpuSeconds, peakMegabytes } from "./usage.js";

async function timeFit({ client, pid }, log, request, kind) {
  const [began, cpuBefore] = [performance.now(), cpuSeconds(pid)];
  const dataset = await client.upload(log, kind);
  const uploaded = performance.now();
  const fit = await client.startFit({ dataset: dataset.id, ...request });
  const { summary, loo } = await client.results(fit.id, 20);
  const ended = performance.now();
  return {
    seed: request.seed,
    upload: (uploaded - began) / 1000,
    fit: (ended - uploaded) / 1000,
    total: (ended - began) / 1000,
    cpu: cpuSeconds(pid) - cpuBefore,
    summary,
    loo,
  };
}

/** Runs a function on a service whose threads are up, but which has seen none of the timed data. */
export function withWarmService(work, settings) {
  return withService(async (service) => {
    const example = readFileSync(new URL("../examples/advice-study.csv", import.meta.url));
    await timeFit(service, example, { model: "beta", where: { phase: 1 }, seed: 0 });
    return work(service);
  }, settings);
}

/** Times each request in turn, from the POST of the log to the downloaded summary and LOO. */
export function timeFits(log, requests, kind) {
  return withWarmService(async (service) => {
    const runs = [];
    for (const request of requests) runs.push(await timeFit(service, log, request, kind));
    return { runs, megabytes: peakMegabytes(service.pid) };
  });
}
