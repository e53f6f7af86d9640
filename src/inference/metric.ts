// The diagonal metric that minimises the Fisher divergence to a standard normal: an inverse mass
// of sqrt(Var(draws) / Var(gradients)) (Seyboldt, Carlson & Carpenter, "Preconditioning Hamiltonian
// Monte Carlo by minimizing Fisher divergence"). For independent normals two draws give it exactly.
import type { Point } from "./hamiltonian.ts";

/** Welford's running sums of squared deviations, for each coordinate. */
class Spread {
  readonly squares: Float64Array;
  private readonly means: Float64Array;
  private count = 0;

  constructor(dimension: number) {
    this.squares = new Float64Array(dimension);
    this.means = new Float64Array(dimension);
  }

  add(values: Float64Array): void {
    const { means, squares } = this;
    const share = 1 / ++this.count;
    for (let i = 0; i < values.length; i++) {
      const deviation = values[i] - means[i];
      means[i] += share * deviation;
      squares[i] += deviation * (values[i] - means[i]);
    }
  }
}

/** Scales before any draw: small where the density is steep, and never above 1. */
export function initialScales(gradient: Float64Array): Float64Array {
  return gradient.map((slope) => 1 / Math.sqrt(Math.max(1, Math.abs(slope))));
}

/** Estimates scales from one window of draws. */
export class MetricWindow {
  private readonly draws: Spread;
  private readonly gradients: Spread;

  constructor(start: Point) {
    this.draws = new Spread(start.position.length);
    this.gradients = new Spread(start.position.length);
    this.add(start);
  }

  add(point: Point): void {
    this.draws.add(point.position);
    this.gradients.add(point.gradient);
  }

  /**
   * Overwrites `scales`, and returns the largest factor by which one changed. Growth is limited
   * because on a straight stretch of the log density the estimate is unbounded.
   */
  updateScales(scales: Float64Array, maxGrowth: number): number {
    let largestChange = 1;
    for (let i = 0; i < scales.length; i++) {
      const estimate = (this.draws.squares[i] / this.gradients.squares[i]) ** 0.25;
      if (!(estimate > 0)) continue; // The chain did not move.
      const factor = Math.min(estimate / scales[i], maxGrowth);
      scales[i] *= factor;
      largestChange = Math.max(largestChange, factor, 1 / factor);
    }
    return largestChange;
  }
}
