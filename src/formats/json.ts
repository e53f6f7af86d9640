import { checkLimit, checkShape } from "../data/limits.ts";
import { InputError, quoteSome } from "../notices.ts";
import { checkJsonSize, LOG_JSON } from "./json-size.ts";
import { TableBuilder, type Table } from "./table.ts";

const SHAPE = 'Give an array with one object per trial, such as [{"participant": "p1", "choice": 2, "reward": 56}].';
const WRAPPER_KEYS = /^(trials|data|rows|records|results)$/i;

type Fields = Record<string, unknown>;

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function isRows(value: unknown): value is unknown[] {
  return Array.isArray(value) && isFields(value[0]);
}

function isScalar(value: unknown): boolean {
  return typeof value !== "object" || value === null;
}

/** Takes row objects one by one. A key that a row lacks, or holds null in, is an empty cell. */
class RowReader {
  readonly builder: TableBuilder;
  readonly #indexes = new Map<string, number>();
  readonly #place: string;

  constructor(file: string, unit: Table["unit"]) {
    this.builder = new TableBuilder(file, unit);
    this.#place = `${file}, ${unit}`;
  }

  add(row: unknown, position: number): void {
    if (row !== null && !isFields(row)) {
      throw new InputError("malformed_file", `${this.#place} ${position}: this is not an object. ${SHAPE}`);
    }
    const entries = Object.entries(row ?? {});
    if (entries.every(([, value]) => value === null || value === "")) return;
    this.builder.addRow(position);
    for (const [key, value] of entries) {
      let index = this.#indexes.get(key.trim());
      if (index === undefined) this.#indexes.set(key.trim(), (index = this.builder.addColumn(key.trim())));
      if (typeof value === "number") this.builder.setNumber(index, value);
      else this.builder.setCell(index, this.#textOf(value, key, position));
    }
  }

  #textOf(value: unknown, key: string, position: number): string {
    if (typeof value === "string" || typeof value === "bigint" || value === null) return String(value ?? "");
    try {
      return JSON.stringify(value) ?? "";
    } catch {
      throw new InputError(
        "malformed_file",
        `${this.#place} ${position}, column ${quoteSome([key])}: the value is nested too deeply. Use text or a number.`,
      );
    }
  }
}

export function readRows(file: string, rows: Iterable<unknown>): Table {
  const reader = new RowReader(file, "row");
  let position = 0;
  for (const row of rows) reader.add(row, ++position);
  return reader.builder.finish();
}

/** The rows of a wrapper such as {"participant": "p1", "trials": […]}, whose plain values apply to each row. */
function* wrappedRows(file: string, wrapper: Fields, rows: readonly unknown[]): Iterable<unknown> {
  const plain = Object.entries(wrapper).filter(([, value]) => isScalar(value));
  checkShape(rows.length, plain.length, file);
  const shared = plain.filter(([key]) => !rows.some((row) => isFields(row) && Object.hasOwn(row, key)));
  const fields = Object.fromEntries(shared);
  for (const row of rows) yield shared.length > 0 && isFields(row) ? { ...fields, ...row } : row;
}

/** An item of an array, or a line, is one row, or one participant with their `trials`. */
function rowsOfItem(file: string, item: unknown): Iterable<unknown> {
  return isFields(item) && isRows(item.trials) ? wrappedRows(file, item, item.trials) : [item];
}

function* namedRows(file: string, names: readonly unknown[], rows: readonly unknown[]): Iterable<unknown> {
  if (!names.every((name) => typeof name === "string") || new Set(names).size < names.length) {
    throw new InputError("malformed_file", `${file}: its rows are arrays, but no distinct names come first. ${SHAPE}`);
  }
  for (const [before, row] of rows.entries()) {
    if (!Array.isArray(row) || row.length !== names.length) {
      const problem = `this is not an array of ${names.length} values, one per column`;
      throw new InputError("malformed_file", `${file}, row ${before + 1}: ${problem}. ${SHAPE}`);
    }
    yield Object.fromEntries(names.map((name, index) => [name, row[index]]));
  }
}

/** Columns as arrays, or as objects keyed by row number, which is what pandas writes by default. */
function* rowsOfColumns(file: string, columns: [string, unknown][]): Iterable<unknown> {
  const keys = Object.keys(Object(columns[0]?.[1]));
  const isColumn = ([, cells]: [string, unknown]): boolean =>
    !isScalar(cells) &&
    Object.keys(cells as Fields).length === keys.length &&
    keys.every((key) => /^\d+$/.test(key) && Object.hasOwn(cells as Fields, key));
  if (columns.length === 0 || !columns.every(isColumn)) {
    throw new InputError(
      "malformed_file",
      `${file} holds neither an array of rows nor columns of one length. ${SHAPE}`,
    );
  }
  checkShape(keys.length, columns.length, file);
  for (const key of keys) yield Object.fromEntries(columns.map(([name, cells]) => [name, (cells as Fields)[key]]));
}

function* rowsOf(file: string, value: unknown): Iterable<unknown> {
  if (Array.isArray(value)) {
    if (Array.isArray(value[0]) && !isRows(value[0])) return yield* namedRows(file, value[0], value.slice(1));
    for (const item of value.flatMap((part) => (isRows(part) ? part : [part]))) yield* rowsOfItem(file, item);
    return;
  }
  if (!isFields(value)) throw new InputError("malformed_file", `${file} does not hold a JSON array. ${SHAPE}`);
  const { columns, data } = value;
  if (Array.isArray(columns) && Array.isArray(data) && !isRows(data)) return yield* namedRows(file, columns, data);
  const arrays = Object.keys(value).filter((key) => isRows(value[key]));
  const usual = arrays.filter((key) => WRAPPER_KEYS.test(key));
  const candidates = usual.length > 0 ? usual : arrays;
  if (candidates.length > 1) {
    const problem = `holds several arrays of rows (${quoteSome(candidates)}). Keep one, or name the log's "trials".`;
    throw new InputError("malformed_file", `${file} ${problem}`);
  }
  // One of several columns can hold objects too.
  const isWrapper =
    usual.length === 1 || (arrays.length === 1 && Object.values(value).filter(Array.isArray).length < 3);
  if (!isWrapper) return yield* rowsOfColumns(file, Object.entries(value));
  for (const item of wrappedRows(file, value, value[candidates[0]] as unknown[])) yield* rowsOfItem(file, item);
}

function parse(text: string, place: string): unknown {
  checkLimit("jsonBytes", Buffer.byteLength(text), place);
  checkJsonSize(text, LOG_JSON, place);
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = (error as Error).message.replace(/\s+/g, " ");
    const offset = /at position (\d+)$/.exec(cause)?.[1];
    const line = offset && text.includes("\n") ? `, line ${text.slice(0, Number(offset)).split("\n").length}` : "";
    const remedy = /\bNaN\b/.test(cause) ? "JSON has no NaN: write null." : SHAPE;
    throw new InputError("malformed_file", `${place} is not valid JSON (${cause}${line}). ${remedy}`);
  }
}

export function readJson(file: string, text: string): Table {
  return readRows(file, text.trim() === "" ? [] : rowsOf(file, parse(text, file)));
}

/** Whether one line ends a value and the next begins another, with no comma between: never so in one JSON value. */
export function isJsonLines(text: string): boolean {
  return /^\s*[[{][^\r\n]*[\]}][ \t]*[\r\n]\s*[[{]/.test(text);
}

/** Each line holds a row, or an array of rows as in the results of JATOS. */
export function readJsonLines(file: string, text: string): Table {
  const reader = new RowReader(file, "line");
  let line = 0;
  for (const [match] of text.matchAll(/[^\r\n]*(?:\r*\n|\r|$)/g)) {
    line++;
    const source = match.trim();
    if (source === "") continue;
    const value = parse(source, `${file}, line ${line}`);
    for (const item of isRows(value) ? value : [value]) for (const row of rowsOfItem(file, item)) reader.add(row, line);
  }
  return reader.builder.finish();
}
