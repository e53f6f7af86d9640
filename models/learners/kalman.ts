import * as tf from "@tensorflow/tfjs";
import { standardise } from "../task.ts";
import type { Learner } from "./learner.ts";

/** Bao et al. (2022), section 3.4, with the drift and decay of Daw et al. (2006). Variances are in priorSd². */
export const kalman: Learner<"variance"> = {
  description: "A Kalman filter per arm: the ideal observer of normal rewards whose means may drift.",

  start: (shape) => ({ value: tf.zeros(shape), variance: tf.ones(shape) }),

  update(beliefs, { rewarded, reward }, _values, task) {
    const noiseVariance = (task.noiseSd / task.priorSd) ** 2;
    const total = tf.add(beliefs.variance, noiseVariance);
    const gain = tf.div(tf.mul(rewarded, beliefs.variance), total);
    let value = tf.add(beliefs.value, tf.mul(gain, tf.sub(reward, beliefs.value)));
    // This is variance * (1 - gain), without the cancellation that float32 suffers when the gain is near 1.
    let variance = tf.add(tf.mul(gain, noiseVariance), tf.mul(tf.sub(1, rewarded), beliefs.variance));
    if (task.decay !== 1) {
      value = tf.add(tf.mul(value, task.decay), (1 - task.decay) * standardise(task.decayCentre, task));
      variance = tf.mul(variance, task.decay ** 2);
    }
    if (task.driftSd !== 0) variance = tf.add(variance, (task.driftSd / task.priorSd) ** 2);
    return { value, variance };
  },
};
