// A batch of 16 fits of benchmark A's log, on one single-thread worker and then on two.
import { figure } from "../../examples/table.js";
import { withCluster } from "../cluster.js";
import { treatmentLog } from "../study.js";

export function run() {
  return withCluster(async ({ client, addWorker }) => {
    const { id: dataset } = await client.upload(treatmentLog("balanced"));
    async function timeBatch(fits) {
      const [began, ids] = [performance.now(), []];
      for (let seed = 0; seed < fits; seed++) {
        ids.push(
          (await client.startFit({ dataset, model: "beta", where: { phase: 1 }, method: { draws: 2500 }, seed })).id,
        );
      }
      for (const id of ids) await client.results(id, 200);
      return (performance.now() - began) / 1000;
    }
    const seconds = [];
    for (const workers of [1, 2]) {
      await addWorker();
      await timeBatch(2 * workers); // Warms the new worker.
      seconds.push(await timeBatch(16));
      console.log(`${workers} worker(s): ${figure(seconds.at(-1), 1)} s`);
    }
    return [{ name: "Speed of two workers, % of one", value: (100 * seconds[0]) / seconds[1], atLeast: 180 }];
  });
}
