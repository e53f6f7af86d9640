import { expect, test } from "vitest";
import { explainIssues } from "../../src/explain-issues.ts";
import { fitOptionsSchema } from "../../src/families/bandit/options.ts";
import { readOptionsSchema } from "../../src/reading/read-options.ts";

test.each([
  [{ model: "betta" }, '`model` must be "beta", "rho" or an object.'],
  [{ model: undefined }, '`model` is missing: give "beta", "rho" or an object.'],
  [{ model: { learner: "kalman" } }, "`model.free` is missing: give a list."],
  [{ model: { learner: "kalman", free: ["bet"] } }, '`model.free[0]` must be "beta"'],
  [{ prior: "paper" }, 'The input has the unknown field "prior": check the spelling, or remove it.'],
  [{ priors: { beta: { mean: { locaton: 1 } } } }, '`priors.beta.mean` has the unknown field "locaton"'],
  [{ priors: { beta: { sd: { scale: -1 } } } }, "`priors.beta.sd.scale` must be at least 0.0001."],
  [{ priors: { beta: { sd: { scale: "1" } } } }, "`priors.beta.sd.scale` must be a number."],
  [{ priors: { bet: {} } }, '`priors` has the unknown field "bet"'],
  [{ fixed: { beta: "2" } }, "`fixed.beta` must be a number or an object."],
  [{ fixed: { beta: { p1: 1, p2: "2" } } }, "`fixed.beta.p2` must be a number."],
  [{ fixed: { beta: { fromfit: "fit_1" } } }, "`fixed.beta.fromFit` is missing: give text."],
  [{ where: { trial: { min: "3" } } }, "`where.trial.min` must be a number."],
  [{ where: { trial: { not: [null] } } }, "`where.trial.not[0]` must be text, a number or true or false."],
  [{ where: { trial: { not: null } } }, "`where.trial.not` must be"],
  [{ where: { trial: { minimum: 1 } } }, '`where.trial` has the unknown field "minimum"'],
  [{ where: { trial: { min: 1, maximum: 3 } } }, '`where.trial` has the unknown field "maximum"'],
  [{ where: { trial: [] } }, "`where.trial` must have at least 1 item."],
  [{ method: { chains: 2.5 } }, "`method.chains` must be a whole number."],
])("%j", (change, sentence) => {
  expect(explainIssues(fitOptionsSchema.safeParse({ model: "beta", ...change }).error!)).toMatch(sentence);
});

test.each([
  [{ perArm: [null] }, "`columns.reward.perArm[0]` must be text."],
  [{ add: [null] }, "`columns.reward.add[0]` must be text."],
  [{}, "Give `add`, `subtract` or `perArm`."],
  [{ ad: "gain" }, "Give `add`, `subtract` or `perArm`."],
])("the reward %j", (reward, sentence) => {
  expect(explainIssues(readOptionsSchema.safeParse({ columns: { reward } }).error!)).toMatch(sentence);
});
