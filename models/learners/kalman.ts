import * as tf from "@tensorflow/tfjs";
import { prior, rate } from "../parameter.ts";
import { standardise } from "../task.ts";
import type { Learner } from "./learner.ts";

/** A strong decay takes a variance to 0 in float32, where its root has no finite slope. */
const LEAST_VARIANCE = 1e-30;

/** Bao et al. (2022), section 3.4, with the drift and decay of Daw et al. (2006). Variances are in priorSd². */
export const kalman: Learner<"variance", "driftSd" | "decay"> = {
  description: "A Kalman filter per arm: the ideal observer of normal rewards whose means may drift.",

  parameters: {
    driftSd: {
      description: "How far an arm's mean is thought to drift on each trial.",
      unit: "reward points",
      link: "log",
      range: [0, Infinity],
      priors: { default: prior(1, 1, 1) },
      isInPoints: true,
      needs: "earlierReward",
      isSetting: true,
    },
    decay: {
      ...rate("The share of its distance from decayCentre that a mean is thought to keep.", prior(3, 1.5, 1)),
      isSetting: true,
    },
  },

  start: (shape) => ({ value: tf.zeros(shape), variance: tf.ones(shape) }),

  update(beliefs, { rewarded, reward }, values, task) {
    const noiseVariance = (task.noiseSd / task.priorSd) ** 2;
    const total = tf.add(beliefs.variance, noiseVariance);
    const gain = tf.div(tf.mul(rewarded, beliefs.variance), total);
    let value = tf.add(beliefs.value, tf.mul(gain, tf.sub(reward, beliefs.value)));
    // This is variance * (1 - gain), without the cancellation that float32 suffers when the gain is near 1.
    let variance = tf.add(tf.mul(gain, noiseVariance), tf.mul(tf.sub(1, rewarded), beliefs.variance));
    const { decay = task.decay, driftSd = task.driftSd } = values;
    if (decay !== 1) {
      value = tf.add(tf.mul(value, decay), tf.mul(tf.sub(1, decay), standardise(task.decayCentre, task)));
      variance = tf.mul(variance, tf.square(decay));
    }
    if (driftSd !== 0) variance = tf.add(variance, tf.square(tf.div(driftSd, task.priorSd)));
    return { value, variance };
  },

  uncertainty: ({ variance }) => tf.sqrt(tf.add(variance, LEAST_VARIANCE)),
};
