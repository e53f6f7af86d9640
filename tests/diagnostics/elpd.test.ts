import { expect, it } from "vitest";
import { totalElpd } from "../../src/diagnostics/elpd.ts";

it("sums, with a standard error from the sample variance", () => {
  expect(totalElpd(Float64Array.of(-1, -2, -6))).toEqual({ elpd: -9, se: Math.sqrt(3 * 7) });
});

it("has no standard error for one observation", () => {
  expect(totalElpd(Float64Array.of(-2))).toEqual({ elpd: -2, se: null });
});

it.each([[[]], [[-1, NaN]], [[-1, -Infinity]]])("is null for %o", (pointwise) => {
  expect(totalElpd(Float64Array.from(pointwise))).toEqual({ elpd: null, se: null });
});
