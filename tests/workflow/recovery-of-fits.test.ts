// Recovery on a fit's own design.
import { expect, test } from "vitest";
import { planRequest } from "../../src/families/index.ts";
import { requestSchema } from "../../src/families/request.ts";
import { Random } from "../../src/math/random.ts";
import { recoveryReport } from "../../src/report/recovery.ts";
import {
  fitsRecoveryTasks,
  planFitsRecovery,
  requireReplicable,
  runFitsRecovery,
} from "../../src/workflow/recovery/of-fits.ts";
import { summariseRecovery } from "../../src/workflow/recovery/tables.ts";
import { designOf } from "../support/catalogue.ts";
import { datasetOf, fitHere, plan } from "../support/fit.ts";
import { simulatedRows } from "../support/simulated.ts";
import { fitWritten } from "../support/written.ts";

const control = { checkpoint() {} };
const method = { chains: 2, warmup: 150, draws: 300 };

async function recover(named, replications) {
  const fits = Object.entries<object>(named).map(([name, fit]) => ({ name, ...fit })) as never;
  const request = { replications, seed: 1 };
  const parts = await planFitsRecovery({ dataset: fits[0]["dataset"], fits, request }, control);
  const run = async (name, input) => fitsRecoveryTasks[name](input, control);
  return { request, ...(await runFitsRecovery(parts, { run })) };
}

const LINE = "given x; data y; parameter level; parameter slope\ny ~ normal(level + slope * x, 1)";

function lineRows() {
  const random = new Random(2);
  const people = Array.from({ length: 24 }, (_, at) => [2 * (at % 2) + random.normal(), 1 + random.normal()]);
  return designOf(24, 30, (trial, at) => {
    const x = 0.5 + (trial % 2);
    return { group: "ab"[at % 2], x, y: people[at][0] + people[at][1] * x + random.normal() };
  });
}

test(
  "errors correlate as the design makes them, and intervals cover, with the fit's predictors and selection",
  { tags: ["slow"] },
  async () => {
    const options = { method, predictors: { level: "~ group" }, where: { participant: { not: ["p0"] } } };
    const found = await recover({ line: await fitWritten(LINE, lineRows(), options) }, 12);
    const { parameters, errorCorrelations, estimates } = found.tables;
    expect(parameters.map(({ parameter, level, term, n }) => [parameter, level, term, n])).toEqual([
      ["level", "mean", undefined, 12],
      ["level", "sd", undefined, 12],
      ["level", "effect", "group[b]", 12],
      ["slope", "mean", undefined, 12],
      ["slope", "sd", undefined, 12],
      ["level", "participant", undefined, 12 * 23],
      ["slope", "participant", undefined, 12 * 23],
    ]);
    for (const { coverage } of parameters.slice(-2)) expect(Math.abs(coverage - 0.95)).toBeLessThan(0.04);
    // A participant's posterior has the precision X'X + I: 31, 30 and 38.5.
    expect(errorCorrelations).toMatchObject([{ first: "level", second: "slope" }]);
    expect(Math.abs(errorCorrelations[0].correlation + 30 / Math.sqrt(31 * 38.5))).toBeLessThan(0.05);
    expect(new Set(estimates.filter(({ level }) => level === "effect").map(({ truth }) => truth)).size).toBe(12);
    expect(recoveryReport({ ...found, name: "recovery", version: "1" })).toMatch(/trials were simulated 12 times/);
    expect(parameters.map(({ correlation }) => Number.isNaN(correlation))).toEqual(
      parameters.map(({ level }) => level !== "participant"),
    );
  },
);

test("two models that differ are told apart", { tags: ["slow"] }, async () => {
  const square = LINE.replace("slope * x", "slope * (trial % 3)");
  const rows = lineRows().map((row, at) => ({ ...row, y: row.y + (((at % 30) + 1) % 3) }));
  const [line, other] = [await fitWritten(LINE, rows, { method }), await fitWritten(square, rows, { method })];
  const found = await recover({ line, other }, 2);
  for (const name of ["confusion", "inversion"])
    expect(found.tables[name].map(({ share }) => share)).toEqual([1, 0, 0, 1]);
  expect(recoveryReport({ ...found, name: "recovery", version: "1" })).toMatch(/Confusion matrix.*Inversion matrix/s);
});

test("the inversion is the confusion's columns, each scaled to 1", () => {
  const study = (simulated, winner) => ({
    estimates: [],
    fits: ["a", "b", "c"].map((fitted) => ({ simulated, fitted, elpd: Number(fitted === winner), converged: true })),
  });
  const { tables } = summariseRecovery(["aa", "aa", "ba", "bb", "ca", "cb"].map(([own, winner]) => study(own, winner)));
  expect(tables.confusion.map(({ share }) => share)).toEqual([1, 0, 0, 0.5, 0.5, 0, 0.5, 0.5, 0]);
  expect(tables.inversion.map(({ share }) => share)).toEqual([0.5, 0.25, 0.25, 0, 0.5, 0.5, null, null, null]);
});

test("a built-in model is recovered on its own blocks", { tags: ["slow"] }, async () => {
  const agent = { learner: "kalman", values: { beta: { mean: 0.7, sd: 0.7 } } };
  const dataset = await datasetOf(await simulatedRows({ participants: 20, blocks: 2, trials: 40, agent }));
  const options = { model: "beta", method };
  const fit = { dataset, request: plan(dataset, options).request, ...(await fitHere(dataset, options)) };
  const row = (await recover({ fit }, 4)).tables.parameters.at(-1);
  expect(row).toMatchObject({ level: "participant", n: 80 });
  expect(row.correlation).toBeGreaterThan(0.8);
  expect(row.coverage).toBeGreaterThan(0.87);
});

test.each([
  ["given x; data y; data z\ny ~ normal(0, 1)\nsimulate z = y", /"second" needs "z", which "first" does not simulate/],
  ["data y; data z; state last = 0\ny ~ normal(last, 1)\nlast = z", /`z`/],
  ["data z\nz ~ normal(0, 1)", /scored different trials/],
])("%j cannot be recovered beside another", async (source, message) => {
  const rows = designOf(2, 3, (trial) => ({ x: 1, y: trial, z: -trial }));
  const fits = { first: await fitWritten("data y\ny ~ normal(0, 2)", rows), second: await fitWritten(source, rows) };
  await expect(recover(fits, 1)).rejects.toThrow(message);
});

test.each([
  [1, "task_from_text", /^own: "gain" came from the task in the model's text.*\(stake\)/],
  [10, "task_mismatch", /"gain" has a mean of 0 and an SD of 10 in the log, but .* an SD of (1|0.9\d) in simulation/],
])("a log with stakes of %d, under a text that simulates stakes of 1, gets %s", async (stake, code, message) => {
  const source =
    "data y; data gain; setting stake = 1; parameter aim; state last = 0\ny ~ normal(aim + last / 100, 1)\n" +
    "simulate gain = stake * (2 * bernoulli_rng(0.5) - 1)\nlast = gain";
  const rows = designOf(4, 50, (trial) => ({ y: Math.sin(trial), gain: trial % 2 ? stake : -stake }));
  const { warnings } = await recover({ own: await fitWritten(source, rows, { method }) }, 1);
  expect(warnings.filter((each) => each.code.startsWith("task_"))).toEqual([
    { code, message: expect.stringMatching(message) },
  ]);
});

test("a recovery that could not finish is refused, by the trials that its fit selects", async () => {
  const rows = designOf(2, 30_000, (trial) => ({ x: trial % 3, y: trial % 2 }));
  const dataset = await datasetOf(rows, { kind: "trials" });
  const recovery = {
    replications: 1000,
    method: { name: "nuts", chains: 32, warmup: 100_000, draws: 10_000 },
  } as const;
  const check = (where) => {
    const request = { ...requestSchema.parse({ model: { source: LINE }, where }), seed: 1 };
    const models = [{ name: "line", request: planRequest({ dataset, request, earlier: {} }).request }];
    return requireReplicable({ dataset, models, recovery }, control);
  };
  await expect(check({})).rejects.toThrow("These 1,000 fits would take 2.1e+14 steps");
  await expect(check({ participant: "p0" })).resolves.toBeUndefined();
});

test("participants who never responded do not count towards the limit on estimates", async () => {
  const check = async (responders) => {
    const rows = designOf(600, 2, (trial, at) => ({ x: trial, y: at < responders ? trial : null }));
    const dataset = await datasetOf(rows, { kind: "trials" });
    const request = { ...requestSchema.parse({ model: { source: LINE } }), seed: 1 };
    const models = [{ name: "line", request: planRequest({ dataset, request, earlier: {} }).request }];
    return requireReplicable({ dataset, models, recovery: { replications: 500 } }, control);
  };
  await expect(check(450)).resolves.toBeUndefined();
  await expect(check(501)).rejects.toThrow("500000 estimates");
});
