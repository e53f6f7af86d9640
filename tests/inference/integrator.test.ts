import { expect, test } from "vitest";
import { sampleChain } from "../../src/inference/sample.ts";
import { Random } from "../../src/math/random.ts";

test("a normal with a steep wall is sampled without bias or divergence", () => {
  // Below -1 it falls off a thousand times faster, so it is all but a truncated normal.
  const logDensity = (position, gradient) =>
    position.reduce((sum, x, i) => {
      const depth = i === 0 ? Math.min(0, x + 1) : 0;
      gradient[i] = -x - 1e3 * depth;
      return sum - (x * x + 1e3 * depth * depth) / 2;
    }, 0);
  let [mass, moment] = [0, 0];
  for (let x = -2; x < 8; x += 1e-4) {
    const density = Math.exp(logDensity([x], []));
    mass += density;
    moment += x * density;
  }
  const draws = 40_000;
  const seen = { total: 0, diverged: 0, split: 0 };
  const options = { logDensity, dimension: 5, warmup: 300, draws, targetAccept: 0.8, maxTreeDepth: 10 };
  sampleChain({ ...options, random: new Random(1) }, (draw, position, info) => {
    if (draw < 0) return;
    seen.total += position[0];
    seen.diverged += Number(info.diverged);
    seen.split += Number(info.gradients * info.stepSize > 1.01 * info.duration);
  });
  expect(seen.split).toBeGreaterThan(draws / 20);
  expect(seen.diverged).toBe(0);
  expect(Math.abs(seen.total / draws - moment / mass)).toBeLessThan(0.02);
});
