import { parameterNames, parameters } from "../../models/parameters.ts";
import type { Dataset } from "../data/dataset.ts";
import { checkSelection, type CheckedFit } from "./check-fit.ts";
import { chooseEngine } from "./check-model.ts";
import { modelOf, type ResolvedFitOptions } from "./fit-options.ts";
import type { FixedValues } from "./fit-result.ts";
import { fixedByUnit, fixedValues, type EarlierFits } from "./fixed-values.ts";
import { scoredChoicesOf, type ScoredChoices } from "./loo/scored-choices.ts";
import { extractTrials, selectTrials } from "./model-data.ts";
import type { Population } from "./population/population.ts";
import type { PreparedModel } from "./prepared-model.ts";

/** All that a fit needs, without the dataset. */
export interface FitPlan extends Omit<CheckedFit, "request"> {
  request: Pick<ResolvedFitOptions, "method" | "seed">;
  model: PreparedModel;
  /** Of each parameter, on its natural scale. */
  units: Record<string, string>;
  population: Population;
  fixed: FixedValues;
  /** The dataset's index of each scored trial, in the engines' order. */
  scoredTrials: Uint32Array;
  /** For each participant. */
  scoredChoices: ScoredChoices[];
}

export function planFit(input: {
  dataset: Dataset;
  request: ResolvedFitOptions;
  earlier: EarlierFits;
}): FitPlan & CheckedFit {
  const { dataset, request, earlier } = input;
  const selection = selectTrials(dataset, request);
  const { participants, warnings, population, unitOfTrial } = checkSelection(
    { dataset, options: request, earlier },
    selection,
  );
  const fixed = fixedValues(request, participants, earlier);
  const { learner, free } = modelOf(request);
  const { trials, scoredTrials } = extractTrials(dataset, unitOfTrial, request);
  return {
    request,
    participants,
    warnings: [...warnings, ...fixed.warnings],
    model: {
      engine: chooseEngine(request),
      data: { learner, free, task: request.task, fixed: fixedByUnit(fixed.values, population.design), ...trials },
    },
    units: Object.fromEntries(
      parameterNames
        .filter((name) => free.includes(name) || name in fixed.values)
        .map((name) => [name, parameters[name].unit]),
    ),
    population,
    fixed: fixed.values,
    scoredChoices: scoredChoicesOf(dataset, selection, request.scores),
    scoredTrials,
  };
}
