import { afterAll, expect, test } from "vitest";
import { uniformityPValue } from "../../src/diagnostics/uniformity.ts";
import { calibrate } from "../../src/workflow/calibrate/calibrate.ts";
import { calibrationOptionsSchema, planCalibration } from "../../src/workflow/calibrate/plan.ts";
import { createPool } from "../../workers/pool.ts";

const pool = createPool({ threads: 2 });
afterAll(pool.close);

const quick = {
  replications: 60,
  participants: 4,
  blocks: 1,
  trials: 20,
  method: { chains: 1, warmup: 150, draws: 400 },
};
const planFor = (model) => planCalibration({ ...calibrationOptionsSchema.parse({ ...quick, model }), seed: 1 });

test.each(["beta", "rho", { learner: "delta", free: ["alphaPositive", "alphaNegative", "beta"] }])(
  "ranks are uniform for %j",
  async (model) => {
    const { quantities } = await calibrate(await planFor(model), pool);
    expect(quantities.filter((each) => !each.uniform)).toEqual([]);
  },
);

test("truths drawn from another prior are found out", async () => {
  const plan = await planFor("beta");
  const { beta } = plan.truePriors;
  const truePriors = { beta: { ...beta, sd: { ...beta.sd, scale: 0.1 } } };
  expect((await calibrate({ ...plan, truePriors }, pool)).uniform).toBe(false);
});

test("the test of uniformity has its stated level, by enumeration", () => {
  const outcomes = Array.from({ length: 3 ** 6 }, (_, index) => Array.from(index.toString(3).padStart(6, "0"), Number));
  const pValues = outcomes.map((ranks) => uniformityPValue(ranks, 3));
  for (const level of new Set(pValues)) {
    expect(pValues.filter((each) => each <= level + 1e-9).length / outcomes.length).toBeCloseTo(level, 6);
  }
});

test("a calibration that could not finish is refused", async () => {
  const model = { learner: "kalman", free: ["beta", "phi"] };
  const method = { chains: 32, warmup: 100_000 };
  const options = calibrationOptionsSchema.parse({ model, method, replications: 10_000, trials: 500 });
  await expect(planCalibration({ ...options, seed: 1 })).rejects.toThrow("10,000 fits would take 3.2e+14 steps");
});
