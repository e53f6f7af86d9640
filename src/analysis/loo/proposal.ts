import { multiplyLower } from "../../math/matrix.ts";
import type { Random } from "../../math/random.ts";
import { Conditional } from "../hierarchy/conditional.ts";

/** A likelihood that is flat on one side leaves the population's own tail there, which the Conditional is too narrow for. */
const POPULATION_SHARE = 0.1;

/**
 * Proposes the selected participant's effects: mostly from their Conditional, and now and then from the population.
 * Such a defensive mixture (Hesterberg 1995) keeps the importance weights bounded.
 */
export class Proposal extends Conditional {
  private readonly scores = new Float64Array(this.size);

  /** Sets `effects`. */
  propose(random: Random): void {
    const { size, scores } = this;
    for (let i = 0; i < size; i++) scores[i] = random.normal();
    if (random.uniform() < POPULATION_SHARE) multiplyLower(this.factor, size, scores, this.effects);
    else this.locate(scores, 0);
  }

  /** The log density of `effects` under the Conditional, less that under the population. */
  logConditionalRatio(): number {
    // The Conditional is the population times the quadratic likelihood, over that product's integral.
    const { size, effects, information, centre } = this;
    let ratio = -Math.log(this.jacobian);
    for (let i = 0, row = this.participant * size; i < size; i++, row++) {
      let slope = this.pull[i];
      for (let j = 0; j < size; j++) slope -= 0.5 * information[row * size + j] * effects[j];
      ratio += slope * effects[i] - 0.5 * centre[i] * centre[i];
    }
    return ratio;
  }

  /** The same for the proposal. */
  logDensityRatio(): number {
    const ratio = this.logConditionalRatio();
    return ratio > 0
      ? ratio + Math.log(1 - POPULATION_SHARE + POPULATION_SHARE * Math.exp(-ratio))
      : Math.log((1 - POPULATION_SHARE) * Math.exp(ratio) + POPULATION_SHARE);
  }
}
