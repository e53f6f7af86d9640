import * as tf from "@tensorflow/tfjs";
import { logChoiceProbability, type Gaps } from "../../models/choice-rule.ts";
import type { ParameterValues } from "../../models/learners/learner.ts";
import { linkOf, type ParameterName } from "../../models/parameters.ts";
import { scoredCount, type Engine, type ModelData, type Points } from "./engine.ts";

/** Trials x arms in one call: enough to hide tfjs's cost per operation, few enough to stay in cache. */
const BATCH_CELLS = 200_000;

/** Points `from` up to `to`, which have `trials` scored trials between them. */
interface Batch {
  from: number;
  to: number;
  trials: number;
}

/**
 * The model's own tfjs code, differentiated automatically. tfjs has float32 only, so every trial gets its own copy
 * of the parameters, and sums over trials are taken here in float64.
 */
export class TensorflowEngine implements Engine {
  readonly #data: ModelData;
  readonly #gaps: Gaps<Float32Array>;

  /** The thread's backend must be loaded. */
  constructor(data: ModelData, gaps: Gaps<Float32Array>) {
    this.#data = data;
    this.#gaps = gaps;
  }

  evaluate(points: Points): { logLikelihood: Float64Array; gradient: Float64Array } {
    const { free } = this.#data;
    const logLikelihood = new Float64Array(points.participants.length);
    const gradient = new Float64Array(points.linked.length);
    for (const batch of this.#batches(points)) {
      tf.tidy(() => {
        const { score, inputs } = this.#prepare(points, batch);
        const { value, grads } = tf.valueAndGrads(score)(inputs);
        this.#sumTrials(points, batch, value, (point, sum) => (logLikelihood[point] = sum));
        free.forEach((name, parameter) => {
          const link = linkOf(name);
          this.#sumTrials(points, batch, grads[parameter], (point, sum) => {
            const index = point * free.length + parameter;
            gradient[index] = sum * link.slope(link.toNatural(points.linked[index]));
          });
        });
      });
    }
    return { logLikelihood, gradient };
  }

  pointwise(points: Points): Float64Array {
    const batches = this.#batches(points);
    const result = new Float64Array(batches.reduce((sum, batch) => sum + batch.trials, 0));
    let offset = 0;
    for (const batch of batches) {
      tf.tidy(() => {
        const { score, inputs } = this.#prepare(points, batch);
        result.set(score(...inputs).dataSync(), offset);
      });
      offset += batch.trials;
    }
    return result;
  }

  #batches({ participants }: Points): Batch[] {
    const batches: Batch[] = [];
    for (let point = 0; point < participants.length; point++) {
      const trials = scoredCount(this.#data, participants[point]);
      const last = batches.at(-1);
      if (last && (last.trials + trials) * this.#data.task.arms <= BATCH_CELLS) {
        last.to++;
        last.trials += trials;
      } else batches.push({ from: point, to: point + 1, trials });
    }
    return batches;
  }

  /** The batch's trial-wise log-likelihood, as a function of the free parameters on their natural scales. */
  #prepare(points: Points, batch: Batch): { score: (...free: tf.Tensor[]) => tf.Tensor; inputs: tf.Tensor[] } {
    const data = this.#data;
    const perTrial = (valueAt: (point: number) => number): tf.Tensor => {
      const column = new Float32Array(batch.trials);
      for (let point = batch.from, row = 0; point < batch.to; point++) {
        column.fill(valueAt(point), row, (row += scoredCount(data, points.participants[point])));
      }
      return tf.tensor2d(column, [batch.trials, 1]);
    };

    const gaps = Object.fromEntries(
      Object.entries(this.#gaps).map(([name, source]) => [name, this.#gather(points, batch, source)]),
    ) as Gaps;
    const values: ParameterValues = {};
    for (const [name, fixed] of Object.entries(data.fixed)) {
      values[name as ParameterName] = perTrial((point) => fixed[points.participants[point]]);
    }
    return {
      inputs: data.free.map((name, parameter) =>
        perTrial((point) => linkOf(name).toNatural(points.linked[point * data.free.length + parameter])),
      ),
      score: (...free) => {
        data.free.forEach((name, parameter) => (values[name] = free[parameter]));
        return logChoiceProbability(gaps, values);
      },
    };
  }

  #gather({ participants }: Points, batch: Batch, source: Float32Array): tf.Tensor {
    const { scoredStart, task } = this.#data;
    const target = new Float32Array(batch.trials * task.arms);
    for (let point = batch.from, offset = 0; point < batch.to; point++) {
      const participant = participants[point];
      const rows = source.subarray(scoredStart[participant] * task.arms, scoredStart[participant + 1] * task.arms);
      target.set(rows, offset);
      offset += rows.length;
    }
    return tf.tensor2d(target, [batch.trials, task.arms]);
  }

  #sumTrials(points: Points, batch: Batch, perTrial: tf.Tensor, onSum: (point: number, sum: number) => void): void {
    const terms = perTrial.dataSync();
    for (let point = batch.from, row = 0; point < batch.to; point++) {
      let sum = 0;
      for (const end = row + scoredCount(this.#data, points.participants[point]); row < end; row++) sum += terms[row];
      onSum(point, sum);
    }
  }
}
