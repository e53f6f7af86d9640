import * as tf from "@tensorflow/tfjs";
import { prior, rate } from "../parameter.ts";
import type { Learner } from "./learner.ts";

/** Rescorla and Wagner (1972). `pulls` counts the rewards seen of each arm. */
export const delta: Learner<"pulls", "alpha" | "alphaPositive" | "alphaNegative" | "forgetting"> = {
  description: "The delta rule: the chosen arm's value moves a fixed share of the way to each reward.",

  parameters: {
    alpha: rate("The learning rate."),
    alphaPositive: rate("The learning rate after a reward above the arm's value."),
    alphaNegative: rate("The learning rate after a reward below the arm's value."),
    forgetting: rate("How far unchosen arms move toward priorMean on each trial.", prior(-2, 1.5, 1)),
  },
  requiresOneOf: [["alpha"], ["alphaPositive", "alphaNegative"]],

  start: (shape) => ({ value: tf.zeros(shape), pulls: tf.zeros(shape) }),

  update(beliefs, { chosen, rewarded, reward }, values) {
    const { alpha, alphaPositive = 0, alphaNegative = 0, forgetting } = values;
    const error = tf.mul(rewarded, tf.sub(reward, beliefs.value));
    const positivePart = tf.relu(error);
    const step = alpha
      ? tf.mul(alpha, error)
      : tf.add(tf.mul(alphaPositive, positivePart), tf.mul(alphaNegative, tf.sub(error, positivePart)));
    let value = tf.add(beliefs.value, step);
    if (forgetting) value = tf.mul(value, tf.sub(1, tf.mul(forgetting, tf.sub(1, chosen))));
    return { value, pulls: tf.add(beliefs.pulls, rewarded) };
  },

  uncertainty: ({ pulls }) => tf.rsqrt(tf.add(pulls, 1)),
};
