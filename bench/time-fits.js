import { readFileSync } from "node:fs";
import { withService } from "../examples/service.js";
import { cpuSeconds, peakMegabytes } from "./usage.js";

export const seeds = [1, 2, 3];

/** In seconds. */
export async function timed(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

/** Times a request from the POST of the log to the downloaded summary and LOO. */
export async function timeFit({ client, pid }, log, request, kind, pollMilliseconds = 20) {
  const cpuBefore = cpuSeconds(pid);
  const began = performance.now();
  const dataset = await client.upload(log, kind);
  const uploaded = performance.now();
  const { id } = await client.startFit({ dataset: dataset.id, ...request });
  const { summary, loo } = await client.results(id, pollMilliseconds);
  const ended = performance.now();
  return {
    id,
    seed: request.seed,
    upload: (uploaded - began) / 1000,
    fit: (ended - uploaded) / 1000,
    total: (ended - began) / 1000,
    cpu: cpuSeconds(pid) - cpuBefore,
    minEssBulk: summary.diagnostics.minEssBulk ?? 0,
    summary,
    loo,
  };
}

/** Starts a service's threads, on none of the timed data. */
export async function warmUp(service) {
  const example = readFileSync(new URL("../examples/advice-study.csv", import.meta.url));
  await timeFit(service, example, { model: "beta", where: { phase: 1 }, seed: 0 });
}

export function withWarmService(work, settings) {
  return withService(async (service) => {
    await warmUp(service);
    return work(service);
  }, settings);
}

/** Times each request in turn on one warm service, and gives its peak memory. */
export function timeFits(log, requests, kind) {
  return withWarmService(async (service) => {
    const runs = [];
    for (const request of requests) runs.push(await timeFit(service, log, request, kind));
    return { runs, megabytes: peakMegabytes(service.pid) };
  });
}

/** CPU seconds per effective draw, of the costliest run. */
export function worstCost(runs) {
  return Math.max(...runs.map(({ cpu, minEssBulk }) => cpu / minEssBulk));
}

export function convergenceTarget(runs) {
  const value = runs.filter(({ summary }) => summary.diagnostics.converged).length;
  return { name: "Fits that converged", value, atLeast: runs.length };
}
