import { Random } from "../../src/math/random.ts";

/** A simulated log with uneven blocks, misses, forced trials, and advice on most trials. */
export function raggedLog(seed, { participants = 3, arms = 4, longest = 25 } = {}) {
  const random = new Random(seed);
  const rows = [];
  for (let participant = 0; participant < participants; participant++) {
    for (let block = 1; block <= 1 + (participant % 3); block++) {
      const trials = 3 + random.integer(longest);
      for (let trial = 1; trial <= trials; trial++) {
        const missed = trial > 2 && random.uniform() < 0.15;
        const choice = 1 + random.integer(arms);
        rows.push({
          participant: `p${participant}`,
          block,
          trial,
          choice: missed ? null : choice,
          reward: missed ? null : Math.round(40 + 5 * choice + 10 * random.normal()),
          advice: trial === 2 || random.uniform() < 0.8 ? 1 + random.integer(arms) : null,
          forced: trial !== 2 && !missed && random.uniform() < 0.1 ? 1 : 0,
        });
      }
    }
  }
  return rows;
}

/** docs/models.md as a plain float64 loop in reward points: the log probability of each of one participant's rows. */
export function plainLogProbabilities(rows, task, { beta, rho = 0 }) {
  let [block, means, variances] = [undefined, [], []];
  return rows.map((row) => {
    if (row.block !== block) {
      block = row.block;
      means = Array.from({ length: task.arms }, () => task.priorMean);
      variances = means.map(() => task.priorSd ** 2);
    }
    let logProbability = null;
    if (row.choice !== null) {
      const arm = row.choice - 1;
      const logits = means.map(
        (mean, each) => beta * ((mean - task.priorMean) / task.priorSd + (row.advice === each + 1 ? rho : 0)),
      );
      const top = Math.max(...logits);
      const normaliser = top + Math.log(logits.reduce((sum, logit) => sum + Math.exp(logit - top), 0));
      if (!row.forced) logProbability = logits[arm] - normaliser;
      const gain = variances[arm] / (variances[arm] + task.noiseSd ** 2);
      means[arm] += gain * (row.reward - means[arm]);
      variances[arm] *= 1 - gain;
    }
    means = means.map((mean) => task.decay * mean + (1 - task.decay) * task.decayCentre);
    variances = variances.map((variance) => task.decay ** 2 * variance + task.driftSd ** 2);
    return logProbability;
  });
}

export const sum = (values) => [...values].reduce((total, each) => total + (each ?? 0), 0);
