// Recovery on a fit's own design. Each replication's truth is one draw of the fit's posterior.
import { z } from "zod";
import type { AnyDataset } from "../../data/dataset.ts";
import type { Tables } from "../../data/tables.ts";
import { selectRows } from "../../data/where.ts";
import { fixedByUnit, participantsOf } from "../../design/design.ts";
import type { Replicator } from "../../families/family.ts";
import { simulatorOf } from "../../families/index.ts";
import { ownFixed, type ResolvedRequest } from "../../families/request.ts";
import type { Draws, FitResult, FixedValues } from "../../fitting/fit-result.ts";
import { groupBy } from "../../math/group.ts";
import { sum } from "../../math/moments.ts";
import { Random } from "../../math/random.ts";
import { InputError, ofPart, quoteSome } from "../../notices.ts";
import { methodSchema, resolveMethod } from "../../posterior/method.ts";
import { runStage, type JobContext } from "../../work/stage.ts";
import { asStep, type TaskControl } from "../../work/task-runner.ts";
import { requireSameTrials } from "../compare.ts";
import { requireFeasible } from "../work-limit.ts";
import { refit, requireFewEstimates, type Recovered, type Refitting } from "./refit.ts";
import { summariseRecovery } from "./tables.ts";

/** The other rows only repeat these. */
const RECOVERED = new Set([undefined, "mean", "sd", "effect", "correlation"]);

export const fitsRecoveryShape = {
  replications: z.int().min(1).max(1000).default(10).describe("Studies simulated from each fit."),
  method: methodSchema.optional().describe("Default: each fit's own."),
  seed: z.int().min(0).optional(),
};

export const fitsRecoverySchema = z.strictObject({
  fits: z
    .array(z.string())
    .min(1)
    .max(8)
    .refine((ids) => new Set(ids).size === ids.length, "name each fit once")
    .describe("Of one dataset. They may still be queued. With two or more, the result has a confusion matrix too."),
  ...fitsRecoveryShape,
});

export type FitsRecoveryRequest = z.output<typeof fitsRecoverySchema> & { seed: number };

export interface NamedFit extends FitResult {
  name: string;
  request: ResolvedRequest;
}

export interface Replication extends Pick<Refitting, "dataset" | "models" | "source" | "replication"> {
  /** The place of `truth` among the fit's draws. */
  draw: number;
  truth: { variable: Draws["variables"][0]; value: number }[];
  fixed: FixedValues;
  seed: number;
}

/**
 * Refuses models that cannot play the log's task, or that would read a column which another leaves as it was.
 * Given the `recovery`, it refuses one that is too large as well. The fits need not have run.
 */
export async function requireReplicable(
  {
    dataset,
    models,
    recovery,
  }: Pick<Refitting, "dataset" | "models"> & { recovery?: Pick<FitsRecoveryRequest, "replications" | "method"> },
  control: TaskControl,
): Promise<void> {
  const replicators: Replicator[] = [];
  for (const { request } of models)
    replicators.push(await simulatorOf(request).replicator({ dataset, fit: request }, control));
  const made = replicators.map((each) => each.made);
  made.forEach((own, at) => {
    const other = made.findIndex((each) => !own.every((column) => each.includes(column)));
    if (other < 0) return;
    const stale = quoteSome(own.filter((column) => !made[other].includes(column)));
    throw new InputError(
      "cannot_simulate",
      `${quoteSome([models[at].name])} needs ${stale}, which ${quoteSome([models[other].name])} does not simulate. Add that to its text, or recover each alone.`,
    );
  });
  if (!recovery) return;
  const fits = models.map(({ request }, at) => ({
    // The fit leaves out those who never responded.
    participants: participantsOf(replicators[at].design),
    trials: sum(selectRows(dataset.columns, dataset.inputRow.length, request.where)),
    count: models.length * recovery.replications,
    freeParameters: replicators[at].design.parameters,
    method: recovery.method ?? request.method,
  }));
  requireFewEstimates(recovery.replications * sum(fits.map((each) => each.participants * each.freeParameters)));
  requireFeasible(fits, "Lower the recovery's `replications`, or the chains and draws of its `method`.");
}

export async function planFitsRecovery(
  { dataset, fits, request }: { dataset: AnyDataset; fits: NamedFit[]; request: Omit<FitsRecoveryRequest, "fits"> },
  control: TaskControl,
): Promise<Replication[]> {
  const { replications, method, seed } = request;
  requireSameTrials(fits);
  requireFewEstimates(replications * fits.flatMap(({ draws }) => draws.variables).length);
  if (fits.length === 1 && fits[0].draws.variables.length === 0)
    throw new InputError("no_draws", "Every parameter of this fit is fixed, so there is nothing to recover.");
  const models = fits.map((fit) => ({
    name: fit.name,
    request: {
      ...fit.request,
      fixed: ownFixed(fit.request, fit),
      ...(method && { method: resolveMethod(method).method }),
    },
  }));
  await requireReplicable({ dataset, models, recovery: request }, control);
  return fits.flatMap(({ draws, fixed, summary }, source) => {
    const total = draws.chains * draws.drawsPerChain;
    // Bounds that come from the data differ in a new study, and so does the scale of their population.
    const isComparable = (at: number): boolean =>
      RECOVERED.has(draws.variables[at].statistic) && !summary.population.at(at)?.boundsVary;
    return Array.from({ length: replications }, (_, replication) => {
      const draw = Math.floor(((replication + 0.5) * total) / replications);
      const truth = draws.variables.flatMap((variable, at) =>
        isComparable(at) ? { variable, value: draws.values[at * total + draw] } : [],
      );
      return { dataset, models, source, replication, draw, truth, fixed, seed };
    });
  });
}

async function replicateOnce(
  { draw, truth, fixed, seed, ...input }: Replication,
  control: TaskControl,
): Promise<Recovered> {
  const { dataset, models, source, replication } = input;
  const [fit, random] = [models[source].request, new Random(seed, source, replication)];
  const replicator = await simulatorOf(fit).replicator({ dataset, fit }, asStep(control));
  const drawn = groupBy(
    truth.filter(({ variable }) => variable.participant !== undefined),
    ({ variable }) => variable.parameter,
  ).map((own) => [own[0].variable.parameter, Float64Array.from(own, ({ value }) => value)]);
  const values = { ...fixedByUnit(fixed, replicator.design), ...Object.fromEntries(drawn) };
  const keyOf = ({ parameter, statistic, participant, term }: Parameters<Refitting["truthOf"]>[0]): string =>
    JSON.stringify([parameter, statistic, participant, term]);
  const truths = new Map(truth.map(({ variable, value }) => [keyOf(variable), value]));
  const simulated = await replicator.replicate(values, random.integer(2 ** 31));
  const { estimates, fits } = await refit(
    { ...input, dataset: simulated, truthOf: (row) => truths.get(keyOf(row)), needsLoo: models.length > 1 },
    random,
    control,
  );
  const warnings = (replication === 0 && replicator.warningsOf?.(simulated)) || [];
  return {
    estimates: estimates.map((row) => ({ ...row, draw: draw + 1 })),
    fits,
    warnings: ofPart(models[source].name, warnings),
  };
}

export const fitsRecoveryTasks = { planFitsRecovery, replicateOnce, summariseRecovery };

export async function runFitsRecovery(
  parts: Replication[],
  context: JobContext<typeof fitsRecoveryTasks>,
): Promise<Tables> {
  const results = await runStage(context, { name: "recovering", from: 0, to: 0.99 }, "replicateOnce", parts);
  return context.run("summariseRecovery", results, { signal: context.signal });
}
