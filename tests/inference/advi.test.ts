import { expect, test } from "vitest";
import { runAdvi } from "../../src/inference/advi.ts";
import { Random } from "../../src/math/random.ts";

const fitTo = (logDensity, blocks, maxIterations = 20_000) =>
  runAdvi({ logDensity, blocks, random: new Random(1), maxIterations });

// Mean (3, -2); the Cholesky factor is [[0.1, 0], [1.6, 1.2]].
function correlated([x, y]: Float64Array, gradient: Float64Array) {
  const first = (x - 3) / 0.1;
  const second = (y + 2 - 1.6 * first) / 1.2;
  gradient.set([(-first + (second * 1.6) / 1.2) / 0.1, -second / 1.2]);
  return -(first * first + second * second) / 2;
}

test("finds a correlated normal exactly", () => {
  const { parameters, converged } = fitTo(correlated, [2]);
  expect(converged).toBe(true);
  [3, -2, 0.1, 0, 1.6, 1.2].forEach((expected, at) => expect(parameters[at]).toBeCloseTo(expected, 2));
});

test("finds the closest normal to the log of a gamma, whose variance is 1 / shape", () => {
  const { parameters } = fitTo(([x], gradient) => ((gradient[0] = 4 - Math.exp(x)), 4 * x - Math.exp(x)), [1]);
  expect(parameters[0]).toBeCloseTo(Math.log(4) - 1 / 8, 1);
  expect(parameters[1]).toBeCloseTo(0.5, 1);
});

test("says so when it has not converged, or cannot evaluate the density", () => {
  const distant = ([x], gradient) => ((gradient[0] = 5000 - x), -((x - 5000) ** 2) / 2);
  expect(fitTo(distant, [1], 300)).toMatchObject({ converged: false, iterations: 300 });
  expect(fitTo(() => NaN, [1], 300).converged).toBe(false);
});
