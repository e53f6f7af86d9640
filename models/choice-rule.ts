import * as tf from "@tensorflow/tfjs";
import { bonusNames, type BonusName } from "./bonuses.ts";
import type { ParameterValues } from "./learners/learner.ts";

/**
 * Each arm's value and bonus features minus the chosen arm's, as [trials, arms].
 * Softmax ignores the shift, and float32 keeps its precision on confident choices.
 */
export type Gaps<Values = tf.Tensor> = { value: Values } & Partial<Record<BonusName, Values>>;

/** The log probability of each trial's choice, as [trials]. */
export function logChoiceProbability(gaps: Gaps, values: ParameterValues): tf.Tensor {
  let score = gaps.value;
  for (const name of bonusNames) {
    const [gap, weight] = [gaps[name], values[name]];
    if (gap && weight) score = tf.add(score, tf.mul(weight, gap));
  }
  return tf.neg(logSumExp(tf.mul(values.beta ?? 0, score)));
}

/** Over arms. Unlike tf.logSumExp, it keeps the maximum off the gradient tape, where its terms only cancel. */
function logSumExp(logits: tf.Tensor): tf.Tensor {
  const [trials] = logits.shape;
  const largest = tf.tensor1d(tf.max(logits, 1).dataSync<"float32">());
  const shifted = tf.sub(logits, tf.reshape(largest, [trials, 1]));
  return tf.add(largest, tf.log(tf.sum(tf.exp(shifted), 1)));
}
