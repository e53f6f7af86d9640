import { finiteOrNull, variance } from "../math/moments.ts";

/**
 * One chain's energy Bayesian fraction of missing information (Betancourt 2016): how far the energy moves in one
 * draw, relative to its whole spread. Null if the energy is constant or not finite.
 */
export function ebfmi(energy: Float64Array): number | null {
  let squaredSteps = 0;
  for (let i = 1; i < energy.length; i++) squaredSteps += (energy[i] - energy[i - 1]) ** 2;
  return finiteOrNull(squaredSteps / energy.length / variance(energy));
}
