// PSIS-LOO for one observation, with one exponential per draw. Relative efficiency is taken as 1, the default of R's loo.
import { logSumExp } from "../math/log-space.ts";
import { floatScratch } from "../math/scratch.ts";
import { indicesOfLargest } from "../math/select.ts";
import { smoothLogWeights, smoothTail, tailLengthOf } from "./psis.ts";

/** The elpd lies within the range of the log-likelihoods whatever the weights, so below this they cannot matter. */
const CONSTANT_RANGE = 1e-3;
/** Pareto k ignores scale, so it can be high for weights that hardly vary. Up to this multiple of their mean, none is fitted. */
const EVEN_WEIGHTS = 1.5;
/** Beyond this, products of exponentials may leave the range of a float. */
const WIDEST_RANGE = 300;

const ratioScratch = floatScratch();

export interface HeldOut {
  elpd: number;
  /** The log predictive density with the observation left in. */
  lppd: number;
  /** -Infinity where the estimate has no tail to fear. */
  paretoK: number;
}

/** Scores observations against one set of draws. */
export class HeldOutScorer {
  private readonly logWeights: Float64Array;
  private readonly weights: Float64Array;

  /** `logCorrections` has, for each draw, its log posterior density less that which it was drawn from, up to a constant. */
  constructor(logCorrections: Float64Array) {
    const total = logSumExp(logCorrections);
    this.logWeights = logCorrections.map((each) => each - total);
    this.weights = this.logWeights.map(Math.exp);
  }

  /** `logLikelihood` has a value per draw. */
  score(logLikelihood: Float32Array | Float64Array): HeldOut {
    const { weights } = this;
    const draws = weights.length;
    let lowest = Infinity;
    let highest = -Infinity;
    for (let draw = 0; draw < draws; draw++) {
      const each = logLikelihood[draw];
      if (each < lowest) lowest = each;
      if (each > highest) highest = each;
    }
    if (!(highest - lowest < WIDEST_RANGE)) return this.scoreInLogs(logLikelihood);

    const ratios = ratioScratch(draws);
    let total = 0;
    let largest = 0;
    let within = 0;
    for (let draw = 0; draw < draws; draw++) {
      const inverse = Math.exp(lowest - logLikelihood[draw]);
      const ratio = (ratios[draw] = weights[draw] * inverse);
      total += ratio;
      within += weights[draw] / inverse;
      if (ratio > largest) largest = ratio;
    }
    const lppd = lowest + Math.log(within);
    if (Number.isNaN(total)) return { elpd: NaN, lppd, paretoK: Infinity };
    if (highest - lowest < CONSTANT_RANGE || largest * draws < EVEN_WEIGHTS * total) {
      return { elpd: lowest - Math.log(total), lppd, paretoK: -Infinity };
    }

    // A raw ratio times its likelihood is the draw's weight, and these sum to 1. Only the tail departs from that.
    const indices = indicesOfLargest(ratios, Math.min(draws, tailLengthOf(draws) + 1));
    const tail = new Float64Array(indices.length);
    for (let i = 0; i < tail.length; i++) tail[i] = ratios[indices[i]] / largest;
    const paretoK = smoothTail(tail);
    let weighted = 1;
    for (let i = 1; paretoK < Infinity && i < tail.length; i++) {
      const draw = indices[i];
      const change = tail[i] * largest - ratios[draw];
      total += change;
      weighted += (change * weights[draw]) / ratios[draw];
    }
    return { elpd: lowest + Math.log(weighted / total), lppd, paretoK };
  }

  private scoreInLogs(logLikelihood: ArrayLike<number>): HeldOut {
    const average = (logWeights: Float64Array): number =>
      logSumExp(logWeights.map((each, draw) => each + logLikelihood[draw]));
    const { logWeights, paretoK } = smoothLogWeights(this.logWeights.map((each, draw) => each - logLikelihood[draw]));
    return { elpd: average(logWeights), lppd: average(this.logWeights), paretoK };
  }
}
