// Everything a pool can run: the analysis, and thin steps that keep parsing and encoding off the API's thread.
import { calibrationTasks } from "../src/analysis/calibrate/calibrate.ts";
import { checkFit, type CheckedFit } from "../src/analysis/check-fit.ts";
import { compareFits, type Comparison } from "../src/analysis/compare.ts";
import type { ParsedFitOptions, ResolvedFitOptions } from "../src/analysis/fit-options.ts";
import type { Loo, LooUnit } from "../src/analysis/fit-result.ts";
import type { Frame } from "../src/analysis/frame.ts";
import { planFit } from "../src/analysis/plan-fit.ts";
import type { TaskControl } from "../src/analysis/task-runner.ts";
import { analysisTasks } from "../src/analysis/tasks.ts";
import { trialValues } from "../src/analysis/trial-values.ts";
import { describeDataset } from "../src/data/describe.ts";
import { readDataset, type InputFile } from "../src/data/read-dataset.ts";
import type { ReadOptions } from "../src/data/read-options.ts";
import { loadBackend, type Backend } from "../src/engines/backend.ts";
import { decodeDataset, encodeDataset, type EncodedDataset } from "../src/store/datasets.ts";
import { decodeEarlierFits, decodeResults, encodeFitResult, type StoredEarlierFits } from "../src/store/fits.ts";
import { decodeBlob } from "../src/store/format.ts";

interface StoredInputs {
  dataset: Uint8Array;
  earlier: StoredEarlierFits;
}

/** Does nothing, but has the thread load its modules before a request needs them. */
function wake(_: undefined): void {}

function warmUp(_: undefined): Promise<Backend> {
  return loadBackend();
}

async function readUpload(input: { files: InputFile[]; options: ReadOptions }): Promise<EncodedDataset> {
  const dataset = await readDataset(input.files, input.options);
  return { description: describeDataset(dataset), blobs: encodeDataset(dataset) };
}

function checkStoredFit(input: StoredInputs & { options: ParsedFitOptions & { seed: number } }): CheckedFit {
  const { dataset, options, earlier } = input;
  return checkFit({ dataset: decodeDataset(dataset), options, earlier: decodeEarlierFits(earlier) });
}

function planStoredFit(input: StoredInputs & { request: ResolvedFitOptions }): ReturnType<typeof planFit> {
  const { dataset, request, earlier } = input;
  return planFit({ dataset: decodeDataset(dataset), request, earlier: decodeEarlierFits(earlier) });
}

function compareStoredFits(input: {
  fits: { name: string; pointwise: Uint8Array; loo: Uint8Array }[];
  unit: LooUnit;
}): Comparison {
  const fits = input.fits.map(({ name, pointwise, loo }) => ({
    name,
    ...decodeResults({ pointwise }),
    loo: decodeBlob("json", loo) as Loo,
  }));
  return compareFits({ fits, unit: input.unit });
}

function storedTrialValues(
  input: {
    dataset: Uint8Array;
    request: ResolvedFitOptions;
    blobs: Record<"summary" | "pointwise" | "fixed", Uint8Array>;
  },
  control: TaskControl,
): Promise<Frame> {
  return trialValues(
    { dataset: decodeDataset(input.dataset), request: input.request, ...decodeResults(input.blobs) },
    control,
  );
}

export const threadTasks = {
  ...analysisTasks,
  ...calibrationTasks,
  trialValues,
  compareStoredFits,
  storedTrialValues,
  wake,
  warmUp,
  readUpload,
  checkStoredFit,
  planStoredFit,
  encodeFitResult,
};

export type ThreadTasks = typeof threadTasks;
