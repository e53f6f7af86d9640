// Finding the row that names the columns, for text files and sheets alike.
import { InputError } from "../../notices.ts";
import { numberIn } from "../cells.ts";
import type { TableOptions } from "./options.ts";

/** The header is looked for in this many rows. */
export const SEARCHED_ROWS = 100;

export interface TextRow {
  /** The line or row, from 1. */
  position: number;
  /** Trimmed. */
  cells: string[];
}

export interface Header extends TextRow {
  /** How many distinct names in it the caller knows. */
  known: number;
  /** A row above it that looks like a trial, not like a title. */
  trialAbove?: number;
}

function countFilled(cells: readonly string[]): number {
  return cells.reduce((count, cell) => count + Number(cell !== ""), 0);
}

/**
 * Takes the first row with three known names, or else with two. Failing that, it takes the first row that is more than
 * half as full as the fullest, which passes over a title.
 */
export function findHeader(rows: readonly TextRow[], { isHeaderCell, headerRow }: TableOptions): Header | undefined {
  const scored = rows.map((row) => ({
    ...row,
    known: new Set(row.cells.filter((cell) => cell !== "" && isHeaderCell(cell))).size,
    filled: countFilled(row.cells),
  }));
  if (headerRow !== undefined) return scored.find((row) => row.position === headerRow && row.filled > 0);
  const fullest = Math.max(...scored.map((row) => row.filled));
  const header =
    scored.find((row) => row.known >= 3) ??
    scored.find((row) => row.known === 2) ??
    scored.find((row) => row.filled > fullest / 2 || (row.known > 0 && row.filled > 1));
  if (!header) return undefined;
  const trialAbove = scored
    .slice(0, scored.indexOf(header))
    .find(
      ({ cells, filled }) =>
        filled > Math.max(2, header.filled / 2) && cells.map(numberIn).filter(Number.isFinite).length >= 2,
    );
  return { ...header, trialAbove: trialAbove?.position };
}

/** Sorting a sheet can move its header down, and skipping what is above it would lose trials. */
export function checkAbove({ position, trialAbove }: Header, file: string, unit: string): void {
  if (trialAbove === undefined) return;
  throw new InputError(
    "malformed_file",
    `${file}, ${unit} ${trialAbove}: this looks like a trial, but the columns are named below it, in ${unit} ${position}. ` +
      `Move the names to the top, or set \`headerRow\` to ${position} to skip all that is above them.`,
  );
}

export function emptyHeader(file: string, unit: string, headerRow: number): InputError {
  return new InputError(
    "malformed_file",
    `${file}, ${unit} ${headerRow}: there are no column names here. Correct \`headerRow\`, or leave it out.`,
  );
}

/** Makes a test for the header coming again, as it does in joined files. The test throws if its columns have moved. */
export function repeatedHeaderTest(
  header: Header,
  { isHeaderCell }: TableOptions,
  file: string,
  unit: string,
): (cells: readonly string[], position: number) => boolean {
  const names = header.cells;
  const known = new Set(names.filter((name) => name !== "" && isHeaderCell(name)));
  const probe = Math.max(
    0,
    names.findIndex((name) => known.has(name)),
  );
  const suspects = new Set([...names.filter((name) => name !== ""), names[probe]]);
  return (cells, position) => {
    if (!suspects.has(cells[probe])) return false;
    if (names.every((name, index) => name === (cells[index] ?? "")) && countFilled(cells) === countFilled(names)) {
      return true;
    }
    if (new Set(cells.filter((cell) => known.has(cell))).size < 3) return false;
    throw new InputError(
      "malformed_file",
      `${file}, ${unit} ${position}: the columns are named again, but not as in ${unit} ${header.position}. ` +
        "Give the parts as separate files, whose columns may differ.",
    );
  };
}
