// The steps that come before an engine can be opened for sampling.
import type { Prior } from "../../models/parameters.ts";
import { loadBackend, type Backend } from "../engines/backend.ts";
import type { ModelData } from "../engines/engine.ts";
import { computeGaps } from "../engines/gaps.ts";
import { likelyCells } from "../engines/table-cells.ts";
import { packCells } from "../engines/table.ts";
import { hasFreeLearnerParameter, openEngine, type PreparedModel } from "./prepared-model.ts";
import type { TaskControl } from "./task-runner.ts";

/** For the tensorflow engine. */
export async function runLearner(
  data: ModelData,
  control: TaskControl,
): Promise<Pick<PreparedModel, "gaps"> & { backend: Backend }> {
  const backend = await loadBackend();
  if (hasFreeLearnerParameter(data)) return { backend };
  return { gaps: computeGaps(data, (fraction) => control.checkpoint(fraction)), backend };
}

export async function tabulate(
  { model, prior, units }: { model: PreparedModel; prior: Prior; units: number[] },
  control: TaskControl,
): Promise<Float64Array> {
  const { mean, sd } = prior;
  const guess = { location: mean.location, scale: Math.max(1, Math.min(3, Math.hypot(mean.scale, sd.scale))) };
  return packCells(likelyCells(await openEngine(model), units, guess, (share) => control.checkpoint(share)));
}
