// Benchmark B: beta, phi, rho and stickiness on blocks 3 to 5 of the exploration treatment.
import { figure, printTable } from "../../examples/table.js";
import { timePeer } from "../peers.js";
import { studyFile, treatmentLog } from "../study.js";
import { timeFits } from "../time-fits.js";

const request = {
  model: { learner: "kalman", free: ["beta", "phi", "rho", "stickiness"] },
  where: { block: { min: 3, max: 5 } },
  seed: 1,
};

function peerCost() {
  const { chain } = timePeer("numpyro-full", studyFile(), { chains: 1, warmup: 500, draws: 1000 });
  console.log(
    `\nNumPyro, one chain on one core, without LOO: ${chain.seconds} s, smallest bulk ESS ${chain.minEssBulk}`,
  );
  return chain.seconds / chain.minEssBulk;
}

export async function run({ peers }) {
  const names = ["nuts", "advi"];
  const { runs, megabytes } = await timeFits(
    treatmentLog("exploration"),
    names.map((name) => ({ ...request, method: { name } })),
  );
  printTable([
    ["Method", "seconds", "CPU seconds", "smallest bulk ESS", "largest R-hat", "elpd by trial"],
    ...runs.map(({ total, cpu, summary: { diagnostics }, loo }, index) => [
      names[index],
      figure(total, 1),
      figure(cpu, 1),
      figure(diagnostics.minEssBulk ?? undefined, 0),
      figure(diagnostics.maxRhat ?? undefined, 3),
      figure(loo.trial.elpd, 1),
    ]),
  ]);
  const [nuts, advi] = runs;
  const cost = nuts.cpu / nuts.summary.diagnostics.minEssBulk;
  return [
    {
      name: "Times NumPyro's effective draws per CPU second",
      value: peers.includes("numpyro") ? peerCost() / cost : undefined,
      atLeast: 15,
    },
    {
      name: "Fits that converged",
      value: runs.filter((each) => each.summary.diagnostics.converged).length,
      atLeast: 2,
    },
    { name: "ADVI, times faster than NUTS", value: nuts.total / advi.total, atLeast: 5 },
    { name: "Peak memory of the service, MB", value: megabytes, under: 1000 },
  ];
}
