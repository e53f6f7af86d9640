// A formula's predictors, read from a dataset's columns.
import { isMissing, numberIn } from "../../data/cells.ts";
import type { Column } from "../../data/dataset.ts";
import { requireColumn } from "../../data/where.ts";
import { mean, variance } from "../../math/moments.ts";
import { InputError, quoteSome } from "../../notices.ts";
import type { Predictor } from "./parse.ts";

/** With `levels` it is a factor, whose first level is the reference; each value is then an index into them. */
export interface Variable {
  label: string;
  values: Float64Array;
  levels?: string[];
}

export interface Source {
  columns: readonly Column[];
  /** The rows of the columns that are read. */
  rows: ArrayLike<number>;
  referenceLevels?: Record<string, string | number>;
  /** Says where a row is, for messages. */
  placeOf: (row: number) => string;
}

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
  const cells = Array.from(rows, (row) => column.levels[column.codes[row]]);
  const present = [...new Set(cells)].filter((cell) => !isMissing(cell));
  const isNumeric = column.name !== "participant" && present.every((cell) => Number.isFinite(numberIn(cell)));
  const absent = cells.findIndex((cell) => isMissing(cell) && (isNumeric || !/^(none|null)$/i.test(cell)));
  if (absent >= 0) {
    refuse(
      `${quoteSome([name])} has no value for ${placeOf(rows[absent])}. Fill it in, or leave such rows out with \`where\`.`,
    );
  }
  return { column, cells, isNumeric };
}

export function readVariable({ label, column: name, transform }: Predictor, source: Source): Variable {
  const { cells, isNumeric } = readCells(name, source);
  const reference = Object.entries(source.referenceLevels ?? {}).find(([key]) => key === name)?.[1];
  if (transform === "factor" || (!transform && (!isNumeric || reference !== undefined))) {
    const named = isNumeric ? cells.map(levelOf) : cells;
    const sorted = sortLevels(named);
    const words = sorted.filter((level) => Number.isNaN(numberIn(level)));
    if (!transform && words.length > 0 && sorted.length - words.length > Math.max(5, words.length)) {
      refuse(
        `${quoteSome([name])} holds numbers, but also ${quoteSome(words)}. Correct that, or write factor(${name}).`,
      );
    }
    const first = reference === undefined ? sorted[0] : isNumeric ? levelOf(String(reference)) : String(reference);
    if (!sorted.includes(first))
      refuse(`${quoteSome([name])} has no level ${quoteSome([first])}. Its levels are ${quoteSome(sorted)}.`);
    const levels = [first, ...sorted.filter((level) => level !== first)];
    const indexOf = new Map(levels.map((level, index) => [level, index]));
    return { label, levels, values: Float64Array.from(named, (level) => indexOf.get(level) ?? NaN) };
  }

  const numbers = Float64Array.from(cells, numberIn);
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
  return { label, values };
}
