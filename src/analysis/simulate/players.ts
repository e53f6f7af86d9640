// Those who take part in a batch of blocks. Each has one row per block, and all rows step together.
import * as tf from "@tensorflow/tfjs";
import { adviserLearner } from "../../../models/adviser.ts";
import { bonuses, bonusNames, type Situation } from "../../../models/bonuses.ts";
import { choiceProbabilities, type Gaps } from "../../../models/choice-rule.ts";
import type { Beliefs, Learner, Outcome, ParameterValues } from "../../../models/learners/learner.ts";
import type { Task } from "../../../models/task.ts";
import type { Random } from "../../math/random.ts";
import { InputError } from "../../notices.ts";

/** A learner with its parameters and what it believes so far. */
export interface Mind {
  learner: Learner;
  values: ParameterValues;
  beliefs: Beliefs<string>;
}

export function startMind(shape: [number, number], learner = adviserLearner, values: ParameterValues = {}): Mind {
  return { learner, values, beliefs: learner.start(shape) };
}

export function learn({ learner, beliefs, values }: Mind, outcome: Outcome, task: Task): Beliefs<string> {
  return learner.update(beliefs, outcome, values, task);
}

/** [rows, arms], with a row of zeros for NO_ARM. */
export function oneHot(armOfRow: Int16Array, arms: number): tf.Tensor {
  const mask = new Float32Array(armOfRow.length * arms);
  for (let row = 0; row < armOfRow.length; row++) if (armOfRow[row] >= 0) mask[row * arms + armOfRow[row]] = 1;
  return tf.tensor2d(mask, [armOfRow.length, arms]);
}

export function chooseByThompson({ learner, beliefs }: Mind, randoms: Random[]): Int16Array {
  const [means, sds] = [beliefs.value.dataSync(), learner.uncertainty(beliefs).dataSync()];
  const arms = means.length / randoms.length;
  const choice = new Int16Array(randoms.length);
  randoms.forEach((random, row) => {
    let best = -Infinity;
    for (let arm = 0; arm < arms; arm++) {
      const draw = means[row * arms + arm] + sds[row * arms + arm] * random.normal();
      if (draw <= best) continue;
      best = draw;
      choice[row] = arm;
    }
  });
  return choice;
}

export function chooseByModel(
  { learner, beliefs, values }: Mind,
  shown: { advice: Int16Array; lastChoice: Int16Array },
  randoms: Random[],
): Int16Array {
  const arms = beliefs.value.size / randoms.length;
  const situation: Record<keyof Situation, () => tf.Tensor> = {
    uncertainty: () => learner.uncertainty(beliefs),
    advised: () => oneHot(shown.advice, arms),
    lastChosen: () => oneHot(shown.lastChoice, arms),
  };
  const features: Gaps = { value: beliefs.value };
  for (const name of bonusNames) if (values[name]) features[name] = situation[bonuses[name]]();
  const probabilities = choiceProbabilities(features, values).dataSync();

  const choice = new Int16Array(randoms.length);
  randoms.forEach((random, row) => {
    // In float32 the sum is not quite 1.
    let total = 0;
    for (let arm = 0; arm < arms; arm++) total += probabilities[row * arms + arm];
    if (!(total > 0)) {
      throw new InputError("invalid_agent", "The agent's scores overflow. Give its parameters less extreme values.");
    }
    let arm = 0;
    let rest = total * random.uniform();
    while (arm < arms - 1 && (rest -= probabilities[row * arms + arm]) > 0) arm++;
    choice[row] = arm;
  });
  return choice;
}
