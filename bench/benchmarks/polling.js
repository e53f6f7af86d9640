// 50 clients poll, each 10 times a second, while benchmark A's fits keep every core busy.
import { availableParallelism } from "node:os";
import { figure, printTable } from "../../examples/table.js";
import { withCluster } from "../cluster.js";
import { pollDuring, quantile } from "../latency.js";
import { treatmentLog } from "../study.js";
import { withWarmService } from "../time-fits.js";

async function measure(client) {
  const { id: dataset } = await client.upload(treatmentLog("balanced"));
  const ids = [];
  for (let seed = 0; seed < 5 * availableParallelism(); seed++) {
    ids.push(
      (await client.startFit({ dataset, model: "beta", where: { phase: 1 }, method: { draws: 2500 }, seed })).id,
    );
  }
  const url = `${client.address}/v1/fits/${ids.at(-1)}`;
  return pollDuring(client.results(ids.at(-1), 500), url, { clients: 50, pause: 100 });
}

export async function run() {
  const modes = Object.entries({
    local: await withWarmService(({ client }) => measure(client)),
    Redis: await withCluster(async ({ client, addWorker }) => {
      for (let core = 0; core < availableParallelism(); core++) await addWorker();
      return measure(client);
    }),
  });
  printTable([
    ["Mode", "requests", "median, ms", "slowest, ms"],
    ...modes.map(([mode, { milliseconds }]) => [
      mode,
      figure(milliseconds.length, 0),
      ...[0.5, 1].map((share) => figure(quantile(milliseconds, share), 1)),
    ]),
  ]);
  return modes.flatMap(([mode, { milliseconds, errors }]) => [
    { name: `99th percentile, ms, ${mode}`, value: quantile(milliseconds, 0.99), under: 50 },
    { name: `Errors, ${mode}`, value: errors, under: 1 },
  ]);
}
