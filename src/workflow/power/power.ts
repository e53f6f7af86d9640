// Power: the share of simulated studies in which a fit finds an effect that is known to be there.
import type { AnyDataset } from "../../data/dataset.ts";
import type { Row } from "../../data/frame.ts";
import { numberOf, numbersOf, type Tables } from "../../data/tables.ts";
import { INTERVAL_MASS } from "../../diagnostics/estimate.ts";
import type { EffectStudy, Plan } from "../../families/family.ts";
import { planRequest, simulatorOf } from "../../families/index.ts";
import { runEstimates } from "../../fitting/fit.ts";
import { onThisThread } from "../../fitting/tasks.ts";
import { groupBy } from "../../math/group.ts";
import { mean } from "../../math/moments.ts";
import { normalQuantile } from "../../math/normal-quantile.ts";
import { Random } from "../../math/random.ts";
import { InputError, quoteSome, type Notice } from "../../notices.ts";
import { withDraws } from "../../posterior/method.ts";
import { runStage, type JobContext } from "../../work/stage.ts";
import { asStep, type TaskControl } from "../../work/task-runner.ts";
import { unconvergedAmong } from "../recovery/tables.ts";
import { requireFeasible } from "../work-limit.ts";
import type { PowerRequest } from "./request.ts";

const MOST_FITS = 20_000;
const CERTAINTY = (1 + INTERVAL_MASS) / 2;

type Size = EffectStudy["size"];

export interface PowerPlan {
  request: PowerRequest;
  design?: AnyDataset;
}

function refuse(message: string): never {
  throw new InputError("invalid_request", message);
}

function sizesOf({ participants, trials }: PowerRequest): Size[] {
  return (trials ?? [undefined]).flatMap((own) => participants.map((each) => ({ participants: each, trials: own })));
}

function planStudy(
  { request, design }: PowerPlan,
  size: Size,
  random: Random,
  control?: TaskControl,
): Plan & { warnings: Notice[] } {
  const { model, fixed, priors, settings, columns, method, engine, effect } = request;
  const { dataset, formula, warnings } = simulatorOf(request).simulateEffect!(
    { request, design, size },
    random,
    control,
  );
  const options = { model, fixed, priors, settings, columns, method, engine, where: {}, task: {} };
  const predictors = { [effect.parameter]: formula };
  const seed = random.integer(2 ** 31);
  return { ...planRequest({ dataset, request: { ...options, predictors, seed }, earlier: {} }), warnings };
}

function checkDesign({ request: { trials, blocks, effect }, design }: PowerPlan): void {
  const idle = (["column", "sd"] as const).find((name) => effect[name] !== undefined && effect.kind !== "within");
  if (idle) refuse(`\`effect.${idle}\` is for the kind "within". Leave it out.`);
  if (!design) return trials ? undefined : refuse("Give `trials`, or a design.");
  if (blocks !== undefined) refuse("The design sets the blocks. Leave `blocks` out.");
}

/** A design's blocks are cut to `trials`, and its participants are taken in turn. */
function trialsOf(
  { request: { blocks, effect }, design }: PowerPlan,
  { participants, trials = Infinity }: Size,
): number {
  if (!design) return participants * (blocks ?? (effect.kind === "within" ? 2 : 1)) * trials;
  if (!("startsBlock" in design)) return 0;
  let [kept, place] = [0, 0];
  for (const starts of design.startsBlock) if ((place = starts ? 1 : place + 1) <= trials) kept++;
  return (participants * kept) / design.participants.length;
}

/** Tries the smallest study and the largest, so that a refusal comes before any replication. */
export function planPower(plan: PowerPlan): PowerRequest {
  const { request } = plan;
  if (!simulatorOf(request).simulateEffect)
    throw new InputError(
      "invalid_model",
      "Power needs a model of the catalogue, or a written one that simulates its task.",
    );
  checkDesign(plan);
  const drawn = Object.keys(request.population);
  if (!drawn.includes(request.effect.parameter))
    refuse(`\`effect.parameter\` must be one of those in \`population\`: ${quoteSome(drawn, 16)}.`);
  const sizes = sizesOf(request);
  if (sizes.length * request.replications > MOST_FITS)
    throw new InputError(
      "too_large",
      `This passes the limit of ${MOST_FITS} fits. Lower \`replications\`, or try fewer sizes.`,
    );
  const each = { count: request.replications, freeParameters: drawn.length, method: request.method };
  requireFeasible(
    sizes.map((size) => ({ ...each, participants: size.participants, trials: trialsOf(plan, size) })),
    "Lower `replications`, the sizes, or the chains and draws of `method`.",
  );
  for (const size of new Set([sizes[0], sizes.at(-1)!])) planStudy(plan, size, new Random(request.seed));
  return { ...request, method: withDraws(request.method) };
}

async function tryStudy(
  { plan, size, replication }: { plan: PowerPlan; size: Size; replication: number },
  control: TaskControl,
): Promise<{ row: Row; warnings: Notice[] }> {
  const random = new Random(plan.request.seed, size.participants, size.trials ?? 0, replication);
  const { model, request, warnings } = planStudy(plan, size, random, asStep(control));
  const { population, diagnostics } = await runEstimates(model, request, onThisThread(control));
  const { mean: estimate, sd, probabilityPositive } = population.find(({ statistic }) => statistic === "effect")!;
  const { participants, trials = null } = size;
  const row = {
    participants,
    trials,
    replication: replication + 1,
    estimate,
    sd,
    probabilityPositive,
    converged: diagnostics.converged,
  };
  return { row, warnings };
}

/** With Wilson's (1927) interval, which holds near 0 and 1. */
function shareOf(count: number, total: number): Row {
  const [share, z] = [count / total, normalQuantile(CERTAINTY)];
  const [variance, pull] = [(share * (1 - share)) / total, (z * z) / total];
  const [low, high] = [-1, 1].map(
    (side) => (share + pull / 2 + side * z * Math.sqrt(variance + pull / (4 * total))) / (1 + pull),
  );
  return { power: share, mcse: Math.sqrt(variance), low: count === 0 ? 0 : low, high: count === total ? 1 : high };
}

export function summarisePower({ effect }: PowerRequest, fits: Row[]): Tables {
  const signOf = (row: Row): number => {
    const chance = numberOf(row, "probabilityPositive");
    return Number(chance > CERTAINTY) - Number(chance < 1 - CERTAINTY);
  };
  const power = groupBy(fits, ({ participants, trials }) => `${participants} ${trials}`).map((rows) => {
    const signs = rows.map(signOf).filter((sign) => sign !== 0);
    const wrongSign = signs.filter((sign) => sign * effect.size < 0).length;
    return {
      participants: rows[0].participants,
      trials: rows[0].trials,
      ...shareOf(signs.length - wrongSign, rows.length),
      wrongSign: wrongSign / rows.length,
      meanEstimate: mean(numbersOf(rows, "estimate")),
      meanSd: mean(numbersOf(rows, "sd")),
      unconverged: rows.filter(({ converged }) => !converged).length,
    };
  });
  return { tables: { power, fits }, warnings: unconvergedAmong(fits) };
}

export const powerTasks = { planPower, tryStudy };

export async function runPower(plan: PowerPlan, context: JobContext<typeof powerTasks>): Promise<Tables> {
  const parts = sizesOf(plan.request).flatMap((size) =>
    Array.from({ length: plan.request.replications }, (_, replication) => ({ plan, size, replication })),
  );
  const studies = await runStage(context, { name: "simulating", from: 0, to: 0.99 }, "tryStudy", parts);
  const { tables, warnings } = summarisePower(
    plan.request,
    studies.map(({ row }) => row),
  );
  // Any one study shows what task was simulated.
  return { tables, warnings: [...studies.at(-1)!.warnings, ...warnings] };
}
