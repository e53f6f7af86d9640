import { z } from "zod";
import type { Adviser } from "../../../models/adviser.ts";
import type { Prior } from "../../../models/parameter.ts";
import { checkShape } from "../../data/limits.ts";
import { simulatorOf } from "../../families/index.ts";
import type { ResolvedRequest } from "../../families/request.ts";
import { simulatedFitShape, withSimulatedNames } from "../../families/simulation-request.ts";
import { InputError } from "../../notices.ts";
import { withDraws } from "../../posterior/method.ts";
import { requireFeasible } from "../work-limit.ts";

/** A truth is ranked among this many draws, so it has 100 possible ranks. */
export const RANKED_DRAWS = 99;

export const calibrationOptionsSchema = withSimulatedNames(
  z.strictObject({
    ...simulatedFitShape,
    replications: z.int().min(20).max(10_000).default(200),
    participants: z.int().min(1).max(1000).default(10),
    blocks: z.int().min(1).max(1000).default(2),
    trials: z.int().min(2).max(10_000).default(30),
    adviserPhi: z.number().min(-100).max(100).optional(),
  }),
);

export type CalibrationOptions = z.output<typeof calibrationOptionsSchema> & { seed: number };

export interface CalibrationPlan {
  replications: number;
  size: { participants: number; blocks: number; trials: number };
  adviser?: Adviser;
  /** Where `request` does not hold it. */
  task?: ResolvedRequest["task"];
  /** What each replication is fitted with. Its seed is the whole calibration's. */
  request: ResolvedRequest;
  /** What the true populations are drawn from. Ranks are uniform only if these are the request's. */
  truePriors: Record<string, Prior>;
}

/** Fills in every default, and checks the fit on a pilot study, so that a refusal comes before any replication. */
export async function planCalibration(given: CalibrationOptions): Promise<CalibrationPlan> {
  const { replications, participants, blocks, trials, adviserPhi, ...options } = given;
  checkShape(participants * blocks * trials, 1, "Each simulated study");
  const size = { participants, blocks, trials };
  const simulator = simulatorOf(options);
  const adviser = adviserPhi === undefined ? undefined : { phi: adviserPhi };
  // Ranks rest on a few thinned draws, so these chains never go on.
  const { maxDraws: _, ...method } = withDraws(options.method);
  const fit = { ...options, method, where: {} };
  const { request, study } = await simulator.resolve(fit, { ...size, adviser }, "calibration");
  const freeParameters = simulator.freeParameters({ ...request, task: study.task ?? request.task }).length;
  requireFeasible(
    [{ count: replications, participants, trials: participants * blocks * trials, freeParameters, method }],
    "Lower `replications`, the size of a study, or the chains and draws of `method`.",
  );
  if (freeParameters === 0) {
    throw new InputError("invalid_model", "With no free parameter there is nothing to calibrate. Free one or more.");
  }
  const draws = request.method.chains * request.method.draws;
  if (draws < RANKED_DRAWS) {
    throw new InputError("invalid_request", `Ranks need ${RANKED_DRAWS} draws, not ${draws}. Raise method.draws.`);
  }
  return {
    replications,
    size,
    adviser: study.adviser,
    task: study.task,
    request,
    truePriors: request.priors as Record<string, Prior>,
  };
}
