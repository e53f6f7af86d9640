import { z } from "zod";
import { asOneBranch } from "../explain-issues.ts";
import { InputError, quoteSome } from "../notices.ts";
import { longList, textRecord } from "../text-record.ts";
import { foldName, numberIn } from "./cells.ts";
import type { Column } from "./dataset.ts";

/** Of one column's name, in one `where`. Each takes a pass over the rows. */
const MOST_SPELLINGS = 10;

const valueSchema = z.union([z.string(), z.number(), z.boolean()]);
const valuesSchema = z.union([valueSchema, longList(valueSchema).min(1)]);
const conditionSchema = z.union([
  valuesSchema,
  z.strictObject({ not: valuesSchema }),
  asOneBranch(z.strictObject({ min: z.number().optional(), max: z.number().optional() })),
]);

export type Where = Record<string, Condition>;

export const whereSchema = textRecord(conditionSchema).describe(
  'Per column: a value, a list, {"not": […]} or {"min", "max"} (inclusive).',
);

type Value = z.infer<typeof valueSchema>;
type Condition = z.infer<typeof conditionSchema>;

/** Every value that a cell matches. */
function valuesOf(cell: string): Value[] {
  const truths = [true, false].filter(
    (value) => cell.toLowerCase() === String(value) || cell === String(Number(value)),
  );
  return [cell, numberIn(cell), ...truths];
}

function noMatch(column: Column, wanted: unknown): InputError {
  return new InputError(
    "where_matches_nothing",
    `No row has ${JSON.stringify(wanted)} in the column ${JSON.stringify(column.name)}. ` +
      `Its values are ${quoteSome(column.levels)}.`,
  );
}

function matchLevels(column: Column, condition: Condition): boolean[] {
  if (typeof condition !== "object" || Array.isArray(condition)) {
    const wanted = new Set([condition].flat());
    const found = column.levels.map((cell) => valuesOf(cell).filter((value) => wanted.has(value)));
    for (const value of found.flat()) wanted.delete(value);
    if (wanted.size > 0) throw noMatch(column, [...wanted][0]);
    return found.map((values) => values.length > 0);
  }
  if ("not" in condition) {
    // That no cell is empty is no sign of a typo.
    const values = [condition.not].flat().filter((value) => value !== "" || column.levels.includes(""));
    return matchLevels(column, values).map((matched) => !matched);
  }
  const unclear = column.levels.find((cell) => /^[+-]?\d[\d.]*,[\d.,]+$/.test(cell));
  if (unclear !== undefined) {
    throw new InputError(
      "ambiguous_number",
      `The column ${JSON.stringify(column.name)} has no range, as ${quoteSome([unclear])} was not read as a number. ` +
        "Read the log with the option `decimal`, and only numbers in that column.",
    );
  }
  const { min = -Infinity, max = Infinity } = condition;
  const inRange = column.levels.map(numberIn).map((cell) => cell >= min && cell <= max);
  if (!inRange.includes(true)) throw noMatch(column, condition);
  return inRange;
}

/** By its name, by a file's own name for it, or by either in another case or spacing. */
export function findColumn(columns: readonly Column[], name: string): Column | undefined {
  const exact =
    columns.find((column) => column.name === name) ?? columns.find(({ aliases }) => aliases?.includes(name));
  if (exact) return exact;
  const folded = foldName(name);
  const alike = columns.filter((column) => [column.name, ...(column.aliases ?? [])].map(foldName).includes(folded));
  return alike.length === 1 ? alike[0] : undefined;
}

export function requireColumn(columns: readonly Column[], name: string): Column {
  const column = findColumn(columns, name);
  if (column) return column;
  const names = columns.map((candidate) => candidate.name);
  throw new InputError(
    "unknown_column",
    `There is no column ${JSON.stringify(name)}. The columns are ${quoteSome(names, 40)}.`,
  );
}

/** Marks with 1 the rows that meet every condition. A value that matches nothing is an error, as it is likely a typo. */
export function selectRows(columns: readonly Column[], rows: number, where: Where): Uint8Array {
  const selected = new Uint8Array(rows).fill(1);
  const counts = new Map<Column, number>();
  for (const [name, condition] of Object.entries(where)) {
    const column = requireColumn(columns, name);
    counts.set(column, (counts.get(column) ?? 0) + 1);
    if (counts.get(column)! > MOST_SPELLINGS) {
      const cause = `There are more than ${MOST_SPELLINGS} conditions on the column ${quoteSome([column.name])}`;
      throw new InputError("too_large", `${cause}, under different spellings. Join them into one.`);
    }
    const kept = matchLevels(column, condition);
    for (let row = 0; row < rows; row++) if (!kept[column.codes[row]]) selected[row] = 0;
  }
  return selected;
}

/** The indexes at which a mask is 1. */
export function indexesOf(mask: Uint8Array): Uint32Array {
  const indexes = new Uint32Array(mask.length);
  let count = 0;
  for (let index = 0; index < mask.length; index++) if (mask[index]) indexes[count++] = index;
  return indexes.slice(0, count);
}
