// A learner told to expect 50 ± 10 points still "fits" rewards of 0 or 1, but its beta then means nothing.
import type { Task } from "../../models/task.ts";
import type { Dataset } from "../data/dataset.ts";
import { mean, variance } from "../math/moments.ts";
import { InputError, type Notice } from "../notices.ts";
import type { ParsedFitOptions } from "./fit-options.ts";

/** In SDs of the rewards that the task predicts. Always taking the best of 64 default arms gives 1.7. */
const FARTHEST_MEAN = 2;
const WIDEST_SPREAD = 2;
const NARROWEST_SPREAD = 1 / 3;
/** Fewer rewards say too little about their spread. */
const LEAST_FOR_SPREAD = 20;

interface Rewards {
  all: Float64Array;
  /** Each arm's first reward in each block, which the participant's preferences cannot have biased. */
  first: Float64Array;
  /** Half the mean squared difference between an arm's successive rewards; NaN if no arm was repeated. */
  noiseVariance: number;
  meanBlockLength: number;
}

function gatherRewards(dataset: Dataset, seen: Uint8Array): Rewards {
  const [all, first] = [new Float64Array(seen.length), new Float64Array(seen.length)];
  const previous = new Float64Array(dataset.arms.length);
  let [trials, blocks, count, firstCount, squares] = [0, 0, 0, 0, 0];
  for (let trial = 0; trial < seen.length; trial++) {
    if (!seen[trial]) continue;
    trials++;
    if (dataset.startsBlock[trial]) {
      blocks++;
      previous.fill(NaN);
    }
    const reward = dataset.reward[trial];
    if (Number.isNaN(reward)) continue;
    const arm = dataset.choice[trial];
    if (Number.isNaN(previous[arm])) first[firstCount++] = reward;
    else squares += (reward - previous[arm]) ** 2;
    all[count++] = previous[arm] = reward;
  }
  return {
    all: all.subarray(0, count),
    first: first.subarray(0, firstCount),
    noiseVariance: squares / (2 * (count - firstCount)),
    meanBlockLength: trials / blocks,
  };
}

function clashes({ all, meanBlockLength }: Rewards, task: Task): boolean {
  const driftTrials = Math.min(meanBlockLength / 2, 1 / (1 - task.decay ** 2));
  const expectedSd = Math.sqrt(task.priorSd ** 2 + task.noiseSd ** 2 + driftTrials * task.driftSd ** 2);
  const centres = task.decay < 1 ? [task.priorMean, task.decayCentre] : [task.priorMean];
  const distance = Math.min(...centres.map((centre) => Math.abs(mean(all) - centre))) / expectedSd;
  if (distance > FARTHEST_MEAN + 2 / Math.sqrt(all.length)) return true;
  const spread = Math.sqrt(variance(all)) / expectedSd;
  return all.length >= LEAST_FOR_SPREAD && (spread > WIDEST_SPREAD || spread < NARROWEST_SPREAD);
}

function suitableSettings({ all, first, noiseVariance }: Rewards): Pick<Task, "priorMean" | "priorSd" | "noiseSd"> {
  const total = variance(all) || mean(all) ** 2 || 1;
  const noise = Math.max(Number.isNaN(noiseVariance) ? total / 2 : noiseVariance, total / 400);
  const priorSd = Math.sqrt(Math.max((variance(first) || 0) - noise, total - noise, total / 10));
  const digit = 10 ** (Math.floor(Math.log10(priorSd)) - 1);
  return {
    priorMean: Number((Math.round(mean(first) / digit) * digit).toPrecision(12)),
    priorSd: Number(priorSd.toPrecision(2)),
    noiseSd: Number(Math.sqrt(noise).toPrecision(2)),
  };
}

/** Refuses rewards that clash with the default settings, and warns if they clash with the user's own. */
export function checkRewardScale(
  dataset: Dataset,
  seen: Uint8Array,
  task: Task,
  given: ParsedFitOptions["task"],
): Notice[] {
  const rewards = gatherRewards(dataset, seen);
  if (rewards.all.length === 0 || !clashes(rewards, task)) return [];

  const brief = (figure: number): number => Number(figure.toPrecision(3));
  const isDefault = (given.priorMean ?? given.priorSd ?? given.noiseSd) === undefined;
  const message =
    `The rewards (mean ${brief(mean(rewards.all))}, SD ${brief(Math.sqrt(variance(rewards.all) || 0))}) do not suit ` +
    `${isDefault ? "the default" : "these"} task settings (priorMean ${brief(task.priorMean)}, priorSd ` +
    `${brief(task.priorSd)}, noiseSd ${brief(task.noiseSd)}). Set \`task\` to what participants were told. ` +
    `The rewards themselves suggest ${JSON.stringify(suitableSettings(rewards))}.`;
  if (isDefault) throw new InputError("reward_scale", message);
  return [{ code: "reward_scale", message }];
}
