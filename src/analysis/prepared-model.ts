import type { Gaps } from "../../models/choice-rule.ts";
import { learners } from "../../models/learners/index.ts";
import type { Model } from "../../models/presets.ts";
import { loadBackend } from "../engines/backend.ts";
import type { Engine, ModelData } from "../engines/engine.ts";
import { TensorflowEngine } from "../engines/tensorflow.ts";
import { UnrolledEngine } from "../engines/unrolled.ts";

export type EngineName = "tensorflow" | "simd";

/** What a thread needs to open an engine. */
export interface PreparedModel {
  data: ModelData;
  engine: EngineName;
  /** On the tensorflow engine, where no parameter of the learner is free. */
  gaps?: Gaps<Float32Array>;
}

/** If so, what is learnt changes from draw to draw, and there are no gaps to keep. */
export function hasFreeLearnerParameter({ learner, free }: Model): boolean {
  return free.some((name) => name in learners[learner].parameters);
}

export async function openEngine({ data, gaps }: PreparedModel): Promise<Engine> {
  await loadBackend();
  if (hasFreeLearnerParameter(data)) return new UnrolledEngine(data);
  if (!gaps) throw new Error("The model was not prepared: it lacks its gaps.");
  return new TensorflowEngine(data, gaps);
}
