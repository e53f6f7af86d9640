import { describe, expect, it } from "vitest";
import { Random } from "../../src/math/random.ts";

const take = (count, next) => Float64Array.from({ length: count }, next);
const meanOf = (values, f) => values.reduce((sum, x, i) => sum + f(x, i), 0) / values.length;

function expectShare(values, predicate, probability) {
  const error = Math.sqrt((probability * (1 - probability)) / values.length);
  expect(Math.abs(meanOf(values, predicate) - probability)).toBeLessThan(4 * error);
}

describe("Random", () => {
  it("repeats a sequence only for the same seed and streams", () => {
    const keys = [[0], [1], [2 ** 32], [2 ** 52], [2 ** 53 - 1], [0, 0], [0, 1], [1, 0], [0, 0, 0]];
    const firsts = () => keys.map(([seed, ...stream]) => new Random(seed, ...stream).uniform());
    expect(firsts()).toEqual(firsts());
    expect(new Set(firsts()).size).toBe(keys.length);
  });

  it("starts neighbouring streams independently", () => {
    const firsts = take(40_000, (_, stream) => new Random(1, stream).normal());
    expect(Math.abs(meanOf(firsts, (x) => x))).toBeLessThan(4 / 200);
    expect(Math.abs(meanOf(firsts, (x, i) => x * firsts.at(i - 1)))).toBeLessThan(4 / 200);
  });

  it("draws uniforms evenly inside (0, 1)", () => {
    const random = new Random(2);
    const values = take(200_000, () => random.uniform());
    expect(values.every((u) => u > 0 && u < 1)).toBe(true);
    for (const p of [0.001, 0.25, 0.5, 0.9, 0.999]) expectShare(values, (u) => u < p, p);
  });

  it("draws normals with the right moments and tails", () => {
    const random = new Random(3);
    const values = take(2_000_000, () => random.normal());
    const error = 4 / Math.sqrt(values.length);
    expect(Math.abs(meanOf(values, (x) => x))).toBeLessThan(error);
    expect(Math.abs(meanOf(values, (x) => x * x) - 1)).toBeLessThan(error * Math.sqrt(2));
    expect(Math.abs(meanOf(values, (x) => (x * x) ** 2) - 3)).toBeLessThan(error * Math.sqrt(96));
    const tails = [
      [0.1, 0.460172],
      [1, 0.158655],
      [2, 0.0227501],
      [3, 0.0013499],
      [4, 3.16712e-5],
    ];
    for (const [cut, probability] of tails) {
      expectShare(values, (x) => x > cut, probability);
      expectShare(values, (x) => x < -cut, probability);
    }
  });

  it("draws integers without bias, even for a large bound", () => {
    const random = new Random(4);
    const small = take(30_000, () => random.integer(3));
    for (const value of [0, 1, 2]) expectShare(small, (x) => x === value, 1 / 3);
    const large = take(30_000, () => random.integer(3 * 2 ** 30));
    expectShare(large, (x) => x < 2 ** 30, 1 / 3);
  });

  it.each([-1, 0.5, NaN, 2 ** 53])("refuses %s as a seed, stream or bound", (bad) => {
    expect(() => new Random(bad)).toThrow(RangeError);
    expect(() => new Random(1, bad)).toThrow(RangeError);
    expect(() => new Random(1).integer(bad)).toThrow(RangeError);
  });
});
