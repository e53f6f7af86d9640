import type { Backend } from "../engines/backend.ts";
import { scoredCount } from "../engines/engine.ts";
import { TABLE_TOLERANCE } from "../engines/table-cells.ts";
import { sharedArray } from "../math/shared-array.ts";
import type { Notice } from "../notices.ts";
import type { Draws, FitResult } from "./fit-result.ts";
import { totalLoo } from "./loo/totals.ts";
import type { FitPlan } from "./plan-fit.ts";
import { sampleStatisticNames } from "./sample.ts";
import { runStage, splitEvenly, type JobContext } from "./stage.ts";
import { summarise } from "./summarise.ts";
import type { TabulatedModel } from "./tabulate.ts";

const TRIALS_PER_TASK = 8000;
const DRAWS_PER_TASK = 400_000;

/** Coordinates a fit. All heavy work goes through `context.run`. */
export async function runFit(plan: FitPlan, context: JobContext): Promise<FitResult> {
  const { run } = context;
  const { data, request } = plan;
  const { method, seed } = request;
  const prior = request.priors[data.free[0]];
  if (!prior) throw new Error("The request was not resolved: it lacks a prior.");
  const groups = splitEvenly(plan.participants.length, (each) => scoredCount(data, each) + 20, TRIALS_PER_TASK);

  const [{ gaps, backend }] = await runStage(
    context,
    { name: "learning", from: 0, to: 0.05 },
    [data],
    (part, options) => run("runLearner", part, options),
  );
  const cells = await runStage(context, { name: "tabulating", from: 0.05, to: 0.2 }, groups, (participants, options) =>
    run("tabulate", { model: { data, gaps, prior }, participants }, options),
  );
  const model: TabulatedModel = { data, gaps, prior, cells };

  const draws = allocateDraws(plan);
  const { variables, ...shared } = draws;
  const chainNumbers = Array.from({ length: method.chains }, (_, chain) => chain);
  const chains = await runStage(context, { name: "sampling", from: 0.2, to: 0.7 }, chainNumbers, (chain, options) =>
    run("runChain", { model, method, seed, chain, draws: shared }, options),
  );

  const variableGroups = splitEvenly(variables.length, () => method.chains * method.draws, DRAWS_PER_TASK);
  const estimates = await runStage(
    context,
    { name: "summarising", from: 0.7, to: 0.8 },
    variableGroups,
    (part, options) => run("estimateVariables", { draws: shared, variables: part }, options),
  );
  const loo = await runStage(context, { name: "cross-validating", from: 0.8, to: 1 }, groups, (participants, options) =>
    run("integrateLoo", { model, participants, draws: shared, method, seed }, options),
  );

  const summary = summarise(plan, draws, estimates.flat());
  const tableError = Math.max(...chains.map((chain) => chain.tableError));
  return {
    summary: {
      ...summary,
      warnings: [...summary.warnings, ...engineWarnings(backend, tableError)],
      engine: { name: "tensorflow", backend: backend.name, tableError },
    },
    ...totalLoo(plan, loo.flat(), summary.diagnostics.converged),
    draws,
  };
}

function allocateDraws({ data, participants, request }: FitPlan): Draws {
  const { chains, draws } = request.method;
  const variables = [
    ...data.free.flatMap((parameter) => ["mean", "sd"].map((statistic) => ({ parameter, statistic }))),
    ...participants.flatMap((participant) => data.free.map((parameter) => ({ parameter, participant }))),
  ];
  return {
    chains,
    drawsPerChain: draws,
    variables,
    values: sharedArray(Float64Array, variables.length * chains * draws),
    sampleStatistics: Object.fromEntries(
      sampleStatisticNames.map((name) => [name, sharedArray(Float64Array, chains * draws)]),
    ),
  };
}

function engineWarnings(backend: Backend, tableError: number): Notice[] {
  const warnings: Notice[] = [];
  if (backend.reason) {
    warnings.push({
      code: "wasm_backend",
      message: `This fit ran on tfjs's wasm backend, which gives the same posterior more slowly. ${backend.reason}`,
    });
  }
  if (tableError > TABLE_TOLERANCE) {
    warnings.push({
      code: "table_inaccurate",
      message:
        `Some draws lie where a participant's log-likelihood is known only to ${tableError.toPrecision(2)}. ` +
        "Check that `task`, `fixed` and `priors` suit the data.",
    });
  }
  return warnings;
}
