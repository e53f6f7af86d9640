import type { Dataset } from "../data/dataset.ts";
import type { ModelData } from "../engines/engine.ts";
import { checkSelection, type CheckedFit } from "./check-fit.ts";
import { modelOf, type ResolvedFitOptions } from "./fit-options.ts";
import { fixedValues, type EarlierFits } from "./fixed-values.ts";
import { extractTrials, indexesOf, selectTrials } from "./model-data.ts";

/** All that a fit needs, without the dataset. */
export interface FitPlan extends CheckedFit {
  data: ModelData;
  /** The dataset's index of each scored trial. */
  scoredTrials: Uint32Array;
}

export function planFit(input: { dataset: Dataset; request: ResolvedFitOptions; earlier: EarlierFits }): FitPlan {
  const { dataset, request, earlier } = input;
  const selection = selectTrials(dataset, request.where);
  const { participants, warnings } = checkSelection({ dataset, options: request, earlier }, selection);
  const fixed = fixedValues(request, participants, earlier);
  const { learner, free } = modelOf(request);
  return {
    request,
    participants,
    warnings: [...warnings, ...fixed.warnings],
    data: {
      learner,
      free,
      task: request.task,
      fixed: fixed.values,
      ...extractTrials(dataset, selection, request.task),
    },
    scoredTrials: indexesOf(selection.scored),
  };
}
