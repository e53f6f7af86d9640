import { expect, it } from "vitest";
import { ebfmi } from "../../src/diagnostics/energy.ts";

it("divides the mean squared step by the variance", () => {
  expect(ebfmi(Float64Array.of(1, 3, 2, 6))).toBeCloseTo((4 + 1 + 16) / 4 / (14 / 3), 14);
});

it.each([[[]], [[1]], [[0.1, 0.1, 0.1]], [[1, NaN, 2]], [[1, Infinity, 2]]])("is null for %o", (energy) => {
  expect(ebfmi(Float64Array.from(energy))).toBeNull();
});
