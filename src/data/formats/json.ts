import { InputError, quoteSome } from "../../notices.ts";
import { TableBuilder, type Table } from "./table.ts";

const SHAPE = 'Give an array with one object per trial, such as [{"participant": "p1", "choice": 2, "reward": 56}].';

function textOf(value: unknown): string {
  if (typeof value === "string") return value;
  if (typeof value === "number" || typeof value === "bigint") return String(value);
  return value === null ? "" : (JSON.stringify(value) ?? "");
}

/** Reads row objects. A key that a row lacks, or holds null in, is an empty cell. */
export function readRows(file: string, rows: readonly unknown[]): Table {
  const builder = new TableBuilder(file, "row");
  const indexes = new Map<string, number>();
  for (const [before, row] of rows.entries()) {
    if (typeof row !== "object" || row === null || Array.isArray(row)) {
      throw new InputError("malformed_file", `${file}, row ${before + 1}: this is not an object. ${SHAPE}`);
    }
    builder.addRow(before + 1);
    for (const [key, value] of Object.entries(row)) {
      const name = key.trim();
      const index = indexes.get(name) ?? builder.addColumn(name);
      indexes.set(name, index);
      if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) builder.markRounded(index);
      let text: string;
      try {
        text = textOf(value);
      } catch {
        throw new InputError(
          "malformed_file",
          `${file}, row ${before + 1}, column ${quoteSome([name])}: the value is nested too deeply. Use text or a number.`,
        );
      }
      builder.setCell(index, text);
    }
  }
  return builder.finish();
}

export function readJson(file: string, text: string): Table {
  let rows: unknown;
  try {
    rows = JSON.parse(text);
  } catch (error) {
    const cause = (error as Error).message.replace(/\s+/g, " ");
    throw new InputError("malformed_file", `${file} is not valid JSON (${cause}). ${SHAPE}`);
  }
  if (!Array.isArray(rows)) throw new InputError("malformed_file", `${file} does not hold a JSON array. ${SHAPE}`);
  return readRows(file, rows);
}
