import type { Dataset } from "../data/dataset.ts";
import { modelOf, type ResolvedFitOptions } from "./fit-options.ts";
import type { PopulationVariable } from "./fit-result.ts";
import { plainDesign, type Design } from "./hierarchy/design.ts";
import type { Selection } from "./model-data.ts";

/** A weighted sum of the coefficients; or one effect's SD, or two effects' correlation. */
export type PopulationRow = { variable: PopulationVariable } & ({ weights: number[] } | { effects: number[] });

/** A design, with the names of what a fit reports of it. */
export interface Population {
  design: Design;
  rows: PopulationRow[];
  /** `term` tells apart the units of one participant. */
  units: { participant: string; term?: string }[];
}

/** `unitOfTrial` is -1 where a trial is not scored. */
export function buildPopulation(
  dataset: Dataset,
  { participants, scored }: Selection,
  request: ResolvedFitOptions,
): { population: Population; unitOfTrial: Int32Array } {
  const { free } = modelOf(request);
  const unitOfTrial = new Int32Array(scored.length).fill(-1);
  participants.forEach((participant, unit) => {
    const [start, end] = dataset.participantStart.subarray(participant, participant + 2);
    for (let trial = start; trial < end; trial++) if (scored[trial]) unitOfTrial[trial] = unit;
  });
  const population: Population = {
    design: plainDesign(
      participants.length,
      free.flatMap((name) => request.priors[name] ?? []),
    ),
    rows: free.flatMap((parameter, index) => [
      { variable: { parameter, statistic: "mean" }, weights: free.map((_, other) => Number(other === index)) },
      { variable: { parameter, statistic: "sd" }, effects: [index] },
    ]),
    units: participants.map((participant) => ({ participant: dataset.participants[participant] })),
  };
  return { population, unitOfTrial };
}

/** A row's value in one draw. `factor` is the lower Cholesky factor of the covariance of `size` effects. */
export function valueOfRow(row: PopulationRow, coefficients: Float64Array, factor: Float64Array, size: number): number {
  if ("weights" in row) return row.weights.reduce((sum, weight, j) => sum + weight * coefficients[j], 0);
  const covariance = (first: number, second: number): number => {
    let sum = 0;
    for (let k = 0; k < size; k++) sum += factor[first * size + k] * factor[second * size + k];
    return sum;
  };
  const [first, second] = row.effects;
  if (row.effects.length === 1) return Math.sqrt(covariance(first, first));
  return covariance(first, second) / Math.sqrt(covariance(first, first) * covariance(second, second));
}
