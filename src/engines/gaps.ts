import * as tf from "@tensorflow/tfjs";
import { bonuses, bonusNames, type BonusName } from "../../models/bonuses.ts";
import type { Gaps } from "../../models/choice-rule.ts";
import { learners } from "../../models/learners/index.ts";
import type { Beliefs, ParameterValues } from "../../models/learners/learner.ts";
import { sharedArray } from "../math/shared-array.ts";
import { lastChoices, participantCount, type ModelData } from "./engine.ts";

/** Trials x blocks x arms in one batch, which bounds the tensors' memory. */
const BATCH_CELLS = 2_000_000;

interface Block {
  start: number;
  length: number;
  /** The number of scored trials before it. */
  scoredStart: number;
}

/** Runs the learner once and keeps the gaps of every scored trial. They hold while its settings are fixed. */
export function computeGaps(data: ModelData, onProgress: (fraction: number) => void): Gaps<Float32Array> {
  const { arms } = data.task;
  const size = data.scoredStart[participantCount(data)] * arms;
  const gaps: Gaps<Float32Array> = { value: sharedArray(Float32Array, size) };
  for (const name of bonusesOf(data)) gaps[name] = sharedArray(Float32Array, size);

  const batches = batchBlocks(blocksOf(data), arms);
  batches.forEach((blocks, batch) => {
    tf.tidy(() => {
      const padded = runLearner(data, blocks, {}, () => onProgress(batch / batches.length));
      for (const [name, target] of Object.entries(gaps)) {
        const source = padded[name as keyof Gaps]?.dataSync<"float32">();
        if (source) copyScored(data, blocks, source, target);
      }
    });
  });
  return gaps;
}

function bonusesOf(data: ModelData): BonusName[] {
  return bonusNames.filter((name) => data.free.includes(name) || name in data.fixed);
}

function blocksOf(data: ModelData): Block[] {
  const blocks: Block[] = [];
  let scoredStart = 0;
  for (let trial = 0; trial < data.scored.length; trial++) {
    if (data.startsBlock[trial]) blocks.push({ start: trial, length: 0, scoredStart });
    blocks[blocks.length - 1].length++;
    scoredStart += data.scored[trial];
  }
  return blocks;
}

/** Groups blocks of similar length, longest first, so that padding at most doubles the work. */
function batchBlocks(blocks: Block[], arms: number): Block[][] {
  const batches: Block[][] = [];
  for (const block of blocks.toSorted((a, b) => b.length - a.length)) {
    const batch = batches.at(-1);
    const longest = batch?.[0].length ?? 0;
    if (batch && block.length * 2 >= longest && (batch.length + 1) * longest * arms <= BATCH_CELLS) batch.push(block);
    else batches.push([block]);
  }
  return batches;
}

/** Steps all blocks together. The gaps are [step x block, arms], padded to the first block's length. */
function runLearner(data: ModelData, blocks: Block[], values: ParameterValues, onStep: () => void): Gaps {
  const { arms } = data.task;
  const learner = learners[data.learner];
  const steps = blocks[0].length;

  const oneHot = (armAt: (trial: number) => number, from: number, to: number): tf.Tensor => {
    const mask = new Float32Array((to - from) * blocks.length * arms);
    blocks.forEach((block, row) => {
      for (let step = from; step < Math.min(to, block.length); step++) {
        const arm = armAt(block.start + step);
        if (arm >= 0) mask[((step - from) * blocks.length + row) * arms + arm] = 1;
      }
    });
    return tf.tensor2d(mask, [mask.length / arms, arms]);
  };

  const history: Beliefs<string>[] = [learner.start([blocks.length, arms])];
  for (let step = 0; step < steps - 1; step++) {
    onStep();
    const next = tf.tidy(() => {
      const rewards = Float32Array.from(
        blocks,
        (block) => (step < block.length && data.reward[block.start + step]) || 0,
      );
      const outcome = {
        chosen: oneHot((trial) => data.choice[trial], step, step + 1),
        rewarded: oneHot((trial) => (Number.isNaN(data.reward[trial]) ? -1 : data.choice[trial]), step, step + 1),
        reward: tf.tensor2d(rewards, [blocks.length, 1]),
      };
      return learner.update(history[step], outcome, values, data.task);
    });
    history.push(next);
  }

  const beliefs = Object.fromEntries(
    Object.keys(history[0]).map((name) => [name, tf.concat(history.map((each) => each[name]))]),
  );
  const last = lastChoices(data);
  const situation = {
    uncertainty: learner.uncertainty(beliefs),
    advised: oneHot((trial) => data.advice[trial], 0, steps),
    lastChosen: oneHot((trial) => last[trial], 0, steps),
  };
  const chosen = oneHot((trial) => data.choice[trial], 0, steps);
  const gapOf = (feature: tf.Tensor): tf.Tensor => tf.sub(feature, tf.sum(tf.mul(feature, chosen), 1, true));
  const gaps: Gaps = { value: gapOf(beliefs.value) };
  for (const name of bonusesOf(data)) gaps[name] = gapOf(situation[bonuses[name]]);
  return gaps;
}

function copyScored(data: ModelData, blocks: Block[], source: Float32Array, target: Float32Array): void {
  const { arms } = data.task;
  blocks.forEach((block, row) => {
    let to = block.scoredStart * arms;
    for (let step = 0; step < block.length; step++) {
      if (!data.scored[block.start + step]) continue;
      const from = (step * blocks.length + row) * arms;
      for (let arm = 0; arm < arms; arm++) target[to++] = source[from + arm];
    }
  });
}
