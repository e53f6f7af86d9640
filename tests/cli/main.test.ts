import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";

const SMALL = resolve("tests/fixtures/small.csv");
const folder = mkdtempSync(join(tmpdir(), "betarho-cli-"));
const write = (name: string, text: string) => writeFileSync(join(folder, name), text);
const betarho = (...args: string[]) =>
  spawnSync(process.execPath, [resolve("dist/src/cli/main.js"), ...args], {
    cwd: folder,
    encoding: "utf8",
    timeout: 120_000,
  });

function fitAsJson(...args: string[]) {
  const { status, stdout, stderr } = betarho("fit", SMALL, ...args, "--json");
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

const reference = (name: string) => JSON.parse(readFileSync(`tests/fixtures/reference/${name}.json`, "utf8"));
let beta: ReturnType<typeof fitAsJson>;

beforeAll(() => {
  beta = fitAsJson("--model", "beta", "--where", "phase=1", "--seed", "1");
  write("beta.json", JSON.stringify(beta));
  write("later.json", JSON.stringify({ ...beta, formatVersion: 2 }));
  write("request.json", JSON.stringify(beta.request));
  write("bad.csv", "participant,choice,reward\na,1,\x9b2J\n");
});
afterAll(() => rmSync(folder, { recursive: true }));

test("--json gives the reference's LOO, and a request that repeats the fit", () => {
  expect(beta).toMatchObject({
    formatVersion: 1,
    dataset: { participants: 12 },
    request: { where: { phase: 1 }, seed: 1 },
  });
  expect(Math.abs(beta.loo.trial.elpd - reference("small-beta").loo.trial.elpd)).toBeLessThan(2);
  expect(fitAsJson("--request", "request.json", "--threads", "1")).toEqual(beta);
});

test("the second stage takes each participant's beta from the first one's output", () => {
  const stage = ["--model", "rho", "--where", "phase=2", "--seed", "2", "--draws", "100"];
  const fromFile = fitAsJson(...stage, "--fixed", "beta=beta.json");
  const values = beta.summary.participants
    .filter((row) => row.parameter === "beta")
    .map((row) => `--fixed=beta.${row.participant}=${row.mean}`);
  expect(fromFile.request.fixed).toEqual({ beta: { fromFit: "beta.json" } });
  expect(fromFile.summary.population).toEqual(fitAsJson(...stage, ...values).summary.population);
});

test("the table has every section, and no control character", () => {
  const rows = ["007", "\x1b[2Jx"].flatMap((id) => [1, 2, 2, 1, 2].map((arm) => `${id},${arm},${40 + 10 * arm}\n`));
  write("odd.csv", `participant,choice,reward\n${rows.join("")}007,,9\n`);
  const { status, stdout, stderr } = betarho("fit", "odd.csv", "--model", "beta", "--draws", "100", "--seed", "1");
  expect([status, stderr]).toEqual([0, expect.not.stringContaining("%")]);
  for (const heading of ["Participants", "Population", "Units", "Leave-one-out", "Warnings", "Verdict", "Engine"]) {
    expect(stdout).toContain(`\n\n${heading}`);
  }
  expect(stdout).toMatch(/\n {2}007 +beta +\d+\.\d{3} /);
  expect(stdout).toContain("\\u001b[2Jx");
  expect(stdout).toContain("Rewards on missed trials were ignored");
  expect(stdout.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
});

test.each([
  [["absent.csv", "--model", "beta"], "Cannot read absent.csv: no such file"],
  [["bad.csv", "--model", "beta"], 'bad.csv, line 2, column "reward": cannot read "\\u009b2J"'],
  [[SMALL], "No model was given"],
  [[SMALL, "--model", "beta", "--where", "phase=3"], 'No row has 3 in the column "phase"'],
  [[SMALL, "--model", "beta", "--task", "priormean=0"], '"priormean"'],
  [[SMALL, "--model", "beta", "--draws", "many"], "Give a number"],
  [[SMALL, "--model", "rho", "--fixed", "beta=request.json"], "request.json is not the result of a fit"],
  [[SMALL, "--model", "rho", "--fixed", "beta=later.json"], "a later release"],
])("fit %j fails with one line", (args, message) => {
  const { status, stdout, stderr } = betarho("fit", ...args);
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(stderr).toContain(message);
});
