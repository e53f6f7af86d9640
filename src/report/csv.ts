import { setImmediate } from "node:timers/promises";
import Papa from "papaparse";
import type { Frame, FrameColumn } from "../data/frame.ts";
import { FORMULA } from "../formats/csv-guard.ts";

/** A few milliseconds' work. */
const CELLS_PER_CHUNK = 10_000;

function lines(rows: unknown[][]): string {
  return `${Papa.unparse(rows, { newline: "\n", escapeFormulae: FORMULA })}\n`;
}

function cellOf(column: FrameColumn, row: number): string | number | null {
  const cell = "values" in column ? column.values[row] : column.levels[column.codes[row]];
  return Number.isNaN(cell) ? null : cell;
}

/** Gives way to other work between chunks. */
export async function* rowChunks(frame: Frame): AsyncGenerator<(string | number | null)[][]> {
  const [first] = frame;
  const rows = ("values" in first ? first.values : first.codes).length;
  const step = Math.ceil(CELLS_PER_CHUNK / frame.length);
  for (let from = 0; from < rows; from += step) {
    await setImmediate();
    const length = Math.min(step, rows - from);
    yield Array.from({ length }, (_, row) => frame.map((column) => cellOf(column, from + row)));
  }
}

export async function* csvChunks(frame: Frame): AsyncGenerator<string> {
  if (frame.length === 0) return;
  yield lines([frame.map((column) => column.name)]);
  for await (const rows of rowChunks(frame)) yield lines(rows);
}

/** Whether CSV would put a quote before any name or level. */
export function isAltered(frame: Frame): boolean {
  return frame.some(
    (column) => FORMULA.test(column.name) || ("levels" in column && column.levels.some((level) => FORMULA.test(level))),
  );
}
