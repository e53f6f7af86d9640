import type { Task } from "../../../models/task.ts";
import type { Random } from "../../math/random.ts";

/** One block's arms, in reward points. */
export class Bandit {
  readonly #task: Task;
  readonly #random: Random;
  readonly #means: number[];
  readonly #stepsPerPoint: number;

  constructor(task: Task, random: Random) {
    this.#task = task;
    this.#random = random;
    this.#means = Array.from({ length: task.arms }, () => task.priorMean + task.priorSd * random.normal());
    // Rewards are whole points, or have the decimals that keep rounding under 1% of either variance.
    this.#stepsPerPoint = 10 ** Math.max(0, Math.ceil(Math.log10(3 / Math.min(task.noiseSd, task.priorSd))));
  }

  /** Pays the arm's reward, then lets one trial's time pass for every arm. */
  pull(arm: number): number {
    const { noiseSd, driftSd, decay, decayCentre } = this.#task;
    const means = this.#means;
    const reward = means[arm] + noiseSd * this.#random.normal();
    if (driftSd !== 0 || decay !== 1) {
      for (let each = 0; each < means.length; each++) {
        means[each] = decay * means[each] + (1 - decay) * decayCentre + driftSd * this.#random.normal();
      }
    }
    return Math.round(reward * this.#stepsPerPoint) / this.#stepsPerPoint;
  }
}
