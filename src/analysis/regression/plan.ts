import { fileOfRow, requireKind, type AnyDataset } from "../../data/dataset.ts";
import { requireColumn } from "../../data/where.ts";
import { sharedArray } from "../../math/shared-array.ts";
import { InputError, quoteSome, type Notice } from "../../notices.ts";
import type { CheckedRequest } from "../any-fit.ts";
import { checkDraws } from "../check-fit.ts";
import { INTERCEPT, matrixColumns, requireFullRank, valueAt, type MatrixColumn } from "../formula/design-matrix.ts";
import { parseFormula, type Formula } from "../formula/parse.ts";
import { readCells, readVariable, type Source, type Variable } from "../formula/variables.ts";
import type { ScoredChoices } from "../loo/scored-choices.ts";
import { resolveMethod } from "../method.ts";
import { indexesOf } from "../model-data.ts";
import { groupRows } from "../population/groups.ts";
import { predictorsIn, requireReferences } from "../population/linear-model.ts";
import { regressionPriorNames, requireRowOptions, type ParsedRequest } from "../request.ts";
import { scoredOutcomes, scoredParticipants, selectOutcomes } from "../select-rows.ts";
import { groupBy } from "../tables.ts";
import type { Grouping, Regression } from "./model.ts";
import { readOutcome, resolveRegressionPriors, type Outcome } from "./outcome.ts";

/** Of all effects but those of the largest grouping. A gradient's cost grows with its cube. */
const MOST_JOINT_EFFECTS = 250;
const MOST_TERMS_PER_GROUPING = 16;
const MOST_ROWS_TIMES_TERMS = 20_000_000;

export interface RegressionPlan extends CheckedRequest {
  regression: Regression;
  response: string;
  /** Sums of the coefficients that the summary reports. */
  sums: { statistic: string; term: string; weights: number[] }[];
  outcome: Outcome & { cells: Uint32Array };
  scoredTrials: Uint32Array;
  /** Per participant; or for all rows as one, where the dataset has no participants. */
  scoredChoices: ScoredChoices[];
}

function formulaOf(dataset: AnyDataset, options: ParsedRequest): { text: string; family: Regression["family"] } {
  const { model, predictors } = options;
  requireRowOptions(options, regressionPriorNames, model === "trust-gap" ? ["gap"] : []);
  if (options.correlated)
    throw new InputError(
      "invalid_model",
      "In a regression, the formula says what is correlated. Leave `correlated` out.",
    );
  if (typeof model === "object" && "formula" in model) return { text: model.formula, family: model.family };
  requireKind(dataset, "trust");
  const own = predictors?.gap ?? "~ 1";
  const groups = parseFormula(own).groups.map(({ group }) => group.join());
  const usual = ["participant", "task"].filter((name) => !groups.includes(name)).map((name) => ` + (1 | ${name})`);
  return { text: `gap ~ ${own.replace(/^[^~]*~/, "").trim()}${usual.join("")}`, family: "gaussian" };
}

interface Grouped extends Grouping {
  columns: MatrixColumn[];
  levelOfRow: Uint32Array;
}

/** Terms with the same grouping factor become one grouping, in which each term's effects are a correlated set. */
function groupingsOf(
  formula: Formula,
  source: Source,
  variableOf: (label: string) => Variable,
  start: number,
): Grouped[] {
  const read = (name: string): ReturnType<typeof readCells> => readCells(name, source);
  return groupBy(formula.groups, ({ group }) => group.map((name) => read(name).column.name).join(":")).map((parts) => {
    const name = parts[0].group.map((each) => read(each).column.name).join(":");
    const cells = parts[0].group.map((each) => read(each).cells);
    const indexOf = new Map<string, number>();
    const levelOfRow = Uint32Array.from(cells[0], (_, row) => {
      const key = JSON.stringify(cells.map((each) => each[row]));
      return indexOf.get(key) ?? indexOf.set(key, indexOf.size).size - 1;
    });
    if (indexOf.size < 2)
      throw new InputError("not_identified", `${name} has one level, so it cannot be a grouping. Leave its term out.`);
    const sets = parts.map((part) => matrixColumns(part, variableOf));
    const columns = sets.flat();
    if (columns.length > MOST_TERMS_PER_GROUPING) {
      throw new InputError(
        "too_many_coefficients",
        `${columns.length} effects per ${name} pass the limit of ${MOST_TERMS_PER_GROUPING}.`,
      );
    }
    // As lme4 does, a term that comes again for the same factor gets a number.
    const terms = columns.map((column, at) => {
      const earlier = columns.slice(0, at).filter((other) => other.name === column.name).length;
      return earlier > 0 ? `${column.name}.${earlier}` : column.name;
    });
    const correlated = sets
      .filter((set, at) => parts[at].isCorrelated && set.length > 1)
      .map((set) => set.map((column) => columns.indexOf(column)));
    const levels = [...indexOf.keys()].map((key) => (JSON.parse(key) as string[]).join(":"));
    const own = { name, levels, terms, start, size: columns.length, correlated, columns, levelOfRow };
    start += levels.length * columns.length;
    return own;
  });
}

function mergeRows(
  fixed: MatrixColumn[],
  groupings: Grouped[],
  variables: Variable[],
  { values, trials }: Outcome,
): Pick<Regression, "width" | "indexes" | "weights" | "counts" | "means" | "squares"> & { cells: Uint32Array } {
  const cellOf = new Map<string, number>();
  const firstRows: number[] = [];
  const cells = Uint32Array.from(values, (_, row) => {
    const key = [...variables.map((each) => each.values[row]), ...groupings.map((each) => each.levelOfRow[row])].join();
    if (!cellOf.has(key)) cellOf.set(key, firstRows.push(row) - 1);
    return cellOf.get(key) ?? 0;
  });
  const width = groupings.reduce((sum, { size }) => sum + size, fixed.length);
  const [indexes, weights] = [
    sharedArray(Uint32Array, firstRows.length * width),
    sharedArray(Float64Array, firstRows.length * width),
  ];
  let at = 0;
  for (const row of firstRows) {
    for (const [columns, first] of [
      [fixed, 0] as const,
      ...groupings.map((each) => [each.columns, each.start + each.levelOfRow[row] * each.size] as const),
    ]) {
      columns.forEach((column, j) => {
        indexes[at] = first + j;
        weights[at++] = valueAt(column, (variable) => variable.values[row]);
      });
    }
  }
  const [counts, means, squares] = [0, 1, 2].map(() => sharedArray(Float64Array, firstRows.length));
  cells.forEach((cell, row) => (counts[cell] += trials[row]));
  cells.forEach((cell, row) => (means[cell] += values[row] / counts[cell]));
  cells.forEach((cell, row) => (squares[cell] += (values[row] - means[cell]) ** 2));
  return { width, indexes, weights, counts, means, squares, cells };
}

function checkSize(fixed: number, groupings: Grouping[], rows: number, family: string): void {
  const sizes = groupings.map(({ levels, size }) => levels.length * size).sort((a, b) => b - a);
  const joint = sizes.slice(1).reduce((sum, each) => sum + each, fixed);
  if (joint > MOST_JOINT_EFFECTS) {
    throw new InputError(
      "too_many_coefficients",
      `Apart from the largest grouping's, there are ${joint} effects. The limit is ${MOST_JOINT_EFFECTS}.`,
    );
  }
  if (rows * groupings.reduce((sum, { size }) => sum + size, fixed) > MOST_ROWS_TIMES_TERMS) {
    throw new InputError(
      "too_many_trials",
      `Rows times terms pass the limit of ${MOST_ROWS_TIMES_TERMS}. Select fewer with \`where\`.`,
    );
  }
  const perRow = groupings.find(({ levels }) => levels.length === rows);
  if (perRow && family === "gaussian")
    throw new InputError(
      "not_identified",
      `Each ${perRow.name} has one row, so its SD cannot be told from the residual SD.`,
    );
}

export function planRegression(dataset: AnyDataset, options: ParsedRequest): RegressionPlan {
  const { text, family } = formulaOf(dataset, options);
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
  const variables = predictorsIn(formula)
    .map((each) => readVariable(each, source))
    .map((each) => ({ ...each, raw: each.values, scale: 1 }));
  const variableOf = (label: string): (typeof variables)[0] => variables.find((each) => each.label === label)!;
  const fixed = matrixColumns(formula, variableOf);
  const grouped = groupingsOf(formula, source, variableOf, fixed.length);
  if (fixed.length + grouped.length === 0)
    throw new InputError("invalid_formula", "The formula has no terms. Write y ~ 1 for a mean alone.");
  checkSize(fixed.length, grouped, rows.length, family);
  requireFullRank(fixed, variables, rows.length);

  const priors = resolveRegressionPriors(options, family, outcome);
  const coefficients = fixed.map(({ name }) => (name === INTERCEPT ? priors.intercept : priors.effects).mean);
  const { cells, ...merged } = mergeRows(fixed, grouped, variables, outcome);
  const regression: Regression = {
    family,
    coefficients,
    groupings: grouped.map(({ columns: _, levelOfRow: __, ...grouping }) => grouping),
    effects: grouped.reduce((sum, { levels, size }) => sum + levels.length * size, fixed.length),
    sdScale: priors.effects.sd.scale,
    residualScale: priors.residual?.sd.scale ?? 1,
    offsets: merged.counts.map((_, cell) =>
      coefficients.reduce((sum, { location }, j) => sum + location * merged.weights[cell * merged.width + j], 0),
    ),
    ...merged,
  };
  const { method, warnings: unused } = resolveMethod(options.method);
  checkDraws(method, regression.effects);
  const participants = scoredParticipants(dataset, scored);
  const place = new Map(Array.from(rows, (row, at) => [row, at]));
  const outcomeOf = (row: number): string =>
    [outcome.values, ...((response.trials ?? response.failures) ? [outcome.trials] : [])]
      .map((each) => each[place.get(row) ?? 0])
      .join("/");
  const ranges =
    participants.length > 0
      ? participants.map((each) => dataset.participantStart.subarray(each, each + 2))
      : [[0, scored.length]];
  return {
    request: { ...options, method, priors },
    participants: participants.map((each) => dataset.participants[each]),
    warnings: [...warnings, ...unused, ...fewLevels(regression.groupings)],
    regression,
    response: response.column,
    sums: [
      ...fixed.map(({ name }, at) => ({
        statistic: name === INTERCEPT ? "mean" : "effect",
        term: name,
        weights: fixed.map((_, j) => Number(j === at)),
      })),
      ...groupRows(formula.terms, fixed, variableOf),
    ],
    outcome: { ...outcome, cells },
    scoredTrials: rows,
    scoredChoices: ranges.map((range) => scoredOutcomes(scored, range, outcomeOf)),
  };
}

function fewLevels(groupings: Grouping[]): Notice[] {
  const few = groupings.filter(({ levels }) => levels.length < 5).map(({ name }) => name);
  return few.length > 0
    ? [{ code: "few_levels", message: `With under 5 levels of ${quoteSome(few)}, its SDs mostly repeat their prior.` }]
    : [];
}
