// One parameter's formula, as columns over the units of a fit.
import { mean, variance } from "../../math/moments.ts";
import { InputError, quoteSome } from "../../notices.ts";
import { matrixColumns, requireFullRank, type MatrixColumn } from "../formula/design-matrix.ts";
import { parseFormula, type Formula, type Predictor, type Terms } from "../formula/parse.ts";
import { readVariable, type Source, type Variable } from "../formula/variables.ts";
import { groupingTerms, isOfParticipants } from "./groupings.ts";
import type { Scaled } from "./groups.ts";

export interface LinearModel {
  formula: Formula;
  variableOf: (label: string) => Scaled;
  /** The intercept comes first. */
  fixed: MatrixColumn[];
  /** What varies between participants. */
  varying: MatrixColumn[];
  isCorrelated: boolean;
}

function refuse(parameter: string, problem: string): never {
  throw new InputError("invalid_formula", `\`predictors.${parameter}\` ${problem}.`);
}

export function parsePredictors(parameter: string, text = "~ 1"): Formula {
  const formula = parseFormula(text);
  const { response, hasIntercept, groups } = formula;
  if (response && response.column !== parameter)
    refuse(parameter, "must start with ~, as the parameter is its response");
  if (!hasIntercept) refuse(parameter, "must keep its intercept. The summary gives each group's mean in any case");
  const names = groups.map(({ group }) => group.toSorted().join(":"));
  if (new Set(names).size < names.length) refuse(parameter, "may have only one term with | for each group");
  const sloped = groupingTerms(formula).find(({ terms }) => terms.length > 0);
  if (sloped) refuse(parameter, `may have slopes only for participant. Write (1 | ${sloped.group.join(":")})`);
  return formula;
}

export function predictorsIn({ terms, groups }: Formula): Predictor[] {
  const all = [terms, ...groups.map((group) => group.terms)].flat(2);
  const asFactorsLast = all.toSorted((a, b) => Number(a.transform === "factor") - Number(b.transform === "factor"));
  return [...new Map([...all, ...asFactorsLast].map((each) => [each.label, each])).values()];
}

export function requireReferences(formulas: Formula[], referenceLevels: object = {}): void {
  const names = formulas.flatMap(predictorsIn).map(({ column }) => column);
  const unused = Object.keys(referenceLevels).filter((name) => !names.includes(name));
  if (unused.length > 0)
    throw new InputError("invalid_predictor", `\`referenceLevels\` names ${quoteSome(unused)}, which no formula has.`);
}

/** Shifting a number leaves the model as it is only if each term that holds it is there without it too. */
function holdsMargins(label: string, { hasIntercept, terms }: Terms): boolean {
  const keys = new Set(terms.map((term) => JSON.stringify(term.map((each) => each.label))));
  if (hasIntercept) keys.add("[]");
  return terms.every((term) =>
    keys.has(JSON.stringify(term.flatMap((each) => (each.label === label ? [] : each.label)))),
  );
}

export function isCentredIn(formula: Formula, label: string): boolean {
  return [formula, ...formula.groups].every((terms) => holdsMargins(label, terms));
}

function standardised(variable: Variable, isCentred: boolean): Scaled {
  const raw = variable.values;
  if (variable.levels) return { ...variable, raw, scale: 1 };
  const [centre, scale] = [isCentred ? mean(raw) : 0, Math.sqrt(variance(raw)) || 1];
  return { ...variable, values: raw.map((value) => (value - centre) / scale), raw, scale };
}

/** 2 GB for one copy of the design, of which a fit holds several, and multiplies one for each gradient. */
const MOST_CELLS = 250_000_000;

function checkSize({ rows }: Source, columns: number): void {
  if (rows.length * columns <= MOST_CELLS) return;
  throw new InputError(
    "too_large",
    `The participants' ${rows.length.toLocaleString("en")} sets of predictors' values, times ${columns} terms, pass the ` +
      `limit of ${MOST_CELLS.toLocaleString("en")}. Use fewer terms, or predictors with fewer values.`,
  );
}

export function linearModel(formula: Formula, source: Source): LinearModel {
  checkSize(source, predictorsIn(formula).length);
  const group = formula.groups.find(isOfParticipants) ?? { hasIntercept: true, terms: [], isCorrelated: false };
  const variables = new Map(
    predictorsIn(formula).map((predictor) => [
      predictor.label,
      standardised(readVariable(predictor, source), isCentredIn(formula, predictor.label)),
    ]),
  );
  const variableOf = (label: string): Scaled => variables.get(label)!;
  const [fixed, varying] = [formula, group].map((terms) => matrixColumns(terms, variableOf));
  checkSize(source, fixed.length);
  for (const columns of [fixed, varying]) requireFullRank(columns, [...variables.values()], source.rows.length);
  return { formula, variableOf, fixed, varying, isCorrelated: group.isCorrelated };
}

/** What turns a standardised column's coefficient into one in the predictors' own units. */
export function perUnit({ parts }: MatrixColumn, { variableOf }: LinearModel): number {
  return parts.reduce((product, { variable }) => product / variableOf(variable.label).scale, 1);
}
