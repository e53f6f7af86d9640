// The package's public interface. Whatever is exported here stays in every later release.
import "./supported-node.ts";
import type { z } from "zod";
import type { ParameterName } from "../models/parameters.ts";
import type { presets } from "../models/presets.ts";
import { withSuitableModels, type ShownDataset } from "./catalogue/suitable.ts";
import type { AnyDataset as Trials } from "./data/dataset.ts";
import { describeDataset } from "./data/describe.ts";
import type { Tables } from "./data/tables.ts";
import type { RequestInput, ResolvedRequest } from "./families/request.ts";
import type { checkRequestSchema } from "./families/simulation-request.ts";
import { anySimulationSchema, simulateStudy, type StudyInput } from "./families/simulate-study.ts";
import {
  checkModel as checkText,
  modelCheckRequestSchema,
  type ModelCheck,
  type ModelCheckInput,
} from "./families/written/check.ts";
import type { Draws, Summary } from "./fitting/fit-result.ts";
import { priorSensitivity, type Sensitivity } from "./fitting/sensitivity.ts";
import { readStudy, type FileSource } from "./library/files.ts";
import { fitLocally, type FitControl } from "./library/fit-locally.ts";
import {
  analyseLocally,
  checkLocally,
  powerLocally,
  recoverFitsLocally,
  recoverSizedLocally,
} from "./library/workflows.ts";
import { looUnits, type Loo, type LooUnit } from "./loo/result.ts";
import { InputError } from "./notices.ts";
import { datasetFromRows } from "./reading/read-dataset.ts";
import { readOptionsSchema, type ReadOptions } from "./reading/read-options.ts";
import { seeded } from "./seed.ts";
import { validate } from "./validate.ts";
import type { AnalysisInput } from "./workflow/analysis/request.ts";
import { compareFits, type Comparison } from "./workflow/compare.ts";
import type { PowerInput } from "./workflow/power/request.ts";
import type { fitsRecoverySchema, NamedFit } from "./workflow/recovery/of-fits.ts";
import type { sizedRecoverySchema } from "./workflow/recovery/sized.ts";

export { InputError };
export type { Progress } from "./work/task-runner.ts";
export type { InputFile } from "./reading/read-dataset.ts";
export type { Notice } from "./notices.ts";
export type { Comparison, Draws, FitControl, Loo, ModelCheck, ReadOptions, Sensitivity, Summary };

/** A choice log that has been read. Its fields say how; the trials themselves are held privately. */
export type Dataset = Readonly<ShownDataset>;

/** On the natural scale: one value, a value per participant ID, or the posterior means of an earlier result. */
type Fixed = number | Record<string, number> | { fromFit: Pick<Fit, "request" | "summary"> };

type AnyModel = RequestInput["model"];

/** A written model names its own parameters, and so does one of the catalogue. */
type NameIn<Model> = Model extends keyof typeof presets
  ? ParameterName
  : Model extends string | { source: string }
    ? string
    : ParameterName;

/** The body of `POST /v1/fits`, less `dataset`, and with an earlier result itself in `fromFit`. */
export interface FitOptions<Model extends AnyModel = AnyModel> extends Omit<RequestInput, "model" | "fixed"> {
  model: Model;
  fixed?: Partial<Record<NameIn<Model>, Fixed>>;
}

/** The body of `POST /v1/models/check`, less `source`, and with the dataset itself. */
export interface CheckModelOptions extends Omit<ModelCheckInput, "source"> {
  dataset?: Dataset;
}

/** The body of `POST /v1/simulations`, with the design itself as `dataset`. */
export interface SimulateOptions extends Omit<StudyInput, "dataset"> {
  dataset?: Dataset;
}

export interface Fit {
  /** The options with every default and the seed filled in. Given to `fit` again, they repeat the fit. */
  request: Omit<ResolvedRequest, "fixed"> & { fixed: Partial<Record<string, Fixed>> };
  summary: Summary;
  loo: Record<LooUnit, Loo>;
  draws: Draws;
}

/** What an analysis other than a fit gives. Its `request` has every default and the seed filled in. */
export interface Analysis extends Tables {
  request: { seed: number } & Record<string, unknown>;
}

/** The body of `POST /v1/checks`, less `fit`. */
export type CheckOptions = Omit<z.input<typeof checkRequestSchema>, "fit">;

/** The body of `POST /v1/recoveries`, with results of `fit` in `fits`, each under a name of your choosing. */
export type RecoverOptions =
  | z.input<typeof sizedRecoverySchema>
  | (Omit<z.input<typeof fitsRecoverySchema>, "fits"> & { fits: Record<string, Fit> });

/** The body of `POST /v1/power`, with the design itself as `dataset`. */
export interface PowerOptions extends Omit<PowerInput, "dataset"> {
  dataset?: Dataset;
}

/** The body of `POST /v1/analyses`, less `dataset`. */
export type AnalyseOptions = AnalysisInput;

const trialsOf = new WeakMap<Dataset, Trials>();
const originOf = new WeakMap<Fit, { trials: Trials; result: Omit<NamedFit, "name"> }>();

function publish<More extends object>(trials: Trials, more?: More): Dataset & More {
  const dataset = Object.freeze({ ...withSuitableModels(describeDataset(trials)), ...more }) as Dataset & More;
  trialsOf.set(dataset, trials);
  return dataset;
}

function trialsFor(caller: string, dataset: Dataset): Trials {
  const trials = trialsOf.get(dataset);
  if (trials) return trials;
  throw new InputError(
    "invalid_request",
    `Give \`${caller}\` the very object that readDataset or readRows resolved to.`,
  );
}

function publishFit(trials: Trials, result: Omit<NamedFit, "name">, earlier: Record<string, Fixed> = {}): Fit {
  const { request, summary, loo, draws } = result;
  const fixed = { ...request.fixed, ...earlier } as Fit["request"]["fixed"];
  const published = { request: { ...request, fixed }, summary, loo, draws };
  originOf.set(published, { trials, result });
  return published;
}

function fitsFor(caller: string, fits: Record<string, Fit>): (NamedFit & { trials: Trials })[] {
  return Object.entries(fits).map(([name, each]) => {
    const origin = originOf.get(each);
    if (origin) return { ...origin.result, name, trials: origin.trials };
    throw new InputError("invalid_request", `Give \`${caller}\` the very objects that \`fit\` resolved to.`);
  });
}

/** Reads one study from files, each given as `{name, bytes}` or as the path of a file or a folder. */
export async function readDataset(
  files: FileSource | readonly FileSource[],
  options: ReadOptions & { participants?: FileSource } = {},
): Promise<Dataset> {
  const { participants = [], ...rest } = options;
  const parsed = validate(readOptionsSchema, rest);
  return publish(await readStudy([files].flat(), [participants].flat(), parsed));
}

/** Reads one study from objects, one per trial, with the keys that a file has as columns. */
export async function readRows(rows: readonly object[], options: ReadOptions = {}): Promise<Dataset> {
  if (!Array.isArray(rows))
    throw new InputError("invalid_request", "Give the rows as an array of objects, one per trial.");
  return publish(datasetFromRows(rows, validate(readOptionsSchema, options)));
}

/** Simulates a study, on the caller's thread. Given as `seed`, the result's `seed` repeats it. */
export async function simulate({ dataset, ...options }: SimulateOptions): Promise<Dataset & { seed: number }> {
  const design = dataset === undefined ? undefined : trialsFor("simulate", dataset);
  const request = seeded(validate(anySimulationSchema, { ...options, ...(design && { dataset: "design" }) }));
  return publish(await simulateStudy(request, design), { seed: request.seed });
}

/** Checks a model's text without fitting it, and lists what it declares. Rejects with an InputError at a mistake. */
export async function checkModel(source: string, { dataset, ...options }: CheckModelOptions = {}): Promise<ModelCheck> {
  const request = validate(modelCheckRequestSchema, { ...options, source });
  return checkText(request, dataset === undefined ? undefined : trialsFor("checkModel", dataset));
}

/** Fits a model on worker threads. Rejects with an InputError, before any sampling, if the options do not suit. */
export async function fit<Model extends AnyModel>(
  dataset: Dataset,
  options: FitOptions<Model>,
  control: FitControl = {},
): Promise<Fit> {
  const trials = trialsFor("fit", dataset);

  // The analysis knows earlier fits by name, so each result is swapped for one, and swapped back in `request`.
  const earlier = new Map<string, unknown>();
  const named: Record<string, { fromFit: string }> = {};
  const kept: Record<string, Fixed> = {};
  for (const [parameter, fixed] of Object.entries<Fixed | undefined>(options?.fixed ?? {})) {
    const source = typeof fixed === "object" ? fixed?.fromFit : undefined;
    if (typeof source !== "object" || source === null) continue;
    const name = `fixed.${parameter}.fromFit`;
    kept[parameter] = { fromFit: { request: source.request, summary: source.summary } };
    named[parameter] = { ...(fixed as object), fromFit: name };
    earlier.set(name, source);
  }
  const findEarlier = (name: string): unknown => {
    if (earlier.has(name)) return earlier.get(name);
    throw new InputError(
      "invalid_request",
      "In the library, `fromFit` takes the result of an earlier `fit`, not an ID.",
    );
  };

  const given = earlier.size > 0 ? { ...options, fixed: { ...options.fixed, ...named } } : options;
  return publishFit(trials, await fitLocally(trials, given, findEarlier, control), kept);
}

/** Compares results of `fit`, each under a name of your choosing, that scored the same trials. */
export function compare(fits: Record<string, Fit>, { unit = "trial" }: { unit?: LooUnit } = {}): Comparison {
  const candidates = fitsFor("compare", fits);
  if (!looUnits.includes(unit)) throw new InputError("invalid_request", '`unit` must be "trial" or "participant".');
  if (candidates.length < 2)
    throw new InputError("invalid_request", "Give `compare` two or more fits, as in {beta, rho}.");
  return compareFits({ fits: candidates, unit });
}

/** How far each of a fit's population estimates depends on its prior. */
export function sensitivity(result: Fit): Sensitivity {
  return priorSensitivity(fitsFor("sensitivity", { result })[0].draws);
}

/** A predictive check: sets the log's measures against those of studies that the fit simulates. */
export async function check(result: Fit, options: CheckOptions = {}, control: FitControl = {}): Promise<Analysis> {
  const [own] = fitsFor("check", { fit: result });
  return checkLocally(own.trials, own, options, control);
}

/** Parameter and model recovery: on the design of some `fits`, or on studies of a given size from some `models`. */
export async function recover(options: RecoverOptions, control: FitControl = {}): Promise<Analysis> {
  if (!Object.hasOwn(options ?? {}, "fits")) return recoverSizedLocally(options, control);
  const own = fitsFor("recover", (options as { fits: Record<string, Fit> }).fits);
  if (own.some(({ trials }) => trials !== own[0].trials))
    throw new InputError(
      "different_trials",
      "These fits are of different datasets. Fit every model to one, or recover each alone.",
    );
  return recoverFitsLocally(
    own[0]?.trials,
    own.map(({ trials: _, ...each }) => each),
    options,
    control,
  );
}

/** The chance of finding an effect, at each number of participants and trials. */
export async function power({ dataset, ...options }: PowerOptions, control: FitControl = {}): Promise<Analysis> {
  return powerLocally(dataset && trialsFor("power", dataset), options, control);
}

/** Fits several models, compares them, checks each and recovers them. `fits` has each under its name. */
export async function analyse(
  dataset: Dataset,
  options: AnalyseOptions,
  control: FitControl = {},
): Promise<Analysis & { fits: Record<string, Fit> }> {
  const trials = trialsFor("analyse", dataset);
  const { fits, ...analysis } = await analyseLocally(trials, options, control);
  return { ...analysis, fits: Object.fromEntries(fits.map((each) => [each.name, publishFit(trials, each)])) };
}
