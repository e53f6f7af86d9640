import type { Gaps } from "../../models/choice-rule.ts";
import { loadBackend } from "../engines/backend.ts";
import type { Engine, ModelData } from "../engines/engine.ts";
import { TensorflowEngine } from "../engines/tensorflow.ts";

export type EngineName = "tensorflow" | "simd";

/** What a thread needs to open an engine. */
export interface PreparedModel {
  data: ModelData;
  engine: EngineName;
  /** On the tensorflow engine, where no parameter of the learner is free. */
  gaps?: Gaps<Float32Array>;
}

export async function openEngine({ data, gaps }: PreparedModel): Promise<Engine> {
  await loadBackend();
  return new TensorflowEngine(data, gaps!);
}
