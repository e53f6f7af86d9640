import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";

export const fixturePath = (name) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));
export const sharedPath = (relative) => fileURLToPath(new URL(`../../../shared/${relative}`, import.meta.url));
export const hasShared = existsSync(sharedPath("reference"));

/** A posterior computed with no code in common with this project, by fixtures/reference/posteriors.py. */
export function readReference(name) {
  const bundled = fixturePath(`reference/${name}.json`);
  return JSON.parse(readFileSync(existsSync(bundled) ? bundled : sharedPath(`reference/${name}.json`), "utf8"));
}

export function referenceMeans(reference, parameter) {
  return Object.fromEntries(Object.entries(reference.participants).map(([id, row]) => [id, row[parameter].mean]));
}

function expectMoments(row, expected, label) {
  expect(row, label).toBeDefined();
  // A sampled reference has Monte Carlo error of its own.
  const allowed = 0.15 * expected.sd + 2 * (expected.mcse ?? 0);
  expect(Math.abs(row.mean - expected.mean), `${label}: mean`).toBeLessThan(allowed);
  expect(Math.abs(row.sd / expected.sd - 1), `${label}: SD`).toBeLessThan(0.15);
}

/** Every mean within 0.15 reference SDs, every SD within 15%, and elpd within 2. */
export function expectAgreement(summary, loo, reference) {
  for (const [parameter, statistics] of Object.entries(reference.population)) {
    for (const [statistic, expected] of Object.entries(statistics)) {
      const row = summary.population.find((each) => each.parameter === parameter && each.statistic === statistic);
      expectMoments(row, expected, `population ${statistic} of ${parameter}`);
    }
  }
  expect(new Set(summary.participants.map((row) => row.participant))).toEqual(
    new Set(Object.keys(reference.participants)),
  );
  for (const [participant, rows] of Object.entries(reference.participants)) {
    for (const [parameter, expected] of Object.entries(rows)) {
      const row = summary.participants.find((each) => each.participant === participant && each.parameter === parameter);
      expectMoments(row, expected, `${parameter} of ${participant}`);
    }
  }
  for (const [unit, expected] of Object.entries(reference.loo)) {
    expect(Math.abs(loo[unit].elpd - expected.elpd), `elpd by ${unit}`).toBeLessThan(2);
    if (expected.se === null) expect(loo[unit].se).toBeNull();
    else expect(Math.abs(loo[unit].se / expected.se - 1), `SE by ${unit}`).toBeLessThan(0.02);
  }
}
