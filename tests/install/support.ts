import { execFile } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import { condaPrefix, isOnPath } from "../../scripts/setup/programs.js";

export const root = join(import.meta.dirname, "../..");

/** Only conda-forge has the exact versions that these tests need. CI always runs them. */
export const hasConda = Boolean(process.env.CI) || isOnPath("micromamba");

export function condaProgram(name, version, program = name) {
  const prefix = condaPrefix(`${name}-${version}`, [`${name}=${version}`]);
  if (!prefix) throw new Error(`micromamba could not install ${name} ${version}.`);
  return join(prefix, "bin", program);
}

export function attempt(program, words, options = {}) {
  return new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) =>
    execFile(program, words, { maxBuffer: Infinity, ...options }, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    ),
  );
}

/** Gives the output of a program that must succeed. */
export async function succeed(program, words, options = {}) {
  const { status, stdout, stderr } = await attempt(program, words, options);
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}
