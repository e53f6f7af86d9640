// From a request's priors and predictors to a design, and to the rows of its summary.
import type { Prior } from "../../../models/parameters.ts";
import { requireColumn } from "../../data/where.ts";
import { InputError, quoteSome } from "../../notices.ts";
import { INTERCEPT, valueAt, type MatrixColumn } from "../formula/design-matrix.ts";
import { levelOf, type Source } from "../formula/variables.ts";
import type { Design } from "../hierarchy/design.ts";
import { groupRows, groupsOf, pairsOf, weightsFor } from "./groups.ts";
import {
  linearModel,
  parsePredictors,
  perUnit,
  predictorsIn,
  requireReferences,
  type LinearModel,
} from "./linear-model.ts";
import type { Population, PopulationRow } from "./population.ts";
import { splitIntoUnits, type Grouped, type Units } from "./units.ts";

/** A gradient's cost grows with the cube of this. */
const MOST_EFFECTS = 16;

export interface PopulationRequest {
  /** `effectScale` is the SD of the prior of a predictor's effect. */
  parameters: { name: string; prior: Prior; effectScale: number; formula?: string }[];
  referenceLevels?: Record<string, string | number>;
  correlated?: boolean;
}

/** A column of a parameter's model. */
interface Entry {
  parameter: number;
  column: MatrixColumn;
}

export function designPopulation(
  dataset: Grouped,
  selection: { participants: number[]; scored: Uint8Array },
  request: PopulationRequest,
): { population: Population; unitOfTrial: Int32Array } {
  const formulas = request.parameters.map(({ name, formula }) => parsePredictors(name, formula));
  const names = formulas.flatMap(predictorsIn).map(({ column }) => column);
  requireReferences(formulas, request.referenceLevels);
  const units = splitIntoUnits(dataset, selection, names);
  const ownerOf = (trial: number): string =>
    dataset.participants[dataset.participantStart.findLastIndex((start) => start <= trial)];
  const source: Source = {
    columns: dataset.columns,
    rows: units.firstTrials,
    referenceLevels: request.referenceLevels,
    placeOf: (trial) => `participant ${quoteSome([ownerOf(trial)])}`,
  };
  const models = formulas.map((formula) => linearModel(formula, source));
  for (const { column } of formulas.flatMap(({ groups }) => groups.flatMap(({ terms }) => terms.flat()))) {
    if (units.within.includes(requireColumn(dataset.columns, column))) continue;
    throw new InputError(
      "not_identified",
      `${column} never varies within a participant, so it cannot stand before | participant.`,
    );
  }

  const [coefficients, effects] = (["fixed", "varying"] as const).map((part) =>
    models.flatMap((model, parameter) => model[part].map((column) => ({ parameter, column }))),
  );
  if (effects.length > MOST_EFFECTS) {
    throw new InputError(
      "too_many_coefficients",
      `${effects.length} effects per participant pass the limit of ${MOST_EFFECTS}.`,
    );
  }
  const design = designOf(request, models, units, coefficients, effects);
  const rows = [
    ...models.flatMap((model, parameter) =>
      rowsOf(request.parameters[parameter].name, parameter, model, coefficients, effects),
    ),
    ...(request.correlated ? acrossParameters(request, effects) : []),
  ];
  const labels = selection.participants.flatMap((participant, index) =>
    units.firstTrials.slice(units.unitStart[index], units.unitStart[index + 1]).map((trial) => {
      const term = units.within.map(({ name, levels, codes }) => `${name}[${levelOf(levels[codes[trial]])}]`).join(":");
      return { participant: dataset.participants[participant], ...(term !== "" && { term }) };
    }),
  );
  return { population: { design, rows, units: labels }, unitOfTrial: units.unitOfTrial };
}

function designOf(
  request: PopulationRequest,
  models: LinearModel[],
  units: Units,
  coefficients: Entry[],
  effects: Entry[],
): Design {
  const weightsOf = (entries: Entry[]): Float64Array =>
    new Float64Array(units.firstTrials.length * entries.length).map((_, at) =>
      valueAt(entries[at % entries.length].column, ({ values }) => values[Math.floor(at / entries.length)]),
    );
  const sets = request.correlated
    ? [[...effects.keys()]]
    : models.map((model, parameter) =>
        [...effects.keys()].filter((at) => model.isCorrelated && effects[at].parameter === parameter),
      );
  return {
    parameters: models.length,
    unitStart: units.unitStart,
    coefficients: coefficients.map(({ parameter, column }) => {
      const { prior, effectScale } = request.parameters[parameter];
      const { location, scale } = column.name === INTERCEPT ? prior.mean : { location: 0, scale: effectScale };
      return { parameter, location, scale };
    }),
    coefficientWeights: weightsOf(coefficients),
    effects: effects.map(({ parameter }) => ({ parameter, sdScale: request.parameters[parameter].prior.sd.scale })),
    effectWeights: weightsOf(effects),
    correlated: sets.filter((set) => set.length > 1),
  };
}

function rowsOf(
  name: string,
  parameter: number,
  model: LinearModel,
  coefficients: Entry[],
  effects: Entry[],
): PopulationRow[] {
  const variable = (statistic: string, term?: string): PopulationRow["variable"] => ({
    parameter: name,
    statistic,
    ...(term !== undefined && term !== INTERCEPT && { term }),
  });
  const spread = (entries: Entry[], own: number[]): number[] => {
    const first = entries.findIndex((entry) => entry.parameter === parameter);
    return entries.map((_, at) => own[at - first] ?? 0);
  };
  const alone = (entries: Entry[], column: MatrixColumn): number[] =>
    entries.map((entry) => (entry.column === column ? perUnit(column, model) : 0));

  const [mean, ...predictors] = model.fixed.map((column, at) => ({
    variable: variable(at === 0 ? "mean" : "effect", column.name),
    weights: alone(coefficients, column),
  }));
  const groups = groupRows(model.formula.terms, model.fixed, model.variableOf).map(({ statistic, term, weights }) => ({
    variable: variable(statistic, term),
    weights: spread(coefficients, weights),
  }));
  const sds = model.varying.map((column) => ({
    variable: variable("sd", column.name),
    sums: [alone(effects, column)],
  }));

  // However the effects are coded, the correlation between two levels is the one that test and retest would give.
  const within = [
    ...new Set(model.varying.flatMap(({ parts }) => parts.map((part) => model.variableOf(part.variable.label)))),
  ];
  const correlations = new Map<string, number[][]>();
  if (model.isCorrelated) {
    model.varying.forEach((first, at) => {
      for (const second of model.varying.slice(at + 1)) {
        correlations.set(`${first.name}, ${second.name}`, [alone(effects, first), alone(effects, second)]);
      }
    });
  }
  for (const [later, earlier] of model.isCorrelated && model.varying.length > 1 ? pairsOf(groupsOf(within)) : []) {
    correlations.set(
      `${earlier.term}, ${later.term}`,
      [earlier, later].map((group) => spread(effects, weightsFor(group, model.varying))),
    );
  }
  const correlationRows = [...correlations].map(([term, sums]) => ({ variable: variable("correlation", term), sums }));
  return [mean, ...sds, ...predictors, ...groups, ...correlationRows];
}

function acrossParameters({ parameters }: PopulationRequest, effects: Entry[]): PopulationRow[] {
  const labelOf = ({ parameter, column }: Entry): string =>
    parameters[parameter].name + (column.name === INTERCEPT ? "" : ` ${column.name}`);
  return effects.flatMap((first) =>
    effects
      .filter((second) => second.parameter > first.parameter)
      .map((second) => ({
        variable: {
          parameter: parameters[first.parameter].name,
          statistic: "correlation",
          term: `${labelOf(first)}, ${labelOf(second)}`,
        },
        sums: [first, second].map((own) => effects.map((each) => Number(each === own))),
      })),
  );
}
