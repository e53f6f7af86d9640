import { expect, test } from "vitest";
import { approximate } from "../../src/analysis/hierarchy/approximation.ts";
import { ScalarHierarchy } from "../../src/analysis/hierarchy/scalar-hierarchy.ts";
import { Random } from "../../src/math/random.ts";

const prior = { mean: { location: 0.5, scale: 1.5 }, sd: { scale: 0.8 } };

/** Poisson counts: strong, weak, and flat on one side. */
const counts = [200, 3, 0];
const poisson = {
  total(linked, gradient) {
    counts.forEach((count, i) => (gradient[i] = count - Math.exp(linked[i])));
    return counts.reduce((sum, count, i) => sum + count * linked[i] - Math.exp(linked[i]), 0);
  },
};
const hierarchy = new ScalarHierarchy(poisson, approximate(poisson, 3, prior), prior);
const random = new Random(1);
const positions = Array.from({ length: 10 }, () => new Float64Array(5).map(() => 2 * random.normal()));

function derivative(read, position, coordinate) {
  const at = (shift) => read(position.with(coordinate, position[coordinate] + shift));
  return (at(1e-5) - at(-1e-5)) / 2e-5;
}

test("the gradient matches finite differences", () => {
  for (const position of positions) {
    const gradient = new Float64Array(5);
    hierarchy.logDensity(position, gradient);
    gradient.forEach((slope, coordinate) => {
      const read = (moved) => hierarchy.logDensity(moved, new Float64Array(5));
      expect(slope).toBeCloseTo(derivative(read, position, coordinate), 4);
    });
  }
});

test("the density is the centred model's times the Jacobian, so the change of variables is exact", () => {
  const located = (position) => {
    hierarchy.locate(position);
    return [hierarchy.sd, hierarchy.mean, ...hierarchy.linked];
  };
  const differences = positions.map((position) => {
    const [sd, mean, ...linked] = located(position);
    let expected = poisson.total(linked, []) - 0.5 * ((mean - 0.5) / 1.5) ** 2 - 0.5 * (sd / 0.8) ** 2;
    for (const each of linked) expected -= 0.5 * ((each - mean) / sd) ** 2 + Math.log(sd);
    // The map is triangular.
    for (let i = 0; i < 5; i++) expected += Math.log(derivative((moved) => located(moved)[i], position, i));
    return hierarchy.logDensity(position, new Float64Array(5)) - expected;
  });
  for (const difference of differences) expect(difference).toBeCloseTo(differences[0], 5);
});

test("a normal likelihood is approximated exactly", () => {
  const normal = { total: (linked, gradient) => ((gradient[0] = -400 * (linked[0] - 6)), 0) };
  const { information, linear } = approximate(normal, 1, prior);
  expect(information[0]).toBeCloseTo(400, 5);
  expect(linear[0]).toBeCloseTo(2400, 4);
});
