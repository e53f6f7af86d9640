// The diagonal metric that minimises the Fisher divergence to a standard normal: as in nuts-rs,
// an inverse mass of sqrt(Var(draws) / Var(gradients)). For independent normals two draws give it.
import type { Point } from "./hamiltonian.ts";

/** Scales before any draw: small where the density is steep, and never above 1. */
export function initialScales(gradient: Float64Array): Float64Array {
  return gradient.map((slope) => 1 / Math.sqrt(Math.max(1, Math.abs(slope))));
}

/** Welford's running moments of draws and gradients over one window, for each coordinate. */
export class MetricWindow {
  private count = 0;
  private readonly drawMeans: Float64Array;
  private readonly gradientMeans: Float64Array;
  private readonly drawSquares: Float64Array;
  private readonly gradientSquares: Float64Array;
  private readonly products: Float64Array;

  constructor(start: Point) {
    const dimension = start.position.length;
    this.drawMeans = new Float64Array(dimension);
    this.gradientMeans = new Float64Array(dimension);
    this.drawSquares = new Float64Array(dimension);
    this.gradientSquares = new Float64Array(dimension);
    this.products = new Float64Array(dimension);
    this.add(start);
  }

  add({ position, gradient }: Point): void {
    const share = 1 / ++this.count;
    for (let i = 0; i < position.length; i++) {
      const draw = position[i] - this.drawMeans[i];
      const slope = gradient[i] - this.gradientMeans[i];
      this.drawMeans[i] += share * draw;
      this.gradientMeans[i] += share * slope;
      this.drawSquares[i] += (1 - share) * draw * draw;
      this.gradientSquares[i] += (1 - share) * slope * slope;
      this.products[i] += (1 - share) * draw * slope;
    }
  }

  /**
   * Overwrites `scales`, and returns the largest factor by which one changed. Growth is limited
   * because on a straight stretch of the log density the estimate is unbounded.
   */
  updateScales(scales: Float64Array, maxGrowth: number): number {
    let largestChange = 1;
    for (let i = 0; i < scales.length; i++) {
      const estimate = (this.drawSquares[i] / this.gradientSquares[i]) ** 0.25;
      if (!(estimate > 0)) continue; // The chain did not move.
      const factor = Math.min(estimate / scales[i], maxGrowth);
      scales[i] *= factor;
      largestChange = Math.max(largestChange, factor, 1 / factor);
    }
    return largestChange;
  }

  /**
   * The largest standard deviation of a coordinate in units of its scale: 1 for independent
   * normals, more for anything else. Since Cov(draw, gradient) = -1, it follows from their
   * correlation, which is far less noisy than either variance.
   */
  widestSpread(): number {
    let widest = 1;
    for (let i = 0; i < this.products.length; i++) {
      const ratio = (this.drawSquares[i] * this.gradientSquares[i]) / this.products[i] ** 2;
      widest = Math.max(widest, ratio ** 0.25);
    }
    return widest;
  }
}
