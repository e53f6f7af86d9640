// One worker runs 200 fits, through tables, the kernel and TensorFlow's gradients, each on other trials.
import { readFileSync } from "node:fs";
import { figure, printTable } from "../../examples/table.js";
import { withCluster } from "../cluster.js";
import { quantile } from "../latency.js";

const model = { learner: "delta", free: ["beta", "alpha"] };
const requests = [
  { model: "beta" },
  { model: "beta", method: { name: "advi" } },
  { model, method: { chains: 2, warmup: 150, draws: 200 } },
  {
    model: { learner: "kalman", free: ["beta", "phi"] },
    engine: "tensorflow",
    method: { chains: 1, warmup: 20, draws: 10, maxTreeDepth: 2 },
  },
];

export function run() {
  return withCluster(async ({ client, addWorker }) => {
    const { metric } = await addWorker();
    const { id: dataset } = await client.upload(
      readFileSync(new URL("../../examples/advice-study.csv", import.meta.url)),
    );
    const [megabytes, tensors] = [[], []];
    for (let seed = 0; seed < 200; seed++) {
      const where = { phase: 1, trial: { max: 10 + (seed % 21) } };
      await client.results((await client.startFit({ dataset, where, seed, ...requests[seed % requests.length] })).id);
      megabytes.push(
        ((await metric("process_resident_memory_bytes")) + (await metric("betarho_sandbox_memory_bytes"))) / 1e6,
      );
      tensors.push(await metric("betarho_live_tensors"));
    }
    const quarters = [0, 50, 100, 150].map((first) => ({
      fits: `${first + 1} to ${first + 50}`,
      megabytes: quantile(megabytes.slice(first, first + 50), 0.5),
      tensors: Math.max(...tensors.slice(first, first + 50)),
    }));
    printTable([
      ["Fits", "median memory, MB", "most live tensors"],
      ...quarters.map((each) => [each.fits, figure(each.megabytes, 0), String(each.tensors)]),
    ]);
    return [
      // The first 50 are left out, as the heap grows to its working size.
      {
        name: "Memory in the last 50 fits, % of the second 50",
        value: (100 * quarters[3].megabytes) / quarters[1].megabytes,
        under: 105,
      },
      { name: "Tensors gained since the first 50", value: quarters[3].tensors - quarters[0].tensors, under: 1 },
    ];
  });
}
