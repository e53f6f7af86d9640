import * as tf from "@tensorflow/tfjs";
import { beforeAll, expect, test } from "vitest";
import { loadBackend } from "../../src/engines/backend.ts";
import { computeGaps } from "../../src/engines/gaps.ts";
import { TensorflowEngine } from "../../src/engines/tensorflow.ts";
import { datasetOf, plan } from "../support/fit.ts";
import { plainLogProbabilities, raggedLog, sum } from "../support/plain-model.ts";

const rows = raggedLog(1);
const tasks = {
  stationary: { arms: 4 },
  restless: { arms: 5, priorMean: 45, priorSd: 20, noiseSd: 4, driftSd: 2.8, decay: 0.9, decayCentre: 55 },
};
const models = {
  beta: { fixed: { rho: 0.7 }, places: [-8, -1, 0.5, 3, 9], values: (x) => ({ beta: Math.exp(x), rho: 0.7 }) },
  rho: { fixed: { beta: 2.5 }, places: [-60, -1, 0.5, 3, 200], values: (x) => ({ beta: 2.5, rho: x }) },
};

/** A thread has one backend, so each backend's test file calls this. */
export function testTensorflowEngine(backend) {
  beforeAll(async () => expect((await loadBackend(backend)).name).toBe(backend));

  const cases = Object.keys(models).flatMap((model) => Object.keys(tasks).map((task) => [model, task]));
  test.each(cases)("%s on a %s task matches a plain loop and its finite differences", async (model, taskName) => {
    const { fixed, places, values } = models[model];
    // Trial 1 is not selected, but must still teach.
    const { data, participants } = plan(await datasetOf(rows), {
      model,
      fixed,
      task: tasks[taskName],
      where: { trial: { min: 2 } },
    });
    const tensors = tf.memory().numTensors;
    const engine = new TensorflowEngine(
      data,
      computeGaps(data, () => {}),
    );
    const truth = (participant, place) => {
      const own = rows.filter((row) => row.participant === participants[participant]);
      const all = plainLogProbabilities(own, data.task, values(place));
      return all.filter((each, index) => each !== null && own[index].trial >= 2);
    };
    const points = {
      participants: places.flatMap(() => [2, 0, 1]),
      linked: places.flatMap((place) => [place, place, place]),
    };
    const expectClose = (actual, expected) =>
      expect(Math.abs(actual - expected)).toBeLessThan(2e-5 * (1 + Math.abs(expected)));

    const { logLikelihood, gradient } = engine.evaluate(points);
    points.participants.forEach((participant, point) => {
      const at = (shift) => sum(truth(participant, points.linked[point] + shift));
      expectClose(logLikelihood[point], at(0));
      expectClose(gradient[point], (at(1e-5) - at(-1e-5)) / 2e-5);
    });
    const pointwise = engine.pointwise({ participants: [2, 0], linked: [0.5, -1] });
    const expected = [...truth(2, 0.5), ...truth(0, -1)];
    expect(pointwise).toHaveLength(expected.length);
    expected.forEach((each, trial) => expectClose(pointwise[trial], each));
    expect(tf.memory().numTensors).toBe(tensors);
  });
}
