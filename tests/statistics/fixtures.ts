import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { fixturePath } from "../support/reference.ts";

export const fromR = (name) => JSON.parse(readFileSync(fixturePath(`statistics/${name}.json`), "utf8"));

export function expectFigures(actual, expected, tolerance = 1e-8) {
  expect(actual).toHaveLength(expected.length);
  expected.forEach((each, at) =>
    expect(Math.abs(actual[at] - each)).toBeLessThanOrEqual(tolerance * Math.abs(each) + (each === 0 ? 1e-14 : 0)),
  );
}
