// Rank normalisation (Vehtari et al. 2021), from draws that have been sorted once.
import { normalQuantile } from "../math/normal-quantile.ts";

export interface SortedDraws {
  /** Ascending. */
  values: Float64Array;
  /** Where each value sits among the draws. */
  order: Int32Array;
}

let cachedScores = new Float64Array(0);

/** The normal score of ranks 1, 1.5, 2, ..., count: ties average to whole or half ranks. */
function scoresByHalfRank(count: number): Float64Array {
  if (cachedScores.length !== 2 * count - 1) {
    cachedScores = new Float64Array(2 * count - 1);
    for (let i = 0; i < count; i++) {
      const score = normalQuantile((1 + i / 2 - 3 / 8) / (count + 1 / 4));
      cachedScores[2 * count - 2 - i] = -score;
      cachedScores[i] = score;
    }
  }
  return cachedScores;
}

/** Writes each draw's normal score to its place in `out`. Tied draws share their average rank. */
export function rankNormalise({ values, order }: SortedDraws, out: Float64Array): Float64Array {
  const scores = scoresByHalfRank(values.length);
  for (let first = 0; first < values.length;) {
    let last = first;
    while (last + 1 < values.length && values[last + 1] === values[first]) last++;
    const score = scores[first + last];
    for (; first <= last; first++) out[order[first]] = score;
  }
  return out;
}

/** Sorts the distances from `centre` into `out`, by merging the two sides from their far ends. */
export function fold({ values, order }: SortedDraws, centre: number, out: SortedDraws): SortedDraws {
  const { values: distances, order: foldedOrder } = out;
  let low = 0;
  let high = values.length - 1;
  for (let place = high; place >= 0; place--) {
    // Arithmetic instead of a branch, which would be mispredicted half the time.
    const takeLow = Number(centre - values[low] > values[high] - centre);
    const taken = high + takeLow * (low - high);
    distances[place] = Math.abs(values[taken] - centre);
    foldedOrder[place] = order[taken];
    low += takeLow;
    high -= 1 - takeLow;
  }
  return out;
}
