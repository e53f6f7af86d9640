// Recovery on studies of a given size: simulate them from each model, and fit every model to each.
import { z } from "zod";
import type { Prior } from "../../../models/parameter.ts";
import type { Row } from "../../data/frame.ts";
import type { Tables } from "../../data/tables.ts";
import type { Populations } from "../../families/family.ts";
import { planRequest, simulatorOf } from "../../families/index.ts";
import { isWritten, modelName, type ResolvedRequest } from "../../families/request.ts";
import {
  anyPopulationSchema,
  withSimulatedNames,
  simulatedFitShape,
  studySizeShape,
} from "../../families/simulation-request.ts";
import { sum } from "../../math/moments.ts";
import { Random } from "../../math/random.ts";
import { InputError, quoteSome } from "../../notices.ts";
import { drawPopulations } from "../../posterior/hierarchy/prior-draws.ts";
import { withDraws } from "../../posterior/method.ts";
import { runStage, type JobContext } from "../../work/stage.ts";
import { asStep, type TaskControl } from "../../work/task-runner.ts";
import { requireFeasible } from "../work-limit.ts";
import { refit, requireFewEstimates, type Recovered, type Refitting } from "./refit.ts";
import { summariseRecovery } from "./tables.ts";

const { model, fixed, priors, settings, method, engine, seed } = simulatedFitShape;

export const sizedRecoverySchema = z.strictObject({
  models: z
    .array(
      withSimulatedNames(
        z.strictObject({
          name: z
            .string()
            .min(1)
            .max(100)
            .optional()
            .describe("Default: the preset, the learner and its free parameters, or a written model's first comment."),
          model,
          population: anyPopulationSchema
            .default({})
            .describe("The truth. A free parameter without one draws it from its prior."),
          fixed,
          priors,
          settings,
        }),
      ),
    )
    .min(1)
    .max(8)
    .describe("With two or more, the result has a confusion matrix too."),
  ...studySizeShape,
  participants: z.int().min(1).max(2000),
  replications: z.int().min(1).max(1000).default(10).describe("Studies simulated from each model."),
  method,
  engine,
  seed,
});

export type RecoveryRequest = z.output<typeof sizedRecoverySchema> & { seed: number };

export interface RecoveryPlan {
  request: RecoveryRequest;
  fits: ResolvedRequest[];
}

function namesOf({ models }: RecoveryRequest): string[] {
  return models.map(
    (each) =>
      each.name ??
      (typeof each.model === "string" || isWritten(each.model)
        ? modelName(each.model)
        : `${each.model.learner}: ${each.model.free.join(" ")}`),
  );
}

/** Written models may read any columns, so each is tried on a pilot study of each other. */
async function checkPairs({ request, fits }: RecoveryPlan): Promise<void> {
  if (!fits.every((each) => isWritten(each.model)))
    throw new InputError(
      "invalid_model",
      "A built-in model cannot be fitted to a written one's studies. Give only one kind in `models`.",
    );
  const names = namesOf(request);
  const study = { ...request, participants: Math.min(request.participants, 2) };
  for (const [source, own] of fits.entries()) {
    const centres = Object.entries(own.priors as Record<string, Prior>).map(([name, prior]) => [
      name,
      { mean: prior.mean.location, sd: 0 },
    ]);
    const populations = { ...Object.fromEntries(centres), ...request.models[source].population };
    const { dataset } = await simulatorOf(own).simulate(
      { request: own, study, populations, seed: request.seed },
      { checkpoint() {} },
    );
    const scored = fits.map((each, index) => {
      try {
        return planRequest({ dataset, request: each, earlier: {} })
          .model.scoredChoices.map(({ hash }) => hash)
          .join();
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        throw new InputError(
          error.code,
          `${quoteSome([names[index]])} cannot be fitted to the studies of ${quoteSome([names[source]])}. ${error.message}`,
        );
      }
    });
    const odd = scored.findIndex((each) => each !== scored[source]);
    if (odd >= 0)
      throw new InputError(
        "different_trials",
        `${quoteSome([names[source], names[odd]])} score different responses, so their elpds cannot be compared. Recover each alone.`,
      );
  }
}

/** Checks each fit on a small pilot study, so that a refusal comes before any replication. */
export async function planRecovery(request: RecoveryRequest): Promise<RecoveryPlan> {
  const { models, participants, replications, task } = request;
  if (new Set(namesOf(request)).size < models.length)
    throw new InputError("invalid_request", "Give each of `models` a `name` of its own.");
  const counts = models.map((each) => simulatorOf(each).freeParameters({ ...each, task }).length);
  requireFewEstimates(participants * replications * sum(counts));
  const size = {
    count: models.length * replications,
    participants,
    trials: participants * request.blocks * request.trials,
  };
  requireFeasible(
    counts.map((freeParameters) => ({ ...size, freeParameters, method: request.method })),
    "Lower `replications`, the size of a study, or the chains and draws of `method`.",
  );
  const fits = [];
  for (const { name: _, population, ...options } of models) {
    const simulator = simulatorOf(options);
    const free = simulator.freeParameters({ ...options, task });
    const idle = Object.keys(population).find((name) => !free.some((each) => each.name === name));
    if (idle)
      throw new InputError(
        "invalid_model",
        `\`population.${idle}\` needs ${idle} to be free in its model. Else give it in \`fixed\`.`,
      );
    const common = { where: {}, task, method: request.method, engine: request.engine, seed: request.seed };
    fits.push((await simulator.resolve({ ...options, ...common }, request, "recovery")).request);
  }
  if (fits.length > 1 && fits.some((each) => isWritten(each.model))) await checkPairs({ request, fits });
  return { request: { ...request, method: withDraws(request.method) }, fits };
}

async function recoverOnce(
  { plan: { request, fits }, source, replication }: { plan: RecoveryPlan; source: number; replication: number },
  control: TaskControl,
): Promise<Recovered> {
  const random = new Random(request.seed, source, replication);
  const drawn = drawPopulations(fits[source].priors as Record<string, Prior>, random);
  const populations: Populations = { ...drawn, ...request.models[source].population };
  const { dataset, values } = await simulatorOf(fits[source]).simulate(
    { request: fits[source], study: request, populations, seed: random.integer(2 ** 31) },
    asStep(control),
  );
  const names = namesOf(request);
  const places = new Map(dataset.participants.map((id, at) => [id, at]));
  const truthOf: Refitting["truthOf"] = ({ parameter, statistic, participant }) =>
    participant === undefined
      ? populations[parameter][statistic as "mean" | "sd"]
      : values[parameter]?.[places.get(participant)!];
  const models = fits.map((each, at) => ({ name: names[at], request: each }));
  return refit({ dataset, models, source, replication, truthOf, needsLoo: true }, random, control);
}

/** Gives each estimate the link of its parameter as `scale`, which those of the first release lack. */
export function withScales(request: RecoveryRequest, estimates: Row[]): Row[] {
  const names = namesOf(request);
  const free = request.models.map((each) => simulatorOf(each).freeParameters({ ...each, task: request.task }));
  const scaleOf = (row: Row): string =>
    free[names.indexOf(String(row.simulated))].find(({ name }) => name === row.parameter)!.link;
  return estimates.map((row) => ({ ...row, scale: scaleOf(row) }));
}

export const recoveryTasks = { planRecovery, recoverOnce, summariseRecovery };

export async function runRecovery(plan: RecoveryPlan, context: JobContext<typeof recoveryTasks>): Promise<Tables> {
  const { request } = plan;
  const parts = request.models.flatMap((_, source) =>
    Array.from({ length: request.replications }, (_each, replication) => ({ plan, source, replication })),
  );
  const results = await runStage(context, { name: "recovering", from: 0, to: 0.99 }, "recoverOnce", parts);
  return context.run("summariseRecovery", results, { signal: context.signal });
}
