// The quote that our CSV files put before text that a spreadsheet would run, and how a reader knows to take it off.

/**
 * What a spreadsheet would run, by OWASP's list. A signed number is only a number. Text that has quotes before such a
 * start gets one more, or it would lose its own on the way back.
 */
export const FORMULA = /^'*(?![+-](\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$)[=+\-@\t\r]/i;

/** A guard, or a lone CR, which in other files ends a line. */
const READS_OTHERWISE = /(?:^|[,\n])"'+[=+\-@\t\r]|\r(?!\r?\n)/;
/** What makes Papa.unparse put a cell in double quotes. */
const NEEDS_QUOTES = /[",\r\n\ufeff]|^ | $/;

function isGuarded(cell: string): boolean {
  return cell[0] === "'" && FORMULA.test(cell);
}

export function unguarded(cell: string): string {
  return isGuarded(cell) ? cell.slice(1) : cell;
}

/**
 * Whether it matters whose a text is, and every cell is written just as we write it. Other programs quote either all
 * text or only what needs it, so `'=x` in their files stays as it is.
 */
export function isOurCsv(text: string): boolean {
  if (!READS_OTHERWISE.test(text)) return false;
  for (let start = 0, end; start < text.length; start = end + 1) {
    const isQuoted = text[start] === '"';
    end = start;
    // A doubled quote ends one stretch and opens the next.
    while (isQuoted && text[end] === '"') end = text.indexOf('"', end + 1) + 1 || Infinity;
    while (!isQuoted && end < text.length && text[end] !== "," && text[end] !== "\n") end++;
    if (text[end] !== "," && text[end] !== "\n") return false;
    const cell = isQuoted ? text.slice(start + 1, end - 1) : text.slice(start, end);
    if (FORMULA.test(cell) ? !isQuoted || !isGuarded(cell) : isQuoted !== NEEDS_QUOTES.test(cell)) return false;
  }
  return true;
}
