import type { Random } from "../math/random.ts";

interface Block {
  start: number;
  size: number;
  /** Where its lower Cholesky factor starts in `parameters`. */
  factor: number;
}

/** A normal distribution whose coordinates are correlated only within consecutive blocks. */
export class BlockNormal {
  readonly dimension: number = 0;
  readonly blocks: Block[];
  /** The mean, then each block's factor, row by row. */
  readonly parameters: Float64Array;

  /** Without `parameters`, it is the standard normal. */
  constructor(sizes: readonly number[], parameters?: Float64Array) {
    this.dimension = sizes.reduce((sum, size) => sum + size, 0);
    let [start, factor] = [0, this.dimension];
    this.blocks = sizes.map((size) => ({
      start: (start += size) - size,
      size,
      factor: (factor += size * size) - size * size,
    }));
    this.parameters = parameters ?? new Float64Array(factor);
    if (parameters) return;
    for (const block of this.blocks) {
      for (let i = 0; i < block.size; i++) this.parameters[block.factor + i * (block.size + 1)] = 1;
    }
  }

  /** The point that lies `sign` times standard normal `noise` from the mean. */
  locate(noise: Float64Array, sign: number, positionOut: Float64Array): Float64Array {
    const { parameters } = this;
    for (const { start, size, factor } of this.blocks) {
      for (let i = 0; i < size; i++) {
        let sum = 0;
        for (let j = 0; j <= i; j++) sum += parameters[factor + i * size + j] * noise[start + j];
        positionOut[start + i] = parameters[start + i] + sign * sum;
      }
    }
    return positionOut;
  }

  draw(random: Random, noiseOut: Float64Array, positionOut: Float64Array): void {
    for (let i = 0; i < noiseOut.length; i++) noiseOut[i] = random.normal();
    this.locate(noiseOut, 1, positionOut);
  }

  /** At the point that `noise` leads to, up to a constant. */
  logDensityOf(noise: Float64Array): number {
    return noise.reduce((sum, each) => sum - (each * each) / 2, 0);
  }

  /** The largest difference in any coordinate's mean, in SDs, or in its log SD. */
  distanceFrom(other: BlockNormal): number {
    let distance = 0;
    for (const { start, size, factor } of this.blocks) {
      for (let i = 0, row = factor; i < size; i++, row += size) {
        const [sd, otherSd] = [this, other].map((each) => Math.hypot(...each.parameters.subarray(row, row + i + 1)));
        const shift = (this.parameters[start + i] - other.parameters[start + i]) / sd;
        distance = Math.max(distance, Math.abs(shift), Math.abs(Math.log(sd / otherSd)));
      }
    }
    return distance;
  }
}
