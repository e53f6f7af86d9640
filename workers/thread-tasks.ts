// Everything a pool can run: the analysis, and thin steps that keep parsing and encoding off the API's thread.
import { checkFit, type CheckedFit } from "../src/analysis/check-fit.ts";
import type { ParsedFitOptions, ResolvedFitOptions } from "../src/analysis/fit-options.ts";
import { planFit } from "../src/analysis/plan-fit.ts";
import { analysisTasks } from "../src/analysis/tasks.ts";
import { describeDataset } from "../src/data/describe.ts";
import { readDataset, type InputFile } from "../src/data/read-dataset.ts";
import type { ReadOptions } from "../src/data/read-options.ts";
import { loadBackend, type Backend } from "../src/engines/backend.ts";
import { decodeDataset, encodeDataset, type EncodedDataset } from "../src/store/datasets.ts";
import { decodeEarlierFits, encodeFitResult, type StoredEarlierFits } from "../src/store/fits.ts";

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

export const threadTasks = {
  ...analysisTasks,
  wake,
  warmUp,
  readUpload,
  checkStoredFit,
  planStoredFit,
  encodeFitResult,
};

export type ThreadTasks = typeof threadTasks;
