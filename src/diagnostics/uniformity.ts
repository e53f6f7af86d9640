// A test that ranks are uniform, from their empirical distribution function (Säilynoja, Bürkner and Vehtari 2022).
// The statistic is the smallest binomial tail probability of "this many ranks or fewer lie below r", over all r.

/** Below this, one minus a sum of probabilities has lost its digits. */
const SMALLEST_EXACT = 1e-10;

type Binomial = (successes: number, trials: number, chance: number) => number;

function binomialUpTo(most: number): Binomial {
  const logFactorial = new Float64Array(most + 1);
  for (let n = 2; n <= most; n++) logFactorial[n] = logFactorial[n - 1] + Math.log(n);
  return (successes, trials, chance) => {
    const ways = logFactorial[trials] - logFactorial[successes] - logFactorial[trials - successes];
    return Math.exp(ways + successes * Math.log(chance) + (trials - successes) * Math.log1p(-chance));
  };
}

/** For each number of successes, the smaller of its two tail probabilities. */
function tails(binomial: Binomial, trials: number, chance: number): Float64Array {
  const masses = Float64Array.from({ length: trials + 1 }, (_, successes) => binomial(successes, trials, chance));
  const smaller = new Float64Array(trials + 1);
  for (let n = 0, lower = 0; n <= trials; n++) smaller[n] = lower += masses[n];
  for (let n = trials, upper = 0; n >= 0; n--) smaller[n] = Math.min(smaller[n], (upper += masses[n]));
  return smaller;
}

/** The p-value of independent ranks, each from 0 to `levels` - 1. It is exact, or an upper bound where it is tiny. */
export function uniformityPValue(ranks: readonly number[], levels: number): number {
  const count = ranks.length;
  const binomial = binomialUpTo(count);
  const cuts = Array.from({ length: levels - 1 }, (_, cut) => tails(binomial, count, (cut + 1) / levels));
  const statistic = Math.min(...cuts.map((tail, cut) => tail[ranks.filter((rank) => rank <= cut).length]));
  if (statistic < SMALLEST_EXACT) return 2 * cuts.length * statistic;

  // The chance of each running count, over the paths that have been less extreme than the statistic at every cut.
  let paths = new Map([[0, 1]]);
  cuts.forEach((tail, cut) => {
    const next = new Map<number, number>();
    tail.forEach((probability, after) => {
      // The margin keeps mirror-image counts tied, whatever their rounding.
      if (probability <= statistic * (1 + 1e-9)) return;
      let sum = 0;
      for (const [before, chance] of paths) {
        if (before <= after) sum += chance * binomial(after - before, count - before, 1 / (levels - cut));
      }
      next.set(after, sum);
    });
    paths = next;
  });
  return Math.max(statistic, 1 - [...paths.values()].reduce((sum, chance) => sum + chance, 0));
}
