import { fileOfRow, requireKind, type AnyDataset } from "../../data/dataset.ts";
import { fewLevels } from "../../design/population/groupings.ts";
import { indexesOf, requireColumn } from "../../data/where.ts";
import {
  INTERCEPT,
  matrixColumns,
  requireFullRank,
  valuesAt,
  type MatrixColumn,
} from "../../design/formula/design-matrix.ts";
import { parseFormula, type Formula, type GroupTerms } from "../../design/formula/parse.ts";
import { warningsOf, type Variable } from "../../design/formula/variables.ts";
import { groupRows } from "../../design/population/groups.ts";
import { predictorsIn, requireReferences } from "../../design/population/linear-model.ts";
import { TRIALS_PER_TASK } from "../../loo/cross-validate.ts";
import { hashResponses } from "../../loo/responses.ts";
import { distinctRows } from "../../math/group.ts";
import { sumOver } from "../../math/matrix.ts";
import { sum } from "../../math/moments.ts";
import { sharedArray } from "../../math/shared-array.ts";
import { InputError } from "../../notices.ts";
import { checkDraws, resolveMethod } from "../../posterior/method.ts";
import type { Regression } from "../../posterior/regression/model.ts";
import type { Crossed } from "../../posterior/regression/target.ts";
import { splitEvenly } from "../../work/stage.ts";
import type { FitInput, Plan } from "../family.ts";
import { regressionPriorNames, requireRowOptions, type ParsedRequest } from "../request.ts";
import { selectOutcomes } from "../select-rows.ts";
import { codeTerms, readMeasured, type Coding, type Measured } from "./coding.ts";
import { formulaOf } from "./formula.ts";
import { checkRows, checkSize, distantOrigins, groupingsOf, type Grouped } from "./groupings.ts";
import { guessingOf, readOutcome, type Outcome } from "./outcome.ts";
import { checkPriorUnits, defaultPriors, givenPriorOf, priorOfSum, resolveRegressionPriors } from "./priors.ts";
import { checkSlopes } from "./slopes.ts";
import { participantMeans, variablesOf } from "./variables.ts";

function checkOptions(dataset: AnyDataset, options: ParsedRequest): void {
  const isPreset = options.model === "trust-gap";
  requireRowOptions(options, regressionPriorNames, isPreset ? ["gap"] : []);
  if (options.pooling)
    throw new InputError("invalid_model", "In a regression, the formula says what is pooled. Leave `pooling` out.");
  if (options.correlated)
    throw new InputError(
      "invalid_model",
      "In a regression, the formula says what is correlated. Leave `correlated` out.",
    );
  if (isPreset) requireKind(dataset, "trust");
}

function mergeRows(
  fixed: Coding,
  groupings: Grouped[],
  variables: Variable[],
  { values, trials }: Outcome,
): Pick<Regression, "width" | "indexes" | "weights" | "counts" | "means" | "squares"> & {
  cells: Uint32Array;
  ownWeights: Float64Array;
} {
  const { numbers, firsts: firstRows } = distinctRows(
    [...variables.map((each) => each.values), ...groupings.map((each) => each.levelOfRow)],
    values.length,
  );
  const cells = sharedArray(Uint32Array, values.length);
  cells.set(numbers);
  const width = groupings.reduce((sum, { size }) => sum + size, fixed.columns.length);
  const [indexes, weights] = [
    sharedArray(Uint32Array, firstRows.length * width),
    sharedArray(Float64Array, firstRows.length * width),
  ];
  const ownWeights = sharedArray(Float64Array, weights.length);
  const inOwnUnits = ({ parts }: MatrixColumn): Pick<MatrixColumn, "parts"> => ({
    parts: parts.map(({ variable, level }) => ({
      level,
      variable: variables.find(({ label }) => label === variable.label)!,
    })),
  });
  let place = 0;
  for (const [{ columns, less }, grouping] of [[fixed] as const, ...groupings.map((each) => [each, each] as const)]) {
    columns.forEach((column, j) => {
      const [coded, own] = [valuesAt(column, firstRows), valuesAt(inOwnUnits(column), firstRows)];
      for (let cell = 0, at = place++; cell < firstRows.length; cell++, at += width) {
        indexes[at] = j + (grouping ? grouping.start + grouping.levelOfRow[firstRows[cell]] * grouping.size : 0);
        ownWeights[at] = own[cell];
        weights[at] = coded[cell] - less[j];
      }
    });
  }
  const [counts, means, squares] = [0, 1, 2].map(() => sharedArray(Float64Array, firstRows.length));
  cells.forEach((cell, row) => (counts[cell] += trials[row]));
  cells.forEach((cell, row) => (means[cell] += values[row] / counts[cell]));
  cells.forEach((cell, row) => (squares[cell] += (values[row] - means[cell]) ** 2));
  return { width, indexes, weights, counts, means, squares, cells, ownWeights };
}

function memberStarts({ participants, scoredChoices }: ReturnType<typeof hashResponses>, rows: number): Uint32Array {
  const counts =
    participants.length > 0
      ? scoredChoices.map(({ count }) => count)
      : splitEvenly(rows, () => 1, TRIALS_PER_TASK / 4).map((part) => part.length);
  let end = 0;
  return Uint32Array.from([0, ...counts], (count) => (end += count));
}

export function planRegression({ dataset, request: options }: FitInput): Plan {
  checkOptions(dataset, options);
  const { formula: text, family } = formulaOf(options);
  const formula = parseFormula(text);
  const { response } = formula;
  if (!response)
    throw new InputError(
      "invalid_formula",
      "A regression's formula starts with its outcome, as in y ~ x + (1 | group).",
    );
  const { scored, warnings } = selectOutcomes(
    dataset,
    options.where,
    requireColumn(dataset.columns, response.column),
    text,
  );
  const rows = indexesOf(scored);
  const { origin, inputRow } = dataset;
  const placeOf = (row: number): string => {
    const { name, unit } = origin.files[fileOfRow(origin, inputRow[row])];
    return `${name}, ${unit} ${origin.positions[inputRow[row]]}`;
  };
  const source = { columns: dataset.columns, rows, referenceLevels: options.referenceLevels, placeOf };
  requireReferences([formula], options.referenceLevels);
  const outcome = readOutcome(response, family, source);
  const parts = [formula, ...formula.groups];
  // Each term has a column or more, and what follows takes time and memory for each.
  checkRows(rows.length, sum(parts.map(({ terms }) => terms.length)));
  const variables = readMeasured(predictorsIn(formula), source);
  const variableOf = (label: string): Measured => variables.find((each) => each.label === label)!;
  checkRows(rows.length, sum(parts.map((part) => matrixColumns(part, variableOf).length)));
  // Centring would change which effects are uncorrelated.
  const standardised = (part: GroupTerms): Coding =>
    codeTerms(part, variableOf, part.isCorrelated ? "standardised" : "scaled");
  const usual = {
    fixed: codeTerms(formula, variableOf, "standardised", "centre"),
    groups: formula.groups.map(standardised),
  };
  const count = usual.fixed.columns.length;
  if (count + formula.groups.length === 0)
    throw new InputError("invalid_formula", "The formula has no terms. Write y ~ 1 for a mean alone.");
  const groupsWithinLimits = (own: Formula, codingOf: (part: GroupTerms) => Coding): Grouped[] => {
    const groupings = groupingsOf(own, source, codingOf, count);
    checkSize(count, groupings, rows.length, family);
    return groupings;
  };

  const defaults = defaultPriors(family, outcome, usual);
  const priors = resolveRegressionPriors(options, family, outcome, defaults);
  const grouped = groupsWithinLimits(formula, (part) =>
    priors.effects?.sd ? codeTerms(part, variableOf, "own") : standardised(part),
  );
  requireFullRank(usual.fixed.columns, variables, rows.length);
  const isBaselineGiven = formula.hasIntercept ? priors.intercept : priors.effects?.mean;
  const fixed = codeTerms(
    formula,
    variableOf,
    priors.effects?.mean ? "own" : "standardised",
    isBaselineGiven ? "zero" : "centre",
  );
  const coefficients = fixed.columns.map(({ name }, j) => givenPriorOf(priors, name) ?? defaults.coefficients[j]);
  const { cells, ownWeights, ...merged } = mergeRows(fixed, grouped, variables, outcome);
  const regression: Regression = {
    family,
    coefficients,
    groupings: grouped.map(({ columns: _, less: __, levelOfRow: ___, ...grouping }) => grouping),
    effects: grouped.reduce((sum, { levels, size }) => sum + levels.length * size, count),
    sdScale: priors.effects?.sd?.scale ?? defaults.spread,
    residualScale: priors.residual?.sd.scale ?? 1,
    offsets: merged.counts.map((_, cell) =>
      coefficients.reduce((sum, { location }, j) => sum + location * merged.weights[cell * merged.width + j], 0),
    ),
    ...merged,
  };
  const { method, warnings: unused } = resolveMethod(options.method);
  checkDraws(method, regression.effects);
  const place = new Uint32Array(scored.length);
  rows.forEach((row, at) => (place[row] = at));
  const scoredColumns = [outcome.values, ...((response.trials ?? response.failures) ? [outcome.trials] : [])];
  const responses = hashResponses(
    dataset,
    scored,
    scoredColumns.map((each) => (row) => each[place[row]]),
  );
  const observations = sum(outcome.trials);
  const sums = [
    ...fixed.columns.map(({ name }, at) => ({
      statistic: name === INTERCEPT ? "mean" : "effect",
      term: name,
      weights: fixed.toOwnUnits[at],
      prior: priorOfSum(fixed.toOwnUnits[at], coefficients),
    })),
    ...groupRows(formula.terms, matrixColumns(formula, variableOf), variableOf).map(({ weights, ...row }) => ({
      ...row,
      weights: weights.map((_, j) => sumOver(count, (i) => weights[i] * fixed.toOwnUnits[i][j])),
    })),
  ];
  const density: Crossed = {
    kind: "regression",
    regression,
    sums: sums.map(({ weights }) => weights),
    rows: { ...outcome, cells, ownWeights },
    memberStart: memberStarts(responses, rows.length),
    ids: responses.participants,
  };
  const reported = variablesOf(regression, response.column, sums);
  const [link, unit] = family === "binomial" ? (["logit", "logits"] as const) : (["identity", "its own"] as const);
  const model = {
    ...responses,
    scoredTrials: rows,
    guessing: guessingOf(outcome, family),
    parameters: [{ name: response.column, link, unit }],
    variables: reported,
    density,
    derived: participantMeans(density, reported),
    fixed: {},
    widerPriors: {},
    warnings: [
      ...warnings,
      ...warningsOf(variables),
      ...checkPriorUnits(priors, defaults),
      ...checkSlopes(formula, options, { source, variableOf, observations }, (offered) =>
        groupsWithinLimits(offered, standardised),
      ),
      ...formula.groups.flatMap((part, at) => distantOrigins(part, usual.groups[at])),
      ...unused,
      ...fewLevels(regression.groupings),
    ],
  };
  return { request: { ...options, method, priors: { ...priors } }, model };
}
