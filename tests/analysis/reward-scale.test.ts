import { expect, test } from "vitest";
import { check, codes, datasetOf } from "../support/fit.ts";
import { raggedLog } from "../support/plain-model.ts";

const rows = raggedLog(1, { participants: 12 }).filter((row) => row.choice !== null);
const withRewards = (change) =>
  datasetOf(
    rows.map(({ participant, block, choice, reward }) => ({ participant, block, choice, reward: change(reward) })),
  );
const warningsOf = (dataset, task) => codes(check(dataset, { model: "beta", task }).warnings);

test.each([
  ["0 or 1", (reward) => Number(reward > 52)],
  ["-1 or 1", (reward) => (reward > 52 ? 1 : -1)],
  ["0 or 100", (reward) => (reward > 52 ? 100 : 0)],
  ["centred on 0", (reward) => reward - 52],
  ["in hundredths", (reward) => reward / 100],
  ["in thousands", (reward) => reward * 100],
  ["all close to 50", (reward) => 50 + (reward - 52) / 10],
  ["all the same", () => 1],
])("rewards that are %s are refused under the defaults, with settings that pass", async (_, change) => {
  const dataset = await withRewards(change);
  expect(() => warningsOf(dataset, { arms: 4 })).toThrow(/default task settings/);
  const [{ code, message }] = check(dataset, { model: "beta", task: { priorMean: 50 } }).warnings;
  expect(code).toBe("reward_scale");
  const suggested = JSON.parse(/\{.*\}/.exec(message)[0]);
  // Constant rewards suit no learner, but explicit settings are never refused.
  expect(warningsOf(dataset, suggested)).toEqual(change(0) === change(99) ? ["reward_scale"] : []);
});

test("the suggestion recovers the simulated task", async () => {
  const [{ message }] = check(await withRewards((reward) => reward * 10), {
    model: "beta",
    task: { priorSd: 1 },
  }).warnings;
  const { priorMean, noiseSd } = JSON.parse(/\{.*\}/.exec(message)[0]);
  expect(Math.abs(priorMean - 525)).toBeLessThan(30);
  expect(Math.abs(noiseSd - 100)).toBeLessThan(12);
});

test("ordinary rewards pass, and blocks that are not selected do not count", async () => {
  expect(warningsOf(await withRewards((reward) => reward), {})).toEqual([]);
  const mixed = await datasetOf(
    rows.map(({ participant, block, choice, reward }) => ({
      participant,
      block,
      choice,
      reward: block === 1 ? reward : 9000,
    })),
  );
  expect(check(mixed, { model: "beta", where: { block: 1 } }).warnings).toEqual([]);
});
