// Tests of counts and ranks, with the conventions of R.
import { library, logChoose } from "./distributions.ts";

const binomial = library<[number, number, { p: number }], { pValue: number; ci: [number, number] }>(
  "stats-binomial-test",
);
const wilcoxon = library<[number[], { exact: boolean; correction: boolean }], { statistic: number; pValue: number }>(
  "stats-wilcoxon",
);

/** Exact and two-sided, with Clopper and Pearson's 95% interval. */
export function binomialTest(successes: number, trials: number, chance = 0.5): Record<"p" | "low" | "high", number> {
  if (trials === 0) return { p: NaN, low: NaN, high: NaN };
  const { pValue, ci } = binomial(successes, trials, { p: chance });
  return { p: Math.min(1, pValue), low: ci[0], high: ci[1] };
}

/**
 * Wilcoxon's two-sided test that differences centre on 0. Zeros are dropped. It is exact under 50 differences with no
 * zeros or ties, and otherwise normal, with a continuity correction. `z` has no such correction, and `r` is z / sqrt(n).
 */
export function signedRank(differences: readonly number[]): Record<"n" | "v" | "z" | "r" | "p", number> {
  const ties = new Map<number, number>();
  for (const each of differences) if (each !== 0) ties.set(Math.abs(each), (ties.get(Math.abs(each)) ?? 0) + 1);
  const n = [...ties.values()].reduce((sum, each) => sum + each, 0);
  if (n < 2) return { n, v: NaN, z: NaN, r: NaN, p: NaN };
  const { statistic, pValue } = wilcoxon([...differences], {
    exact: n < 50 && ties.size === differences.length,
    correction: true,
  });
  const variance =
    (n * (n + 1) * (2 * n + 1)) / 24 - [...ties.values()].reduce((sum, each) => sum + each ** 3 - each, 0) / 48;
  const z = (statistic - (n * (n + 1)) / 4) / Math.sqrt(variance);
  return { n, v: statistic, z, r: z / Math.sqrt(n), p: Math.min(1, pValue) };
}

export interface Proportion {
  count: number;
  of: number;
}

/** Two-sided: the chance of any table with these margins that is no likelier than this one. */
export function fisherExact(first: Proportion, second: Proportion): number {
  const total = first.count + second.count;
  const logChance = (count: number): number =>
    logChoose(first.of, count) + logChoose(second.of, total - count) - logChoose(first.of + second.of, total);
  // The margin keeps mirror-image tables tied, whatever their rounding.
  const limit = logChance(first.count) + 1e-7;
  let p = 0;
  for (let count = Math.max(0, total - second.of); count <= Math.min(first.of, total); count++) {
    if (logChance(count) <= limit) p += Math.exp(logChance(count));
  }
  return Math.min(1, p);
}

/** `haldane` adds a half to every cell, and its 95% interval is Katz's. The plain ratio has no value where it would divide by 0. */
export function relativeRisk(
  first: Proportion,
  second: Proportion,
): Record<"ratio" | "haldane" | "low" | "high" | "p", number> {
  if (first.of === 0 || second.of === 0) return { ratio: NaN, haldane: NaN, low: NaN, high: NaN, p: NaN };
  const haldane = (first.count + 0.5) / (first.of + 1) / ((second.count + 0.5) / (second.of + 1));
  const reach = Math.exp(
    1.959963984540054 *
      Math.sqrt([first, second].reduce((sum, { count, of }) => sum + 1 / (count + 0.5) - 1 / (of + 1), 0)),
  );
  const ratio = second.count > 0 ? first.count / first.of / (second.count / second.of) : NaN;
  return { ratio, haldane, low: haldane / reach, high: haldane * reach, p: fisherExact(first, second) };
}
