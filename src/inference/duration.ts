// On a near-isotropic target every trajectory turns at the same time, half a period. One that
// stops just short of it is doubled to nearly a full period: twice the gradients, for draws whose
// variances and tails mix worse. Where warm-up shows such a target, that last doubling is skipped.
// This is only a depth limit, fixed before sampling, so the target stays invariant.

const FEWEST_DRAWS = 20;
/** From this share of half a period, a draw is already about independent of the last. */
const SUFFICIENT_SHARE = 0.72;
/** Isotropic trajectories end within a period; more overruns than this show a slow direction. */
const TOLERATED_OVERRUNS = 0.05;
const OVERRUN = 1.15 * 2 * Math.PI;

/**
 * The integration time past which a trajectory need not be doubled, or Infinity if the target is
 * not near-isotropic. `durations` are those of unrestricted trajectories.
 */
export function sufficientDuration(durations: number[], widestSpread: number): number {
  const overruns = durations.filter((duration) => duration > OVERRUN).length;
  const isIsotropic =
    durations.length >= FEWEST_DRAWS &&
    overruns <= TOLERATED_OVERRUNS * durations.length &&
    Number.isFinite(widestSpread);
  return isIsotropic ? SUFFICIENT_SHARE * Math.PI * widestSpread : Infinity;
}

/** Warm-up's estimate of an autocorrelation from fewer draws is too noisy to act on. */
const FEWEST_FOR_LAG = 100;
const SLOW_AUTOCORRELATION = 0.5;

/**
 * Among hundreds of quick directions, a trajectory turns long before it has crossed one slow one, such as that of a
 * population's SD with few trials a person. Twice the length then gives about four times the effective draws.
 */
export class SlowDirectionWatch {
  private readonly last: Float64Array;
  private readonly origin: Float64Array;
  private readonly sums: Float64Array;
  private readonly squares: Float64Array;
  private readonly squaredMoves: Float64Array;
  private draws = 0;
  private depths = 0;

  constructor(start: Float64Array) {
    [this.last, this.origin] = [start.slice(), start.slice()];
    [this.sums, this.squares, this.squaredMoves] = [0, 1, 2].map(() => new Float64Array(start.length));
  }

  add(position: Float64Array, treeDepth: number): void {
    this.draws++;
    this.depths += treeDepth;
    position.forEach((value, i) => {
      this.sums[i] += value - this.origin[i];
      this.squares[i] += (value - this.origin[i]) ** 2;
      this.squaredMoves[i] += (value - this.last[i]) ** 2;
      this.last[i] = value;
    });
  }

  /** The depth below which U-turns should be ignored. It is fixed before sampling, so the target stays invariant. */
  leastDepth(): number {
    const isSlow = (moves: number, i: number): boolean =>
      1 - moves / (2 * (this.squares[i] - this.sums[i] ** 2 / this.draws)) > SLOW_AUTOCORRELATION;
    return this.draws >= FEWEST_FOR_LAG && this.squaredMoves.some(isSlow)
      ? Math.round(this.depths / this.draws) + 1
      : 0;
  }
}
