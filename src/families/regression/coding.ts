// A regression's columns with their numbers standardised, and the way back to coefficients in the user's units.
import { matrixColumns, valueAt, valuesAt, type MatrixColumn } from "../../design/formula/design-matrix.ts";
import type { Predictor, Terms } from "../../design/formula/parse.ts";
import { readVariable, type Source, type Variable } from "../../design/formula/variables.ts";
import type { Scaled } from "../../design/population/groups.ts";
import { distinctRows, groupBy } from "../../math/group.ts";
import { invert, matrixOf, multiply, sumOver } from "../../math/matrix.ts";
import { dot, mean, variance } from "../../math/moments.ts";
import { logChoose } from "../../statistics/distributions.ts";

/** A number that is standardised as one: `x` and `I(x^2)` share theirs, and `log(x)` has its own. */
export interface Measure {
  label: string;
  values: Float64Array;
  centre: number;
  scale: number;
}

/** Unless it is a factor, a variable is a power of a measure. */
export type Measured = Scaled & { measure?: Measure; power: number };

export interface Coding {
  columns: MatrixColumn[];
  /** What is taken off each column's values. */
  less: number[];
  /** Row i has the weights on these columns' coefficients that give coefficient i in the user's units. */
  toOwnUnits: number[][];
  /** The coefficients that make the prediction 1 in every row, if any do. */
  constant?: number[];
  uncentred: Measure[];
}

/** `own` leaves numbers as they are. `standardised` centres each one too, unless that would change the model. */
export type Units = "own" | "scaled" | "standardised";

/** Two values become 0 and 1, so that they are treated as a factor's levels are. */
function measureOf({ label, values }: Variable): Measure {
  const distinct = new Set(values);
  if (distinct.size !== 2) return { label, values, centre: mean(values), scale: Math.sqrt(variance(values)) || 1 };
  const [low, high] = [...distinct].sort((a, b) => a - b);
  return { label, values, centre: low, scale: high - low };
}

export function readMeasured(predictors: Predictor[], source: Source): Measured[] {
  const measures = new Map<string, Measure>();
  return predictors.map((predictor) => {
    const { column, transform } = predictor;
    const variable = readVariable(predictor, source);
    const own = { ...variable, raw: variable.values, scale: 1, power: 1 };
    if (variable.levels) return own;
    const isPower = typeof transform === "object";
    const base = isPower ? readVariable({ label: column, column, transform: { power: 1 } }, source) : variable;
    if (!measures.has(base.label)) measures.set(base.label, measureOf(base));
    return { ...own, measure: measures.get(base.label), power: isPower ? transform.power : 1 };
  });
}

/** A column as a product: of indicators of factors' levels, and of a power of each of the measures. */
interface Product {
  indicators: MatrixColumn["parts"];
  powers: number[];
}

/** Gives a function that finds the weights on `columns` that add up to a product, where there are any. */
function spanOf(columns: Product[]): (product: Product) => number[] | undefined {
  const factors = [...new Set(columns.flatMap(({ indicators }) => indicators.map(({ variable }) => variable)))];
  const { firsts: rows } = distinctRows(
    factors.map(({ values }) => values),
    factors.at(0)?.values.length ?? 1,
  );
  const indicatorOf = ({ indicators }: Product): Float64Array => valuesAt({ parts: indicators }, rows);
  const byPowers = new Map(
    groupBy(columns, ({ powers }) => powers.join()).map((members) => {
      const basis = members.map(indicatorOf);
      const products = matrixOf(basis.length, (i, j) => dot(basis[i], basis[j]));
      return [members[0].powers.join(), { members, basis, inverse: invert(products, basis.length) }];
    }),
  );
  return (product) => {
    const alike = byPowers.get(product.powers.join());
    if (!alike) return undefined;
    const { members, basis, inverse } = alike;
    const target = indicatorOf(product);
    const projections = Float64Array.from(basis, (each) => dot(each, target));
    // Indicators are sums and differences of one another, so rounding makes the least-squares weights exact.
    const weights = multiply(inverse, projections).map(Math.round);
    weights.forEach((weight, j) => {
      for (let row = 0; weight !== 0 && row < rows.length; row++) target[row] -= weight * basis[j][row];
    });
    const isExact = target.every((value) => value === 0);
    return isExact ? columns.map((column) => weights[members.indexOf(column)] ?? 0) : undefined;
  };
}

/**
 * Given an `anchor`, the columns that hold numbers are made 0 there, so the intercept is the prediction at that point:
 * the factors at their reference levels, and every measure at its centre or at zero.
 */
export function codeTerms(
  terms: Terms,
  variableOf: (label: string) => Measured,
  units: Units,
  anchor?: "centre" | "zero",
): Coding {
  const variables = [...new Set(terms.terms.flat().map(({ label }) => variableOf(label)))];
  const measures = [...new Set(variables.flatMap(({ measure }) => measure ?? []))];
  const products = matrixColumns(terms, variableOf).map(({ parts }): Product => {
    const own = parts.map(({ variable }) => variableOf(variable.label));
    return {
      indicators: parts.filter(({ level }) => level !== undefined),
      powers: measures.map((measure) => sumOver(own.length, (at) => (own[at].measure === measure ? own[at].power : 0))),
    };
  });
  const weightsOf = spanOf(products);
  const constant = weightsOf({ indicators: [], powers: measures.map(() => 0) });

  const canCentre = (at: number): boolean =>
    products.every(
      ({ indicators, powers }) =>
        powers[at] === 0 || weightsOf({ indicators, powers: powers.with(at, powers[at] - 1) }),
    );
  const isCentred = measures.map((_, at) => units === "standardised" && canCentre(at));
  const centres = measures.map(({ centre }, at) => (isCentred[at] ? centre : 0));
  const scales = measures.map(({ scale }) => (units === "own" ? 1 : scale));
  const standardise = (value: number, measure: Measure, power: number): number => {
    const at = measures.indexOf(measure);
    return ((value - centres[at]) / scales[at]) ** power;
  };
  const coded = new Map(
    variables.map(({ label, levels, values, measure, power }): [string, Variable] => [
      label,
      { label, levels, values: measure?.values.map((value) => standardise(value, measure, power)) ?? values },
    ]),
  );
  const columns = matrixColumns(terms, (label) => coded.get(label)!);
  const less = columns.map((column, j) => {
    if (!anchor || !constant || products[j].powers.every((power) => power === 0)) return 0;
    return valueAt(column, ({ label }) => {
      const { measure, power } = variableOf(label);
      return measure ? standardise(anchor === "centre" ? measure.centre : 0, measure, power) : 0;
    });
  });

  const toOwnUnits = products.map((_, i) => less.map((each) => -each * (constant?.[i] ?? 0)));
  products.forEach(({ indicators, powers }, j) => {
    for (const { weight, powers: lower } of expand(powers, centres, scales))
      weightsOf({ indicators, powers: lower })?.forEach((each, i) => (toOwnUnits[i][j] += weight * each));
  });
  return { columns, less, toOwnUnits, constant, uncentred: measures.filter((_, at) => !isCentred[at]) };
}

/** The product of each ((x - centre) / scale)^power as a sum of products of powers of x, by the binomial theorem. */
function expand(powers: number[], centres: number[], scales: number[]): { weight: number; powers: number[] }[] {
  let sum = [{ weight: 1, powers }];
  powers.forEach((power, at) => {
    sum = sum.flatMap((term) =>
      Array.from({ length: centres[at] === 0 ? 1 : power + 1 }, (_, lost) => ({
        weight:
          (term.weight * Math.round(Math.exp(logChoose(power, lost))) * (-centres[at]) ** lost) / scales[at] ** power,
        powers: term.powers.with(at, power - lost),
      })),
    );
  });
  return sum;
}

/** Whether a row of `toOwnUnits` leaves its coefficient as it is. */
export function isUnchanged(weights: number[], at: number): boolean {
  return weights.every((weight, j) => weight === Number(j === at));
}
