import { text } from "node:stream/consumers";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { runFit } from "../../src/analysis/fit.ts";
import { trialValues } from "../../src/analysis/trial-values.ts";
import { csvChunks } from "../../src/report/csv.ts";
import { datasetOf, plan, runHere } from "../support/fit.ts";
import { plainTrials, raggedLog } from "../support/plain-model.ts";

const rows = raggedLog(4).map((row) => ({ ...row, participant: `=${row.participant}` }));
const dataset = await datasetOf(rows.toReversed());

test.each([
  { model: { learner: "delta", free: [] }, fixed: { beta: 2, alpha: 0.4, lapse: 0.1 } },
  { model: { learner: "kalman", free: ["driftSd", "phi"] }, fixed: { beta: 0.5 }, method: { name: "advi" } },
])("each input row gets the plain loop's values for $model.learner", async (options) => {
  const planned = plan(dataset, { ...options, where: { block: { max: 2 }, trial: { max: 5 } } });
  const result = await runFit(planned, { run: runHere });
  const frame = await trialValues({ dataset, request: planned.request, ...result }, { checkpoint() {} });
  const csv = (await text(csvChunks(frame))).trim();
  const table = Papa.parse<Record<string, number>>(csv, { header: true, dynamicTyping: true }).data.toReversed();

  const expected = ["=p0", "=p1", "=p2"].flatMap((id) => {
    const means = result.summary.participants
      .filter((row) => row.participant === id)
      .map((row) => [row.parameter, row.mean]);
    const own = rows.filter((row) => row.participant === id);
    return plainTrials(
      own,
      planned.request.task,
      { ...options.fixed, ...Object.fromEntries(means) },
      options.model.learner,
    );
  });
  expect(table).toHaveLength(rows.length);
  rows.forEach(({ participant, block, trial, choice, reward, forced }, at) => {
    const { value, uncertainty, logProbability } = expected[at];
    const near = (figure, digits) => (block > 2 || choice === null ? null : expect.closeTo(figure, digits));
    const scored = block <= 2 && trial <= 5 && choice !== null && !forced;
    expect(table[at]).toMatchObject({
      participant: `'${participant}`,
      block,
      trial,
      choice,
      line: rows.length - at,
      scored: Number(scored),
      value: near(value, 5),
      uncertainty: near(uncertainty, 5),
      predictionError: near((reward - 50) / 10 - value, 5),
      choiceProbability: forced ? null : near(Math.exp(logProbability), 10),
      elpd: scored ? expect.any(Number) : null,
    });
  });
  expect(table.reduce((sum, row) => sum + row.elpd, 0)).toBeCloseTo(result.loo.trial.elpd, 8);
});
