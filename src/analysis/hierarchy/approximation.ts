import type { Prior } from "../../../models/parameters.ts";
import type { Likelihood } from "../../engines/engine.ts";
import { InputError } from "../../notices.ts";

/**
 * Each participant's log-likelihood as `linear x - information x² / 2`. It only shapes the sampler's coordinates,
 * so a poor one costs time and never changes the posterior.
 */
export interface Approximation {
  information: Float64Array;
  linear: Float64Array;
  /** A typical value of the population SD. */
  populationSd: number;
}

const ROUNDS = 60;
/** Participants find their own peaks before the population starts to pull on them. */
const ROUNDS_APART = 15;

/**
 * Damped Newton steps for participants, alternating with EM for the population. Curvature is measured across
 * a posterior SD rather than at a point, which suits likelihoods that are flat on one side.
 */
export function approximate(likelihood: Likelihood, participants: number, prior: Prior): Approximation {
  const filled = (value: number): Float64Array => new Float64Array(participants).fill(value);
  const [centre, spread, reach] = [filled(prior.mean.location), filled(0.2), filled(0.5)];
  const [information, linear, lastStep, below, above] = [filled(0), filled(0), filled(0), filled(0), filled(0)];
  let population = { mean: prior.mean.location, sd: 1 };

  const gradientAt = (side: number, gradient: Float64Array): void => {
    const places = centre.map((each, participant) => each + side * spread[participant]);
    if (Number.isFinite(likelihood.total(places, gradient))) return;
    throw new InputError(
      "likelihood_not_finite",
      "The likelihood cannot be computed where the prior puts the parameter. Check `priors`, which are on the link " +
        "scale (log for beta), and that `task` suits the rewards.",
    );
  };

  for (let round = 0; round < ROUNDS; round++) {
    gradientAt(-1, below);
    gradientAt(1, above);
    const precision = population.sd ** -2;
    for (let i = 0; i < participants; i++) {
      const slope = (below[i] + above[i]) / 2;
      information[i] = (information[i] + Math.max(0, (below[i] - above[i]) / (2 * spread[i]))) / 2;
      linear[i] = slope + information[i] * centre[i];
      const step = (slope - precision * (centre[i] - population.mean)) / (information[i] + precision);
      reach[i] = step * lastStep[i] < 0 ? reach[i] / 2 : Math.min(2, reach[i] * 1.3);
      centre[i] += lastStep[i] = Math.max(-reach[i], Math.min(reach[i], step));
      spread[i] = Math.sqrt(spread[i] / Math.sqrt(information[i] + precision));
    }
    if (round >= ROUNDS_APART) population = updatePopulation(information, linear, population.sd, prior);
  }
  return { information, linear, populationSd: population.sd };
}

/** One EM step toward the mode of the log SD, with the mean integrated out. */
function updatePopulation(
  information: Float64Array,
  linear: Float64Array,
  sd: number,
  prior: Prior,
): { mean: number; sd: number } {
  const variance = sd * sd;
  const pooling = information.map((each) => 1 / (1 + each * variance));
  const weighted = (terms: Float64Array): number => terms.reduce((sum, each, i) => sum + each * pooling[i], 0);
  const meanPrecision = prior.mean.scale ** -2 + weighted(information);
  const mean = (prior.mean.location * prior.mean.scale ** -2 + weighted(linear)) / meanPrecision;
  const squares = pooling.reduce(
    (sum, share, i) =>
      sum +
      (variance * share * (linear[i] - information[i] * mean)) ** 2 +
      variance * share +
      (1 - share) ** 2 / meanPrecision,
    0,
  );
  // The positive root of v² / scale² + (n - 1) v = squares.
  const degrees = information.length - 1;
  return {
    mean,
    sd: Math.sqrt((2 * squares) / (degrees + Math.sqrt(degrees ** 2 + (4 * squares) / prior.sd.scale ** 2))),
  };
}
