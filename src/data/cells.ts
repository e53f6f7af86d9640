// What the text of one cell means.

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const MISSING = /^(|na|n\/a|nan|none|null)$/i;

/** NaN unless the cell is a plain decimal number. `Number` alone would also take "" and "0x10". */
export function numberIn(cell: string): number {
  return DECIMAL.test(cell) ? Number(cell) : NaN;
}

export function isMissing(cell: string): boolean {
  return MISSING.test(cell);
}
