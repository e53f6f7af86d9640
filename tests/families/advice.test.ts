import fc from "fast-check";
import { expect, test } from "vitest";
import { adviceRequestSchema, nextAdvice } from "../../src/families/bandit/advice.ts";
import { advise, idealMind } from "../../src/families/bandit/simulate/mind.ts";
import { simulatedTask } from "../../src/families/bandit/simulate/request.ts";

const within = (min, max) => fc.double({ min, max, noNaN: true });
const [points, spread] = [fc.integer({ min: -100, max: 100 }), within(0.1, 30)];
const tasks = fc.record(
  { priorMean: points, priorSd: spread, noiseSd: spread, driftSd: spread, decay: within(0, 1), decayCentre: points },
  { requiredKeys: [] },
);
const trials = fc.record({ choice: fc.option(fc.integer({ min: 1, max: 4 })), reward: fc.option(points) });

test("live advice is that of the compiled learner, with drift, decay and misses", async () => {
  const agrees = fc.asyncProperty(tasks, fc.array(trials, { size: "medium" }), async (given, history) => {
    const request = adviceRequestSchema.parse({ adviser: { phi: 1.4 }, task: { ...given, arms: 4 }, history });
    const task = simulatedTask(request.task);
    const mind = idealMind(task);
    mind.begin();
    for (const { choice, reward } of history) mind.learn((choice ?? 0) - 1, reward ?? NaN);
    const [means, sds] = mind.look();
    expect(await nextAdvice(request)).toEqual({
      advice: advise([means, sds], request.adviser) + 1,
      arms: Array.from(means, (mean, arm) => ({
        mean: expect.closeTo(task.priorMean + task.priorSd * mean, 9),
        sd: expect.closeTo(task.priorSd * sds[arm], 9),
      })),
    });
  });
  await fc.assert(agrees, { seed: 18, numRuns: 60 });
});
