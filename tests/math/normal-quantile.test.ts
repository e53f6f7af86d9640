import { expect, it } from "vitest";
import { normalQuantile } from "../../src/math/normal-quantile.ts";

// From R: sprintf("%.15g", qnorm(probability)).
it.each([
  [1e-300, -37.0470962993612],
  [1e-20, -9.26234008979841],
  [1e-10, -6.36134090240406],
  [0.0001, -3.71901648545568],
  [0.07, -1.47579102817917],
  [0.08, -1.40507156030963],
  [0.3, -0.524400512708041],
  [0.51, 0.0250689082587111],
  [0.975, 1.95996398454005],
])("matches R at %d", (probability, expected) => {
  expect(normalQuantile(probability) / expected).toBeCloseTo(1, 13);
});
