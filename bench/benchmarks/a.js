// Benchmark A: the `beta` model on phase 1 of the balanced treatment (148 participants x 210 trials x 10 arms).
import { availableParallelism } from "node:os";
import { figure, printTable } from "../../examples/table.js";
import { peerTitles, timePeer } from "../peers.js";
import { studyFile, treatmentLog } from "../study.js";
import { timeFits } from "../time-fits.js";

const method = { chains: 4, warmup: 1000, draws: 2500 };
const seeds = [1, 2, 3];
const speedUpTargets = { numpyro: 25, stan: 250 };

function printRuns(runs) {
  console.log(`betarho on ${runs[0].summary.engine.backend}, from the POST of the log to downloaded summary and LOO\n`);
  printTable([
    ["Seed", "upload, s", "fit, s", "total, s", "smallest bulk ESS", "largest R-hat", "elpd by trial"],
    ...runs.map(({ seed, upload, fit, total, summary, loo }) => [
      String(seed),
      ...[upload, fit, total].map((seconds) => figure(seconds, 2)),
      figure(summary.diagnostics.minEssBulk, 0),
      figure(summary.diagnostics.maxRhat, 3),
      figure(loo.trial.elpd, 1),
    ]),
  ]);
}

function peerSeconds(peer) {
  console.log(`\n${peerTitles[peer]}, one chain pinned to one core, without reading the log or LOO`);
  const { chain, seconds } = timePeer(peer, studyFile(), method);
  console.log(
    `  ${figure(chain.seconds, 1)} s, smallest bulk ESS ${figure(chain.minEssBulk, 0)}. ` +
      `Scaled (not measured) to ${method.chains} chains on ${availableParallelism()} cores: ${figure(seconds, 1)} s`,
  );
  return seconds;
}

export async function run({ peers }) {
  const { runs, megabytes } = await timeFits(
    treatmentLog("balanced"),
    seeds.map((seed) => ({ model: "beta", where: { phase: 1 }, method, seed })),
  );
  printRuns(runs);
  const worst = Math.max(...runs.map(({ total }) => total));
  const diagnostics = runs.map(({ summary }) => summary.diagnostics);

  return [
    ...Object.entries(speedUpTargets).map(([peer, atLeast]) => ({
      name: `Times faster than ${peerTitles[peer]}, worst seed`,
      value: peers.includes(peer) ? peerSeconds(peer) / worst : undefined,
      atLeast,
    })),
    {
      name: "Smallest bulk ESS",
      value: Math.min(...diagnostics.map(({ minEssBulk }) => minEssBulk ?? 0)),
      atLeast: 4000,
    },
    {
      name: "Fits that converged",
      value: diagnostics.filter(({ converged }) => converged).length,
      atLeast: seeds.length,
    },
    { name: "Peak memory of the service, MB", value: megabytes, under: 1000 },
  ];
}
