// A formula's predictors, read from a dataset's columns.
import { isMissing, numberIn } from "../../data/cells.ts";
import type { Column } from "../../data/dataset.ts";
import { requireColumn } from "../../data/where.ts";
import { mean, variance } from "../../math/moments.ts";
import { InputError, pasteable, quoteSome, type Notice } from "../../notices.ts";
import type { Predictor } from "./parse.ts";
import { predictorText } from "./write.ts";

/** With `levels` it is a factor, whose first level is the reference; each value is then an index into them. */
export interface Variable {
  label: string;
  values: Float64Array;
  levels?: string[];
  /** If it was read as a factor but looks like a number, or the reverse. */
  warning?: Notice;
}

export interface Source {
  columns: readonly Column[];
  /** The rows of the columns that are read. */
  rows: ArrayLike<number>;
  referenceLevels?: Record<string, string | number>;
  /** Says where a row is, for messages. */
  placeOf: (row: number) => string;
}

const MOST_CODES = 5;

/** As R sorts text in an English locale. */
const byText = new Intl.Collator("en").compare;

/** Equal for all spellings of one number. */
export function levelOf(cell: string): string {
  return Number.isFinite(numberIn(cell)) ? String(numberIn(cell)) : cell;
}

export function sortLevels(levels: Iterable<string>): string[] {
  const distinct = [...new Set(levels)];
  const isNumeric = distinct.every((level) => Number.isFinite(numberIn(level)));
  return distinct.sort(isNumeric ? (a, b) => Number(a) - Number(b) : byText);
}

function refuse(message: string): never {
  throw new InputError("invalid_predictor", message);
}

/** The cell of each row. `none` and `null` can be a treatment's name, so they count as missing only among numbers. */
export function readCells(
  name: string,
  { columns, rows, placeOf }: Source,
): { column: Column; cells: string[]; isNumeric: boolean } {
  const column = requireColumn(columns, name);
  const cells: string[] = [];
  for (let at = 0; at < rows.length; at++) cells.push(column.levels[column.codes[rows[at]]]);
  const distinct = [...new Set(cells)];
  const present = distinct.filter((cell) => !isMissing(cell));
  const isNumeric = column.name !== "participant" && present.every((cell) => Number.isFinite(numberIn(cell)));
  const blank = distinct.find((cell) => isMissing(cell) && (isNumeric || !/^(none|null)$/i.test(cell)));
  if (blank !== undefined) {
    const absent = cells.indexOf(blank);
    refuse(
      `${quoteSome([name])} has no value for ${placeOf(rows[absent])}. Fill it in, or leave such rows out with \`where\`.`,
    );
  }
  return { column, cells, isNumeric };
}

/**
 * Text among numbers makes a column a factor. That is refused where the numbers are many, and doubted where they are
 * several or the text is rare. Levels such as "control", 10 and 20 pass.
 */
function checkStrayText(name: string, column: Column, cells: string[], source: Source): Notice | undefined {
  const isText = (cell: string): boolean => Number.isNaN(numberIn(cell));
  const levels = [...new Set(cells)];
  const words = levels.filter(isText);
  const numbers = levels.length - words.length;
  if (words.length === 0 || numbers === 0) return undefined;
  const isRare = 5 * cells.filter(isText).length <= cells.length;
  if (!(isRare || numbers > Math.max(3, words.length))) return undefined;

  // The condition takes the place of any other on this column, so it names all of its text. A flag would split a comma.
  const all = column.levels.filter(isText);
  const min = column.levels.reduce((least, cell) => (numberIn(cell) < least ? numberIn(cell) : least), Infinity);
  const condition = all.length > 8 || all.some((cell) => cell.includes(",")) ? { min } : { not: all };
  const place = source.placeOf(source.rows[cells.findIndex(isText)]);
  const cause = `${quoteSome([name])} holds numbers, but also ${quoteSome(words)} (first for ${place})`;
  const remedy =
    `Correct that, or leave those rows out with ${pasteable({ where: { [name]: condition } })}. ` +
    `If they are all levels, write ${predictorText({ label: name, column: name, transform: "factor" })}.`;
  if (numbers > Math.max(5, words.length)) refuse(`${cause}. ${remedy}`);
  if (column.name === "participant") return undefined;
  return {
    code: "text_among_numbers",
    message: `${cause}, so it was taken as a factor of ${levels.length} levels. ${remedy}`,
  };
}

/** With two values, a slope and a factor are the same model. */
function checkCodes(name: string, numbers: Float64Array): Notice | undefined {
  const distinct = [...new Set(numbers)].sort((a, b) => a - b);
  if (distinct.length < 3 || distinct.length > MOST_CODES || !distinct.every(Number.isInteger)) return undefined;
  const [factor, scaled] = (["factor", "scale"] as const).map((transform) =>
    predictorText({ label: name, column: name, transform }),
  );
  const message =
    `${quoteSome([name])} holds only ${distinct.join(", ")}, and was taken as a number with one slope. ` +
    `If those stand for groups or conditions, write ${factor}. If you mean a slope, ${scaled} gives it per SD, with no warning.`;
  return { code: "codes_as_slope", message };
}

export function warningsOf(variables: readonly Variable[]): Notice[] {
  return [...new Map(variables.flatMap(({ label, warning }) => (warning ? [[label, warning]] : []))).values()];
}

export function readVariable({ label, column: name, transform }: Predictor, source: Source): Variable {
  const { column, cells, isNumeric } = readCells(name, source);
  const reference = Object.entries(source.referenceLevels ?? {}).find(([key]) => key === name)?.[1];
  if (transform === "factor" || (!transform && (!isNumeric || reference !== undefined))) {
    const named = isNumeric ? cells.map(levelOf) : cells;
    const sorted = sortLevels(named);
    const stray = transform ? undefined : checkStrayText(name, column, cells, source);
    const first = reference === undefined ? sorted[0] : isNumeric ? levelOf(String(reference)) : String(reference);
    if (!sorted.includes(first))
      refuse(`${quoteSome([name])} has no level ${quoteSome([first])}. Its levels are ${quoteSome(sorted)}.`);
    const levels = [first, ...sorted.filter((level) => level !== first)];
    const indexOf = new Map(levels.map((level, index) => [level, index]));
    const values = new Float64Array(named.map((level) => indexOf.get(level) ?? NaN));
    return { label, levels, values, ...(stray && reference === undefined && { warning: stray }) };
  }

  const numbers = new Float64Array(cells.map(numberIn));
  const [centre, sd] = [mean(numbers), Math.sqrt(variance(numbers))];
  const functions = { log: Math.log, sqrt: Math.sqrt, scale: (x: number): number => (x - centre) / sd };
  const values = !transform
    ? numbers
    : numbers.map(typeof transform === "object" ? (x) => x ** transform.power : functions[transform]);
  const undefinedAt = values.findIndex((value) => !Number.isFinite(value));
  if (undefinedAt >= 0) {
    refuse(
      `${label} cannot be computed from ${quoteSome([cells[undefinedAt]])}, for ${source.placeOf(source.rows[undefinedAt])}.`,
    );
  }
  const hint = transform ? undefined : checkCodes(name, numbers);
  return { label, values, ...(hint && { warning: hint }) };
}
