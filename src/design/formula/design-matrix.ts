// The columns that R's model.matrix makes of some terms, with treatment contrasts.
import { distinctRows } from "../../math/group.ts";
import { dot } from "../../math/moments.ts";
import { InputError } from "../../notices.ts";
import type { Term, Terms } from "./parse.ts";
import type { Variable } from "./variables.ts";

export const INTERCEPT = "(Intercept)";
const MOST_COLUMNS = 200;

export interface MatrixColumn {
  /** Such as `treatment[balanced]:age`. */
  name: string;
  /** It is the product of these: a number, or whether a factor is at a level. */
  parts: { variable: Variable; level?: number }[];
}

export function valueAt({ parts }: MatrixColumn, valueOf: (variable: Variable) => number): number {
  let product = 1;
  for (const { variable, level } of parts)
    product *= level === undefined ? valueOf(variable) : Number(valueOf(variable) === level);
  return product;
}

export function valuesOf(column: MatrixColumn, rows: number): Float64Array {
  return new Float64Array(rows).map((_, row) => valueAt(column, (variable) => variable.values[row]));
}

export function valuesAt({ parts }: Pick<MatrixColumn, "parts">, rows: readonly number[]): Float64Array {
  const products = new Float64Array(rows.length).fill(1);
  for (const { variable, level } of parts) {
    const { values } = variable;
    for (let at = 0; at < rows.length; at++)
      products[at] *= level === undefined ? values[rows[at]] : Number(values[rows[at]] === level);
  }
  return products;
}

/** Whether the rest of a term lies within an earlier one, or is the intercept. */
function hasMargin(terms: readonly Term[], index: number, label: string): boolean {
  const rest = terms[index].filter((each) => each.label !== label);
  const holdsRest = (earlier: Term): boolean =>
    rest.every((each) => earlier.some((other) => other.label === each.label));
  return rest.length === 0 || terms.slice(0, index).some(holdsRest);
}

/** A factor loses its first level wherever the rest of its term is already in the model (Chambers and Hastie 1992). */
export function matrixColumns({ hasIntercept, terms }: Terms, variableOf: (label: string) => Variable): MatrixColumn[] {
  const columns: MatrixColumn[] = hasIntercept ? [{ name: INTERCEPT, parts: [] }] : [];
  let spansIntercept = hasIntercept;
  terms.forEach((term, index) => {
    let products: MatrixColumn["parts"][] = [[]];
    for (const { label } of term) {
      const variable = variableOf(label);
      let levels: (number | undefined)[] = [undefined];
      if (variable.levels) {
        levels = [...variable.levels.keys()].slice(spansIntercept && hasMargin(terms, index, label) ? 1 : 0);
        spansIntercept = true;
      }
      if (columns.length + products.length * levels.length > MOST_COLUMNS) {
        throw new InputError(
          "too_many_coefficients",
          `With ${label}, the formula passes the limit of ${MOST_COLUMNS} coefficients.`,
        );
      }
      products = levels.flatMap((level) => products.map((parts) => [...parts, { variable, level }]));
    }
    columns.push(...products.map((parts) => ({ name: nameOf(parts), parts })));
  });
  return columns;
}

export function nameOf(parts: MatrixColumn["parts"]): string {
  return parts
    .map(({ variable: { label, levels }, level }) => (level === undefined ? label : `${label}[${levels?.[level]}]`))
    .join(":");
}

/** Refuses a predictor that never varies, and a column that the earlier ones add up to, by Gram and Schmidt. */
export function requireFullRank(columns: readonly MatrixColumn[], variables: readonly Variable[], rows: number): void {
  const constant = variables.find(({ values }) => values.every((value) => value === values[0]));
  if (constant) {
    const message = `${constant.label} has one value in all the rows used, so its effect cannot be estimated. Leave it out, or widen \`where\`.`;
    throw new InputError("not_identified", message);
  }
  // A row that repeats another adds nothing to the rank.
  const used = new Set(columns.flatMap(({ parts }) => parts.map(({ variable }) => variable.values)));
  const { firsts } = distinctRows([...used], rows);
  const basis: Float64Array[] = [];
  for (const column of columns) {
    const rest = valuesAt(column, firsts);
    const size = dot(rest, rest);
    for (const unit of basis) {
      const along = dot(rest, unit);
      for (let row = 0; row < rest.length; row++) rest[row] -= along * unit[row];
    }
    const left = dot(rest, rest);
    if (!(left > 1e-16 * size)) {
      const cause = size === 0 ? "no row has it" : "the other terms already determine it";
      throw new InputError(
        "not_identified",
        `The effect of ${column.name} cannot be estimated, as ${cause}. Leave a term out.`,
      );
    }
    basis.push(rest.map((each) => each / Math.sqrt(left)));
  }
}
