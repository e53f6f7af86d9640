import * as tf from "@tensorflow/tfjs";
import { bonusNames, type BonusName } from "./bonuses.ts";
import type { ParameterValues } from "./learners/learner.ts";

/**
 * Each arm's value and bonus features minus the chosen arm's, as [...trials, arms].
 * Softmax ignores the shift, and float32 keeps its precision on confident choices.
 */
export type Gaps<Values = tf.Tensor> = { value: Values } & Partial<Record<BonusName, Values>>;

/**
 * The log probability of each trial's choice, as [...trials, 1].
 * `values.lapse` is a finite log odds, since float32 would round an extreme proportion to 0 or 1.
 */
export function logChoiceProbability(gaps: Gaps, values: ParameterValues): tf.Tensor {
  const logits = logitsOf(gaps, values);
  const logSoftmax = tf.neg(logSumExp(logits));
  if (!values.lapse) return logSoftmax;

  const zero = tf.scalar(0);
  const attending = tf.sub(logSoftmax, logAddExp(zero, values.lapse));
  const lapsing = tf.sub(-Math.log(logits.shape[logits.rank - 1]), logAddExp(zero, tf.neg(values.lapse)));
  return logAddExp(attending, lapsing);
}

/** Every arm's probability, from features that need not be gaps. `values` are as for `logChoiceProbability`. */
export function choiceProbabilities(features: Gaps, values: ParameterValues): tf.Tensor {
  const logits = logitsOf(features, values);
  const softmax = tf.exp(tf.sub(logits, logSumExp(logits)));
  if (!values.lapse) return softmax;
  const lapse = tf.sigmoid(values.lapse);
  return tf.add(tf.mul(tf.sub(1, lapse), softmax), tf.div(lapse, logits.shape[logits.rank - 1]));
}

function logitsOf(gaps: Gaps, values: ParameterValues): tf.Tensor {
  let score = gaps.value;
  for (const name of bonusNames) {
    const [gap, weight] = [gaps[name], values[name]];
    if (gap && weight) score = tf.add(score, tf.mul(weight, gap));
  }
  return tf.mul(values.beta ?? 0, score);
}

/** Over arms. Unlike tf.logSumExp, it keeps the maximum off the gradient tape, where its terms only cancel. */
function logSumExp(logits: tf.Tensor): tf.Tensor {
  const largest = offTape(tf.max(logits, -1, true));
  return tf.add(largest, tf.log(tf.sum(tf.exp(tf.sub(logits, largest)), -1, true)));
}

function logAddExp(a: tf.Tensor, b: tf.Tensor): tf.Tensor {
  const larger = offTape(tf.maximum(a, b));
  return tf.add(larger, tf.log(tf.add(tf.exp(tf.sub(a, larger)), tf.exp(tf.sub(b, larger)))));
}

function offTape(tensor: tf.Tensor): tf.Tensor {
  return tf.tensor(tensor.dataSync<"float32">(), tensor.shape);
}
