// One key fills every worker and its whole queue, and keeps asking for regression checks, simulations and more jobs.
// Another key polls, asks for advice, uploads, and sends short fits.
import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import Papa from "papaparse";
import { withService } from "../../examples/service.js";
import { figure, printTable } from "../../examples/table.js";
import { simulatedBets, TABLE_1 } from "../bets.js";
import { withCluster } from "../cluster.js";
import { pollDuring, quantile } from "../latency.js";
import { treatmentLog } from "../study.js";
import { timed } from "../time-fits.js";

const keys = { busy: "busy-0123456789abcdef", calm: "calm-0123456789abcdef" };
const settings = { BETARHO_API_KEYS: `busy:${keys.busy},calm:${keys.calm}` };
const example = readFileSync(new URL("../../examples/advice-study.csv", import.meta.url));
const shortFit = { model: "beta", where: { phase: 1 } };
const endless = { chains: 32, warmup: 100_000, draws: 10, targetAccept: 0.999 };
const history = Array.from({ length: 60 }, (_, at) => ({ choice: 1 + (at % 10), reward: 40 + (at % 23) }));
const advice = JSON.stringify({ adviser: { phi: 1.4 }, history });

function callerOf(address, key) {
  const headers = { authorization: `Bearer ${key}` };
  async function send(method, path, body, type = "application/json") {
    const content = type === "application/json" ? JSON.stringify(body) : body;
    const response = await fetch(`${address}/v1/${path}`, {
      method,
      headers: { ...headers, "content-type": type },
      body: content,
    });
    const answer = response.status === 204 ? {} : await response.json();
    if (!response.ok && answer.code !== "queue_full") throw new Error(`${path}: ${answer.detail}`);
    return answer;
  }
  return {
    headers,
    send,
    upload: async (log, kind = "bandit") => (await send("POST", `datasets?kind=${kind}`, log, "text/csv")).id,
  };
}

/** Gives the function that stops it. */
async function hog({ send, upload }) {
  const dataset = await upload(example);
  const bets = await upload(Papa.unparse(simulatedBets([-0.78, 2.04, 1.52, 0.58])), "delegation");
  const ids = [(await send("POST", "studies", { dataset, method: endless })).id];
  // Those in the lane for short fits take far longer than their size suggests.
  const slow = { engine: "tensorflow", model: { learner: "kalman", free: ["beta", "phi"] } };
  while (ids.at(-1))
    ids.push(
      (await send("POST", "fits", { dataset, ...shortFit, ...(ids.length % 2 ? slow : { method: endless }) })).id,
    );
  for (const id of ids.slice(-4, -1)) await send("DELETE", `fits/${id}`);

  let isGoing = true;
  async function repeat(path, body, madeIn) {
    while (isGoing) {
      const { id } = await send("POST", path, body);
      await (id ? send("DELETE", `${madeIn}/${id}`) : delay(10));
    }
  }
  const regression = { dataset: bets, model: { formula: TABLE_1, family: "binomial" } };
  const simulation = {
    participants: 2000,
    blocks: 7,
    trials: 30,
    agent: { population: { beta: { mean: 0.5, sd: 0.3 } } },
  };
  const loops = Promise.all([
    ...[1, 2, 3, 4].map(() => repeat("fits", regression, "fits")),
    ...[1, 2].map(() => repeat("simulations", simulation, "datasets")),
  ]);
  return () => ((isGoing = false), loops);
}

async function measure({ address }) {
  const [busy, calm] = Object.values(keys).map((key) => callerOf(address, key));
  const log = treatmentLog("balanced");
  async function uploadSeconds() {
    const seconds = [];
    while (seconds.length < 9) seconds.push(await delay(200).then(() => timed(() => calm.upload(log))));
    return quantile(seconds, 0.5);
  }
  const dataset = await calm.upload(example);
  async function fit() {
    const began = performance.now();
    const { id } = await calm.send("POST", "fits", { dataset, ...shortFit });
    async function until(isReached) {
      while (!isReached(await calm.send("GET", `fits/${id}`))) await delay(50);
      return (performance.now() - began) / 1000;
    }
    const started = await until(({ status, progress }) => status !== "queued" && progress.stage !== "starting");
    return { id, started, ended: await until(({ finishedAt }) => finishedAt) };
  }
  const { id } = await fit();
  await uploadSeconds();
  const idle = await uploadSeconds();

  const stop = await hog(busy);
  await delay(5000);
  const work = (async () => ({ upload: await uploadSeconds(), fits: [await fit(), await fit(), await fit()] }))();
  const pace = { clients: 10, pause: 100, headers: calm.headers };
  const [polls, advices] = await Promise.all([
    pollDuring(work, `${address}/v1/fits/${id}`, pace),
    pollDuring(work, `${address}/v1/advice`, { ...pace, body: advice }),
  ]);
  await stop();
  return { idle, ...(await work), polls, advices };
}

export async function run() {
  const modes = Object.entries({
    local: await withService(({ client }) => measure(client), settings),
    Redis: await withCluster(({ client, addWorker }) => addWorker({}).then(() => measure(client)), settings),
  });
  const worst = (fits, field) => Math.max(...fits.map((fit) => fit[field]));
  printTable([
    ["Mode", "polls", "advices", "idle upload, s", "busy upload, s", "short fit ends, s"],
    ...modes.map(([mode, { polls, advices, idle, upload, fits }]) => [
      mode,
      ...[polls, advices].map(({ milliseconds }) => figure(milliseconds.length, 0)),
      ...[idle, upload, worst(fits, "ended")].map((seconds) => figure(seconds, 2)),
    ]),
  ]);
  return modes.flatMap(([mode, { polls, advices, idle, upload, fits }]) => [
    { name: `Polls' 99th percentile, ms, ${mode}`, value: quantile(polls.milliseconds, 0.99), under: 50 },
    { name: `Advice's 99th percentile, ms, ${mode}`, value: quantile(advices.milliseconds, 0.99), under: 50 },
    { name: `Errors, ${mode}`, value: polls.errors + advices.errors, under: 1 },
    { name: `Upload against its idle time, ${mode}`, value: upload / idle, atMost: 2 },
    { name: `Seconds until a short fit computes, worst of 3, ${mode}`, value: worst(fits, "started"), under: 5 },
  ]);
}
