import type { Prior } from "../../../models/parameters.ts";
import type { Likelihood } from "../../engines/engine.ts";
import type { LogDensity } from "../../inference/log-density.ts";
import type { Approximation } from "./approximation.ts";

/** softplus(ORIGIN) is 1. */
const ORIGIN = Math.log(Math.E - 1);

/**
 * The posterior of one free parameter, in coordinates where it is close to a standard normal.
 *
 * The position is [SD, mean, participants…]. Under the normal approximation, the mean given the SD is normal, and so
 * is each participant given both; each coordinate is a z-score in that conditional. The change of variables is exact,
 * centred where data are strong and non-centred where they are weak. The SD goes through softplus, as exp makes
 * its upper tail a wall at which trajectories diverge.
 */
export class ScalarHierarchy {
  readonly dimension: number;
  /** What `locate` last found, on the link scale. */
  mean = 0;
  sd = 0;
  readonly linked: Float64Array;

  readonly #likelihood: Likelihood;
  readonly #approximation: Approximation;
  readonly #prior: Prior;
  readonly #sdScale: number;
  /** Per participant: sqrt(conditional variance / population variance), and (value - mean) / SD. */
  readonly #narrowing: Float64Array;
  readonly #deviation: Float64Array;
  readonly #slope: Float64Array;
  #meanPrecision = 0;
  #meanCentre = 0;

  constructor(likelihood: Likelihood, approximation: Approximation, prior: Prior) {
    const { information, populationSd } = approximation;
    this.#likelihood = likelihood;
    this.#approximation = approximation;
    this.#prior = prior;
    this.dimension = information.length + 2;
    this.linked = new Float64Array(information.length);
    this.#narrowing = new Float64Array(information.length);
    this.#deviation = new Float64Array(information.length);
    this.#slope = new Float64Array(information.length);
    // The Fisher information of the log SD sets its coordinate's scale.
    const fromData = information.reduce((sum, each) => sum + 2 * (1 - 1 / (1 + each * populationSd ** 2)) ** 2, 0);
    this.#sdScale = 1.6 / Math.sqrt(1 + fromData + 2 * (populationSd / prior.sd.scale) ** 2);
  }

  /** Sets `mean`, `sd` and `linked` from a position. */
  locate(position: Float64Array): void {
    const { information, linear, populationSd } = this.#approximation;
    const narrowing = this.#narrowing;
    const deviation = this.#deviation;
    const linked = this.linked;
    const raw = ORIGIN + this.#sdScale * position[0];
    const sd = populationSd * (Math.max(raw, 0) + Math.log1p(Math.exp(-Math.abs(raw))));

    let precision = 1 / (this.#prior.mean.scale * this.#prior.mean.scale);
    let pull = this.#prior.mean.location * precision;
    for (let i = 0; i < linked.length; i++) {
      const pooling = 1 / (1 + information[i] * sd * sd);
      narrowing[i] = Math.sqrt(pooling);
      precision += information[i] * pooling;
      pull += linear[i] * pooling;
    }
    const mean = pull / precision + position[1] / Math.sqrt(precision);
    for (let i = 0; i < linked.length; i++) {
      deviation[i] = narrowing[i] * (sd * narrowing[i] * (linear[i] - information[i] * mean) + position[i + 2]);
      linked[i] = mean + sd * deviation[i];
    }
    this.sd = sd;
    this.mean = mean;
    this.#meanPrecision = precision;
    this.#meanCentre = pull / precision;
  }

  readonly logDensity: LogDensity = (position, gradientOut) => {
    this.locate(position);
    const { information, linear, populationSd } = this.#approximation;
    const { mean, sd } = this;
    const narrowing = this.#narrowing;
    const deviation = this.#deviation;
    const slope = this.#slope;
    let total = this.#likelihood.total(this.linked, slope);

    const meanScore = (mean - this.#prior.mean.location) / this.#prior.mean.scale;
    const sdScore = sd / this.#prior.sd.scale;
    let byMean = -meanScore / this.#prior.mean.scale;
    let bySd = -sdScore / this.#prior.sd.scale;
    let precisionBySd = 0;
    let pullBySd = 0;
    // Jacobians are multiplied up, as one log per participant would cost as much as all the rest.
    let jacobian = 1;
    for (let i = 0; i < slope.length; i++) {
      const pooling = narrowing[i] * narrowing[i];
      const shrink = sd * information[i] * pooling;
      const byDeviation = slope[i] * sd - deviation[i];
      const deviationBySd =
        pooling * (1 - 2 * sd * shrink) * (linear[i] - information[i] * mean) - position[i + 2] * shrink * narrowing[i];
      gradientOut[i + 2] = byDeviation * narrowing[i];
      byMean += slope[i] - byDeviation * shrink;
      bySd += slope[i] * deviation[i] + byDeviation * deviationBySd - shrink;
      precisionBySd -= 2 * information[i] * shrink * pooling;
      pullBySd -= 2 * linear[i] * shrink * pooling;
      total -= 0.5 * deviation[i] * deviation[i];
      jacobian *= narrowing[i];
      if (jacobian < 1e-200) {
        total += Math.log(jacobian);
        jacobian = 1;
      }
    }

    const precision = this.#meanPrecision;
    const meanBySd = (pullBySd - 0.5 * (mean + this.#meanCentre) * precisionBySd) / precision;
    bySd += byMean * meanBySd - (0.5 * precisionBySd) / precision;
    const sigmoid = 1 / (1 + Math.exp(-ORIGIN - this.#sdScale * position[0]));
    gradientOut[0] = this.#sdScale * (bySd * populationSd * sigmoid + 1 - sigmoid);
    gradientOut[1] = byMean / Math.sqrt(precision);
    total += Math.log(jacobian) + Math.log(sigmoid / Math.sqrt(precision));
    return total - 0.5 * (meanScore * meanScore + sdScore * sdScore);
  };
}
