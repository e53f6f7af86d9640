// Batches of fits on one single-thread worker and on two. They take turns, as a machine's speed drifts.
import { readFileSync } from "node:fs";
import { figure, printTable } from "../../examples/table.js";
import { withCluster } from "../cluster.js";
import { treatmentLog } from "../study.js";

const [ROUNDS, FITS] = [3, 8];
const batches = {
  // Each computes for 2 s and stores 12 MB, so Redis and the API take a good share of a core.
  "benchmark A": {
    log: () => treatmentLog("balanced"),
    request: { model: "beta", where: { phase: 1 }, method: { draws: 2500 } },
  },
  "two parameters": {
    log: () => readFileSync(new URL("../../examples/advice-study.csv", import.meta.url)),
    request: { model: { learner: "kalman", free: ["beta", "phi"] }, where: { phase: 1 } },
  },
};

/** Calls `use(runBatch)` with a warm cluster. */
function withWorkers(count, { log, request }, use) {
  return withCluster(async ({ client, addWorker }) => {
    const { id: dataset } = await client.upload(log());
    async function runBatch(fits) {
      const ids = [];
      for (let seed = 0; seed < fits; seed++) ids.push((await client.startFit({ dataset, ...request, seed })).id);
      for (const id of ids) await client.results(id, 200);
      for (const id of ids) await fetch(`${client.address}/v1/fits/${id}`, { method: "DELETE" });
    }
    for (let added = 0; added < count; added++) await addWorker();
    await runBatch(2 * count);
    return use(runBatch);
  });
}

async function measure(title, one, another, two) {
  const ways = {
    "One worker": () => one(FITS),
    "Two workers": () => two(FITS),
    // All that this machine's second core can give.
    "Two services that share nothing": () => Promise.all([one(FITS / 2), another(FITS / 2)]),
  };
  const seconds = Object.keys(ways).map(() => 0);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, way] of Object.values(ways).entries()) {
      const began = performance.now();
      await way();
      seconds[at] += (performance.now() - began) / 1000;
    }
  }
  printTable([
    [title, "seconds", "times as fast"],
    ...Object.keys(ways).map((name, at) => [name, figure(seconds[at], 1), figure(seconds[0] / seconds[at], 2)]),
  ]);
  return { name: `Speed of two workers, % of one, ${title}`, value: (100 * seconds[0]) / seconds[1], atLeast: 180 };
}

export async function run() {
  const targets = [];
  for (const [title, batch] of Object.entries(batches)) {
    const withTwo = (one, another) => withWorkers(2, batch, (two) => measure(title, one, another, two));
    targets.push(await withWorkers(1, batch, (one) => withWorkers(1, batch, (another) => withTwo(one, another))));
  }
  return targets;
}
