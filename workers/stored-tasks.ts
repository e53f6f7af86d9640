// Thin steps that take and give stored bytes, so that parsing and encoding stay off the API's and the worker's own thread.
import { checkAdvice } from "../src/analysis/advice.ts";
import { checkFit, type CheckedFit } from "../src/analysis/check-fit.ts";
import { planCheck, resolveCheck, type CheckInput } from "../src/analysis/checks/plan.ts";
import { compareFits, type Comparison } from "../src/analysis/compare.ts";
import { datasetFrame } from "../src/analysis/dataset-frame.ts";
import type { ParsedFitOptions, ResolvedFitOptions } from "../src/analysis/fit-options.ts";
import type { FitResult, Loo, LooUnit } from "../src/analysis/fit-result.ts";
import { frameOfRows, type Frame } from "../src/analysis/frame.ts";
import { measureDataset } from "../src/analysis/measures.ts";
import { planFit } from "../src/analysis/plan-fit.ts";
import { priorSensitivity, type Sensitivity } from "../src/analysis/sensitivity.ts";
import { scenarioOf, type SimulationRequest } from "../src/analysis/simulate/request.ts";
import { simulate } from "../src/analysis/simulate/simulate.ts";
import { toDataset } from "../src/analysis/simulate/to-dataset.ts";
import { assembleStudy, type StudyResults } from "../src/analysis/study/assemble.ts";
import { planStudy, type StudyFit, type StudyOptions, type StudyPlan } from "../src/analysis/study/plan.ts";
import type { Tables } from "../src/analysis/tables.ts";
import type { TaskControl } from "../src/analysis/task-runner.ts";
import { trialValues } from "../src/analysis/trial-values.ts";
import type { Dataset } from "../src/data/dataset.ts";
import { describeDataset } from "../src/data/describe.ts";
import { readDataset, type InputFile } from "../src/data/read-dataset.ts";
import type { ReadOptions } from "../src/data/read-options.ts";
import { encodeTables, type StudyRecord } from "../src/store/analyses.ts";
import { decodeDataset, encodeDataset, type EncodedDataset } from "../src/store/datasets.ts";
import {
  decodeEarlierFits,
  decodeResults,
  encodeFitResult,
  type ResultName,
  type StoredEarlierFits,
} from "../src/store/fits.ts";
import { decodeBlob } from "../src/store/format.ts";
import type { Blobs } from "../src/store/store.ts";

type Stored<Input> = Omit<Input, "dataset"> & { dataset: Uint8Array };
type Results<Name extends ResultName> = { blobs: Record<Name, Uint8Array> };

/** The same task, given its dataset as it is stored. */
function onStored<Input extends { dataset: Dataset }, Output>(
  task: (input: Input, control: TaskControl) => Output,
): (input: Stored<Input>, control: TaskControl) => Output {
  return (input, control) => task({ ...input, dataset: decodeDataset(input.dataset) } as Input, control);
}

/** The same, given some results of a fit as they are stored too. */
function onResults<Name extends ResultName, Input extends { dataset: Dataset }, Output>(
  task: (input: Input & Pick<FitResult, Name>, control: TaskControl) => Output,
): (input: Stored<Input & Results<Name>>, control: TaskControl) => Output {
  return onStored((input: Input & Results<Name>, control) =>
    task({ ...input, ...decodeResults(input.blobs) }, control),
  );
}

function encoded(dataset: Dataset): EncodedDataset {
  return { description: describeDataset(dataset), blobs: encodeDataset(dataset) };
}

async function readUpload(input: { files: InputFile[]; options: ReadOptions }): Promise<EncodedDataset> {
  return encoded(await readDataset(input.files, input.options));
}

async function simulateDataset(request: SimulationRequest, control: TaskControl): Promise<EncodedDataset> {
  return encoded(await toDataset(await simulate(scenarioOf(request), control)));
}

type WithEarlier<Input> = Input & { dataset: Dataset; earlier: StoredEarlierFits };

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

async function planEncodedStudy(
  input: { dataset: Dataset; options: StudyOptions },
  control: TaskControl,
): Promise<Omit<StudyPlan, "fits"> & { fits: (Omit<StudyFit, "simulated"> & { simulated?: EncodedDataset })[] }> {
  const plan = await planStudy(input, control);
  return { ...plan, fits: plan.fits.map((fit) => ({ ...fit, simulated: fit.simulated && encoded(fit.simulated) })) };
}

type StoredStudyFit = StudyRecord["fits"][0] & Results<"summary" | "pointwise"> & { loo: Uint8Array };

function assembleEncodedStudy(input: Omit<StudyResults, "fits"> & { fits: StoredStudyFit[] }): Blobs {
  const fits = input.fits.map(({ blobs, loo, ...fit }) => ({
    ...fit,
    ...decodeResults(blobs),
    loo: decodeBlob("json", loo) as Loo,
  }));
  return encodeTables(assembleStudy({ ...input, fits }));
}

/** Gives the names of the tables there are, if none has this one. */
function storedTable({ result, name }: { result: Uint8Array; name: string }): { frame?: Frame; names: string[] } {
  const { tables } = decodeBlob("json", result) as Tables;
  return { frame: Object.hasOwn(tables, name) ? frameOfRows(tables[name]) : undefined, names: Object.keys(tables) };
}

export const storedTasks = {
  readUpload,
  simulateDataset,
  checkStoredFit: onStored((input: WithEarlier<{ options: ParsedFitOptions & { seed: number } }>): CheckedFit =>
    checkFit({ ...input, earlier: decodeEarlierFits(input.earlier) }),
  ),
  planStoredFit: onStored((input: WithEarlier<{ request: ResolvedFitOptions }>) =>
    planFit({ ...input, earlier: decodeEarlierFits(input.earlier) }),
  ),
  encodeFitResult,
  compareStoredFits,
  storedTrialValues: onResults<
    "summary" | "pointwise" | "fixed",
    { dataset: Dataset; request: ResolvedFitOptions },
    Promise<Frame>
  >(trialValues),
  storedSensitivity: (blobs: Results<"draws">["blobs"]): Sensitivity => priorSensitivity(decodeResults(blobs).draws),
  storedDatasetFrame: (dataset: Uint8Array): Frame => datasetFrame(decodeDataset(dataset)),
  measureStored: onStored(measureDataset),
  checkStoredAdvice: onStored(checkAdvice),
  resolveStoredCheck: onStored(resolveCheck),
  planStoredCheck: onResults<"draws" | "fixed", CheckInput, ReturnType<typeof planCheck>>(planCheck),
  planStoredStudy: onStored(planEncodedStudy),
  assembleStoredStudy: onStored(assembleEncodedStudy),
  encodeTables,
  storedTable,
};
