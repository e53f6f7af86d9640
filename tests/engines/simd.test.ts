import { describe, expect, test } from "vitest";
import { SimdEngine } from "../../src/engines/simd/simd-engine.ts";
import { datasetOf, plan } from "../support/fit.ts";
import { raggedLog, sum } from "../support/plain-model.ts";
import { testEngine } from "./engine-suite.ts";

describe("float32", () => testEngine((data) => new SimdEngine(data), 2e-6));
describe("float64", () => testEngine((data) => new SimdEngine(data, "float64"), 1e-12));

const model = { learner: "delta", free: ["beta", "alpha"] };
const { data } = plan(await datasetOf(raggedLog(2, { participants: 7, longest: 3000 })), { model });
const everyone = { participants: [0, 1, 2, 3, 4, 5, 6], linked: new Float64Array(14).fill(0.3) };

test("the total is the sum over participants, also after other calls have moved the kernel's memory", () => {
  const engine = new SimdEngine(data);
  const gradient = new Float64Array(14);
  const total = engine.total(everyone.linked, gradient);
  engine.pointwise({ participants: new Uint32Array(200), linked: new Float64Array(400) });
  const each = engine.evaluate(everyone);
  expect([sum(each.logLikelihood), each.gradient]).toEqual([total, gradient]);
  expect(engine.total(everyone.linked, gradient)).toBe(total);
});

test("float32 keeps its digits over blocks of thousands of trials", () => {
  const [rough, exact] = (["float32", "float64"] as const).map((each) => new SimdEngine(data, each).evaluate(everyone));
  rough.logLikelihood.forEach((each, at) => expect(Math.abs(each - exact.logLikelihood[at])).toBeLessThan(1e-3));
});

test("a place past float32's range gives no number, never a wrong one", () => {
  const { logLikelihood } = new SimdEngine(data).evaluate({ participants: [0, 1], linked: [200, 0, NaN, 0] });
  expect([...logLikelihood].filter(Number.isFinite)).toEqual([]);
});
