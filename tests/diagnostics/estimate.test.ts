import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { estimate, type Estimate } from "../../src/diagnostics/estimate.ts";
import { normalQuantile } from "../../src/math/normal-quantile.ts";
import { fromThousandths, readCases } from "./fixtures.ts";

const cases = readCases<{ name: string; chains: number; expected: Estimate; thousandths: number[] }>("estimates");
const evenlySpaced = (count: number) => Float64Array.from({ length: count }, (_, i) => (i + 0.5) / count);

describe("estimate", () => {
  it.each(cases)("matches R's posterior on $name", ({ chains, expected, thousandths }) => {
    const actual: Record<string, number | null> = estimate(fromThousandths(thousandths), chains);
    for (const [name, value] of Object.entries(expected)) {
      if (value === null || value === 0) expect(actual[name], name).toBe(value);
      else expect(actual[name]! / value, name).toBeCloseTo(1, 9);
    }
  });

  it("finds the highest density interval of a normal and an exponential", () => {
    const normal = estimate(evenlySpaced(20_000).map(normalQuantile), 1);
    expect(normal.hdiLow).toBeCloseTo(-1.96, 2);
    expect(normal.hdiHigh).toBeCloseTo(1.96, 2);
    const exponential = estimate(
      evenlySpaced(20_000).map((p) => -Math.log(p)),
      1,
    );
    expect(exponential.hdiLow).toBeCloseTo(0, 3);
    expect(exponential.hdiHigh).toBeCloseTo(-Math.log(0.05), 2);
  });

  it("diagnoses draws alike at any scale", () => {
    const draws = fromThousandths(cases[1].thousandths);
    const { rhat, essBulk, essTail, mcse } = estimate(draws, 4);
    const scale = 2 ** -200;
    expect(
      estimate(
        draws.map((x) => x * scale),
        4,
      ),
    ).toMatchObject({ rhat, essBulk, essTail, mcse: mcse! * scale });
  });

  it.each([NaN, Infinity, -Infinity])("gives only nulls if a draw is %s", (value) => {
    const draws = evenlySpaced(40).fill(value, 7, 8);
    expect(new Set(Object.values(estimate(draws, 2)))).toEqual(new Set([null]));
  });

  it("refuses chains of unequal length", () => {
    expect(() => estimate(evenlySpaced(41), 2)).toThrow("41 draws do not divide into 2 chains");
  });

  it("gives finite figures or null, keeps its input, and is unaffected by earlier calls", () => {
    const values = fc.oneof(
      fc.float64Array({ maxLength: 60, noNaN: true }),
      fc.float64Array({ maxLength: 60, min: 1, max: 2, noNaN: true, size: "max" }),
    );
    fc.assert(
      fc.property(values, fc.integer({ min: 1, max: 4 }), (all, chains) => {
        const draws = all.subarray(all.length % chains);
        const before = draws.slice();
        const result = estimate(draws, chains);
        expect(Object.values(result).every((value) => value === null || Number.isFinite(value))).toBe(true);
        expect(draws).toEqual(before);
        estimate(evenlySpaced(99), 3);
        expect(estimate(draws, chains)).toEqual(result);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
