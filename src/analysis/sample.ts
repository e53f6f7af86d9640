import { linkOf, type Prior } from "../../models/parameters.ts";
import { participantCount, type Likelihood } from "../engines/engine.ts";
import { createChain, type DrawInfo } from "../inference/chain.ts";
import { findBends, Warp } from "../inference/warp.ts";
import { Random } from "../math/random.ts";
import type { ParsedFitOptions } from "./fit-options.ts";
import type { Draws } from "./fit-result.ts";
import { approximate } from "./hierarchy/approximation.ts";
import { ScalarHierarchy } from "./hierarchy/scalar-hierarchy.ts";
import { openTable, type TabulatedModel } from "./tabulate.ts";
import type { TaskControl } from "./task-runner.ts";

export type Method = ParsedFitOptions["method"];

export const sampleStatisticNames = [
  "logDensity",
  "energy",
  "acceptRate",
  "treeDepth",
  "gradients",
  "diverged",
  "reachedMaxDepth",
  "stepSize",
] as const satisfies (keyof DrawInfo)[];

/** In `Draws.variables`, the population's mean and SD come before the participants. */
export const POPULATION_VARIABLES = 2;

/** Runs one chain, and calls back after each step with the number of the draw, which is negative in warm-up. */
export function sample(
  input: { likelihood: Likelihood; participants: number; prior: Prior; method: Method; random: Random },
  onStep: (draw: number, hierarchy: ScalarHierarchy, info: DrawInfo) => void,
): void {
  const { likelihood, participants, prior, method, random } = input;
  const hierarchy = new ScalarHierarchy(likelihood, approximate(likelihood, participants, prior), prior);
  const own = Array.from({ length: participants }, (_, participant) => POPULATION_VARIABLES + participant);
  const warp = new Warp(
    hierarchy.logDensity,
    hierarchy.dimension,
    findBends(hierarchy.logDensity, hierarchy.dimension, [own]),
  );
  // Wider than the posterior, as R-hat requires.
  const initial = Float64Array.from({ length: hierarchy.dimension }, () => 4 * random.uniform() - 2);
  const chain = createChain({ ...method, logDensity: warp.logDensity, initial, random });
  for (let draw = -method.warmup; draw < method.draws; draw++) {
    const info = chain.step();
    if (draw >= 0) hierarchy.locate(warp.unbend(chain.position));
    onStep(draw, hierarchy, info);
  }
}

export interface ChainInput {
  model: TabulatedModel;
  method: Method;
  seed: number;
  chain: number;
  /** Shared memory, of which the chain fills its own part. */
  draws: Pick<Draws, "values" | "sampleStatistics">;
}

export async function runChain(input: ChainInput, control: TaskControl): Promise<{ tableError: number }> {
  const { model, method, chain } = input;
  const { values, sampleStatistics } = input.draws;
  const table = await openTable(model);
  const participants = participantCount(model.data);
  const { toNatural } = linkOf(model.data.free[0]);
  const stride = method.chains * method.draws;
  const lowest = new Float64Array(participants).fill(Infinity);
  const highest = new Float64Array(participants).fill(-Infinity);

  const random = new Random(input.seed, chain);
  sample(
    { likelihood: table, participants, prior: model.prior, method, random },
    (draw, { mean, sd, linked }, info) => {
      control.checkpoint((method.warmup + draw + 1) / (method.warmup + method.draws));
      if (draw < 0) return;
      const index = chain * method.draws + draw;
      for (const name of sampleStatisticNames) sampleStatistics[name][index] = Number(info[name]);
      values[index] = mean;
      values[stride + index] = sd;
      for (let i = 0; i < participants; i++) {
        values[(POPULATION_VARIABLES + i) * stride + index] = toNatural(linked[i]);
        if (linked[i] < lowest[i]) lowest[i] = linked[i];
        if (linked[i] > highest[i]) highest[i] = linked[i];
      }
    },
  );
  return { tableError: lowest.reduce((worst, low, i) => Math.max(worst, table.errorBetween(i, low, highest[i])), 0) };
}
