import type { Gaps } from "../../models/choice-rule.ts";
import type { Prior } from "../../models/parameters.ts";
import { loadBackend, type Backend } from "../engines/backend.ts";
import { participantCount, type Engine, type ModelData } from "../engines/engine.ts";
import { computeGaps } from "../engines/gaps.ts";
import { likelyCells } from "../engines/table-cells.ts";
import { packCells, Table } from "../engines/table.ts";
import { TensorflowEngine } from "../engines/tensorflow.ts";
import type { TaskControl } from "./task-runner.ts";

/** A model with one free parameter, whose learner has been run. */
export interface PreparedModel {
  data: ModelData;
  gaps: Gaps<Float32Array>;
  prior: Prior;
}

export interface TabulatedModel extends PreparedModel {
  cells: Float64Array[];
}

export async function runLearner(
  data: ModelData,
  control: TaskControl,
): Promise<{ gaps: Gaps<Float32Array>; backend: Backend }> {
  const backend = await loadBackend();
  return { gaps: computeGaps(data, (fraction) => control.checkpoint(fraction)), backend };
}

export async function openEngine({ data, gaps }: PreparedModel): Promise<Engine> {
  await loadBackend();
  return new TensorflowEngine(data, gaps);
}

export async function tabulate(
  { model, participants }: { model: PreparedModel; participants: number[] },
  control: TaskControl,
): Promise<Float64Array> {
  const { mean, sd } = model.prior;
  const guess = { location: mean.location, scale: Math.max(1, Math.min(3, Math.hypot(mean.scale, sd.scale))) };
  return packCells(likelyCells(await openEngine(model), participants, guess, (share) => control.checkpoint(share)));
}

export async function openTable(model: TabulatedModel): Promise<Table> {
  return new Table(await openEngine(model), participantCount(model.data), model.cells);
}
