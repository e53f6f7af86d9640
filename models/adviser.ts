// The adviser of Bao et al. (2022): the kalman learner, run on the participant's own choices and rewards.
import * as tf from "@tensorflow/tfjs";
import { learners } from "./learners/index.ts";
import type { Beliefs } from "./learners/learner.ts";

export interface Adviser {
  /** The weight of an arm's SD against its mean. */
  phi: number;
}

export const adviserLearner = learners.kalman;

/** Scores this close, relative to their size, are tied: in float32, the same rewards in another order differ a little. */
const TIE_TOLERANCE = 2e-6;

/** For each row, the arm with the largest mean + phi x SD. Ties go to the larger index. */
export function advise(beliefs: Beliefs<string>, { phi }: Adviser): Int16Array {
  const [rows, arms = 0] = beliefs.value.shape;
  const scores = tf.tidy(() => tf.add(beliefs.value, tf.mul(phi, adviserLearner.uncertainty(beliefs))).dataSync());
  const advice = new Int16Array(rows);
  for (let row = 0; row < rows; row++) {
    let best = -Infinity;
    for (let arm = 0; arm < arms; arm++) best = Math.max(best, scores[row * arms + arm]);
    const lowestTied = best - TIE_TOLERANCE * Math.max(1, Math.abs(best));
    let arm = arms - 1;
    while (scores[row * arms + arm] < lowestTied) arm--;
    advice[row] = arm;
  }
  return advice;
}
