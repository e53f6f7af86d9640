import { readFileSync } from "node:fs";

/** Cases written by tests/fixtures/diagnostics/generate.R. */
export function readCases<Case>(name: string): Case[] {
  return JSON.parse(readFileSync(new URL(`../fixtures/diagnostics/${name}.json`, import.meta.url), "utf8"));
}

export function fromThousandths(thousandths: number[]): Float64Array {
  return Float64Array.from(thousandths, (value) => value / 1000);
}
