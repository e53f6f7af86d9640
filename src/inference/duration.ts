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
