// The two-stage analysis over HTTP: beta from the phase without advice, then rho from the phase with it.
import { readFile } from "node:fs/promises";
import { withService } from "./service.js";
import { figure, printTable } from "./table.js";

const symbols = { beta: "β", rho: "ρ" };

function interval({ hdiLow, hdiHigh }) {
  return `[${figure(hdiLow, 2)}, ${figure(hdiHigh, 2)}]`;
}

function printFit(title, { summary, loo }) {
  console.log(`\n${title}\n`);
  printTable([
    ["Population", "mean", "SD", `${100 * summary.intervalMass}% HDI`, "R-hat", "bulk ESS"],
    ...summary.population.map((row) => [
      `${row.statistic} of ${row.scale === "identity" ? "" : `${row.scale} `}${symbols[row.parameter]}`,
      figure(row.mean, 2),
      figure(row.sd, 2),
      interval(row),
      figure(row.rhat, 3),
      figure(row.essBulk, 0),
    ]),
  ]);
  console.log();
  printTable([
    ["LOO", "elpd", "SE", "effective parameters"],
    ...Object.values(loo).map((row) => [`by ${row.unit}`, figure(row.elpd, 1), figure(row.se, 1), figure(row.pEff, 1)]),
  ]);
  console.log(`\n  ${summary.diagnostics.verdict}`);
  for (const { message } of [summary, loo.trial, loo.participant].flatMap((part) => part.warnings)) {
    console.log(`  Warning: ${message}`);
  }
}

function printParticipants(betas, rhos) {
  const rhoOf = new Map(rhos.map((row) => [row.participant, row]));
  console.log("\nEach participant's posterior mean and HDI\n");
  printTable([
    ["Participant", "β", "", "ρ", ""],
    ...betas.map((beta) => [
      beta.participant,
      ...[beta, rhoOf.get(beta.participant)].flatMap((row) => [figure(row.mean, 2), interval(row)]),
    ]),
  ]);
}

await withService(async ({ client }) => {
  const began = performance.now();
  const dataset = await client.upload(await readFile(new URL("advice-study.csv", import.meta.url)));
  console.log(
    `Posted examples/advice-study.csv, a simulated log of ${dataset.participants} participants ` +
      `and ${figure(dataset.trials, 0)} trials, to ${client.address}.`,
  );

  const betaFit = await client.startFit({ dataset: dataset.id, model: "beta", where: { phase: 1 }, seed: 1 });
  // This fit waits in the queue for the first, and takes each participant's beta from it.
  const rhoFit = await client.startFit({
    dataset: dataset.id,
    model: "rho",
    where: { phase: 2 },
    fixed: { beta: { fromFit: betaFit.id } },
    seed: 1,
  });

  const beta = await client.results(betaFit.id);
  printFit("β, how consistently people choose the arm they think best (phase 1, no advice)", beta);
  const rho = await client.results(rhoFit.id);
  printFit("ρ, the bonus they give to the advised arm (phase 2, β fixed from phase 1)", rho);
  printParticipants(beta.summary.participants, rho.summary.participants);

  const seconds = figure((performance.now() - began) / 1000, 1);
  console.log(`\nBoth fits took ${seconds} s in all, on ${beta.summary.engine.backend}.`);
});
