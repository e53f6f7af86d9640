import { expect, test } from "vitest";
import { findBends, Warp } from "../../src/inference/warp.ts";

/** A standard normal, and a standard Gumbel, whose lower side is a wall. */
const density = ([normal, gumbel], gradient) => {
  gradient[0] = -normal;
  gradient[1] = Math.exp(-gumbel) - 1;
  return -0.5 * normal ** 2 - gumbel - Math.exp(-gumbel);
};
const bends = findBends(density, 2, [[0, 1]]);
const warp = new Warp(density, 2, bends);

test("only the skewed coordinate is bent, and its median and tails land near a normal's", () => {
  expect(bends.map((bend) => bend.coordinate)).toEqual([1]);
  const at = (x) => warp.unbend(Float64Array.of(0, x))[1];
  expect(at(0)).toBeCloseTo(-Math.log(Math.LN2), 1);
  expect(Math.abs(at(-3) + Math.log(-Math.log(0.00135)))).toBeLessThan(0.4);
});

test("the bent density keeps the Gumbel's mean, and has the right gradient", () => {
  const gradient = new Float64Array(2);
  const at = (x) => warp.logDensity(Float64Array.of(0, x), gradient);
  let [mass, moment] = [0, 0];
  for (let x = -8; x < 16; x += 0.05) {
    const difference = (at(x + 1e-6) - at(x - 1e-6)) / 2e-6;
    const weight = Math.exp(at(x));
    expect(gradient[1]).toBeCloseTo(difference, 5);
    mass += weight;
    moment += weight * warp.unbend(Float64Array.of(0, x))[1];
  }
  expect(moment / mass).toBeCloseTo(0.5772157, 5);
});
