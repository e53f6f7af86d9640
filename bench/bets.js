import { Random } from "../dist/src/math/random.js";

/** Simulated bets in the design of Bo et al.: 6 tasks x 200 bets a model, with task SDs of 0.3. */
export function simulatedBets([intercept, strong, complex, both], { models = 8, seed = 1 } = {}) {
  const random = new Random(seed);
  const tasks = Array.from({ length: 6 }, () => Array.from({ length: 4 }, () => 0.3 * random.normal()));
  return Array.from({ length: models * 1200 }, (_, row) => {
    const [model, task, isStrong] = [Math.floor(row / 1200), row % 6, Math.floor(row / 6) % 2];
    const [own, isComplex] = [tasks[task], model % 2];
    const logit =
      intercept +
      own[0] +
      own[1] +
      (strong + own[2]) * isStrong +
      (complex + own[3]) * isComplex +
      both * isStrong * isComplex;
    const isCorrect = Number(random.uniform() < 1 / (1 + Math.exp(-logit)));
    const accuracies = { algorithmAccuracy: isStrong ? 0.9 : 0.5, humanAccuracy: isStrong ? 0.5 : 0.9 };
    return {
      participant: `m${model}`,
      task: `t${task}`,
      complex: isComplex,
      ...accuracies,
      choice: isCorrect === isStrong ? "algorithm" : "human",
    };
  });
}

export const TABLE_1 = "correct ~ strongAlgorithm * complex + (strongAlgorithm | task) + (complex | task)";
