// Sensitivity to raising the prior or the likelihood to a power (Kallioinen, Paananen, Bürkner and Vehtari 2023).
import { sortWithOrder } from "../math/sort.ts";
import { smoothLogWeights } from "./psis.ts";

const POWER = 1.01;
export const SENSITIVITY_THRESHOLD = 0.05;

/** The weights that move draws to the posteriors with a component's power just under and just over 1. */
export function powerWeights(logComponent: Float64Array): Float64Array[] {
  return [1 / POWER, POWER].map((power) =>
    smoothLogWeights(logComponent.map((each) => (power - 1) * each)).logWeights.map(Math.exp),
  );
}

/** The cumulative Jensen-Shannon distance (Nguyen and Vreeken 2015) that weights move draws by, from one end. */
function distance(sorted: Float64Array, order: Int32Array, weights: Float64Array, fromTop: boolean): number {
  const count = sorted.length;
  let [weighted, divergence, bound] = [0, 0, 0];
  for (let rank = 1; rank < count; rank++) {
    const at = fromTop ? count - rank : rank - 1;
    const width = fromTop ? sorted[at] - sorted[at - 1] : sorted[at + 1] - sorted[at];
    const plain = rank / count;
    weighted += weights[order[at]];
    const middle = (plain + weighted) / 2;
    divergence +=
      width * (plain * Math.log2(plain / middle) + (weighted > 0 ? weighted * Math.log2(weighted / middle) : 0));
    bound += width * (plain + weighted);
  }
  return Math.sqrt(Math.max(0, divergence) / bound);
}

/** For each component: how fast the distribution of the draws moves, per doubling of its power. */
export function sensitivities(draws: Float64Array, components: Float64Array[][]): number[] {
  const [sorted, order] = [new Float64Array(draws.length), new Int32Array(draws.length)];
  sortWithOrder(draws, sorted, order);
  const moved = (weights: Float64Array): number =>
    Math.max(distance(sorted, order, weights, false), distance(sorted, order, weights, true));
  return components.map(([lower, upper]) => (moved(lower) + moved(upper)) / (2 * Math.log2(POWER)));
}
