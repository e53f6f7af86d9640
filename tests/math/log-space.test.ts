import { expect, it } from "vitest";
import { logSumExp } from "../../src/math/log-space.ts";

it.each([-2000, 0, 2000])("adds in log space near %i", (offset) => {
  expect(logSumExp([offset, offset + Math.log(3), -Infinity])).toBeCloseTo(offset + Math.log(4), 11);
});

it.each([
  [[], -Infinity],
  [[-Infinity, -Infinity], -Infinity],
  [[1, Infinity], Infinity],
  [[-Infinity, NaN], NaN],
  [[NaN, 1], NaN],
])("takes %o to %s", (values, expected) => {
  expect(logSumExp(values)).toBe(expected);
});
