import type { Tensor } from "@tensorflow/tfjs";
import type { Parameter } from "../parameter.ts";
import type { Task } from "../task.ts";

/** One value per row, shaped [rows, 1], on the natural scale. A parameter that the model lacks is missing. */
export type ParameterValues<Name extends string = string> = Partial<Record<Name, Tensor>>;

/** One trial of each of a batch of blocks. */
export interface Outcome {
  /** [rows, arms]: 1 at the arm chosen. A row is all 0 on a miss. */
  chosen: Tensor;
  /** [rows, arms]: 1 at the arm whose reward was seen. A row is all 0 when none was. */
  rewarded: Tensor;
  /** [rows, 1]: (reward - priorMean) / priorSd, or 0 when none was seen. */
  reward: Tensor;
}

/** Each tensor is [rows, arms]. `value` is the estimated mean, on the scale of `Outcome.reward`. */
export type Beliefs<Hidden extends string = never> = Record<"value" | Hidden, Tensor>;

/** A learning rule, in tfjs operations, run on many blocks at once. */
export interface Learner<Hidden extends string = string, Own extends string = string> {
  description: string;
  parameters: Record<Own, Parameter>;
  /** Sets of its parameters, of which a model must free or fix one set in full, and nothing of the others. */
  requiresOneOf?: Own[][];
  start(shape: [rows: number, arms: number]): Beliefs<Hidden>;
  update(beliefs: Beliefs<Hidden>, outcome: Outcome, values: ParameterValues<Own>, task: Task): Beliefs<Hidden>;
  /** What phi weighs, as [rows, arms]. */
  uncertainty(beliefs: Beliefs<Hidden>): Tensor;
}
