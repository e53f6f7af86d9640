import { setImmediate } from "node:timers/promises";
import Papa from "papaparse";
import type { Frame, FrameColumn } from "../analysis/frame.ts";

/** A few milliseconds' work. */
const CELLS_PER_CHUNK = 10_000;
/** What a spreadsheet would run, by OWASP's list. A negative number is only a number. */
const FORMULA = /^(?!-\d+(\.\d+)?$)[=+\-@\t\r]/;

function lines(rows: unknown[][]): string {
  return `${Papa.unparse(rows, { newline: "\n", escapeFormulae: FORMULA })}\n`;
}

function cellOf(column: FrameColumn, row: number): string | number | null {
  const cell = "values" in column ? column.values[row] : column.levels[column.codes[row]];
  return Number.isNaN(cell) ? null : cell;
}

/** Gives way to other work between chunks. */
export async function* csvChunks(frame: Frame): AsyncGenerator<string> {
  if (frame.length === 0) return;
  yield lines([frame.map((column) => column.name)]);
  const [first] = frame;
  const rows = ("values" in first ? first.values : first.codes).length;
  const step = Math.ceil(CELLS_PER_CHUNK / frame.length);
  for (let from = 0; from < rows; from += step) {
    await setImmediate();
    const length = Math.min(step, rows - from);
    yield lines(Array.from({ length }, (_, row) => frame.map((column) => cellOf(column, from + row))));
  }
}
