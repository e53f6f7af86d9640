// How long a worker in another process goes on computing after a cancel, at several moments of several kinds of job.
import { setTimeout as delay } from "node:timers/promises";
import { readFileSync } from "node:fs";
import { figure, printTable } from "../../examples/table.js";
import { withCluster } from "../cluster.js";
import { studyFile } from "../study.js";
import { cpuSeconds } from "../usage.js";

const model = { learner: "kalman", free: ["beta", "phi", "stickiness"] };
const population = { beta: { mean: 0.7, sd: 0.6 } };

/** Idle is under a fifth of a core for 200 ms. */
async function secondsUntilIdle(pid, since) {
  for (;;) {
    const [at, before] = [performance.now(), cpuSeconds(pid)];
    await delay(200);
    if (cpuSeconds(pid) - before < 0.04) return (at - since) / 1000;
  }
}

export function run() {
  return withCluster(async ({ client, addWorker }) => {
    const { pid } = await addWorker();
    const { id: dataset } = await client.upload(readFileSync(studyFile()));
    const jobs = {
      "NUTS on tables": { dataset, model: "beta", method: { warmup: 5000 } },
      "NUTS on the kernel": { dataset, model },
      "NUTS on TensorFlow": { dataset, model, engine: "tensorflow" },
      ADVI: { dataset, model, method: { name: "advi" } },
      Study: { dataset },
      Recovery: { models: [{ model: "beta", population }], participants: 200, blocks: 7, trials: 30, replications: 50 },
    };
    const rows = [];
    for (const [name, request] of Object.entries(jobs)) {
      const kind = { Study: "studies", Recovery: "recoveries" }[name] ?? "fits";
      const seconds = [];
      for (const moment of [300, 1500, 4000]) {
        const { id } = await client.post(kind, request);
        await delay(moment);
        const since = performance.now();
        await client.post(`${kind}/${id}/cancel`, {});
        seconds.push(await secondsUntilIdle(pid, since));
      }
      rows.push({ name, seconds: Math.max(...seconds) });
    }
    printTable([["Job", "slowest stop, s"], ...rows.map(({ name, seconds }) => [name, figure(seconds, 1)])]);
    return [{ name: "Slowest stop, s", value: Math.max(...rows.map(({ seconds }) => seconds)), under: 2 }];
  });
}
