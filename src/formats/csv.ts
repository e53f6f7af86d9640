import Papa from "papaparse";
import { checkLimit } from "../data/limits.ts";
import { InputError, quoteSome, type Notice } from "../notices.ts";
import { isOurCsv, unguarded } from "./csv-guard.ts";
import {
  checkHeader,
  emptyHeader,
  findHeader,
  SEARCHED_ROWS,
  skippedRowTest,
  type Header,
  type TextRow,
} from "./header.ts";
import type { TableOptions } from "./options.ts";
import { TableBuilder, type Table } from "./table.ts";

const NAMED_DELIMITERS: Record<string, string> = { comma: ",", semicolon: ";", tab: "\t", space: " " };
const USUAL_DELIMITERS = [",", ";", "\t"];
/** These also occur in titles, so they need three known names in their favour. */
const RARE_DELIMITERS = ["|", " "];
const SEARCHED_CHARACTERS = 1_000_000;

/** The end of a file, from the start of a line. */
interface Part {
  text: string;
  line: number;
  isOurs?: boolean;
}

interface CsvRow extends TextRow {
  /** Where it starts in the part. */
  offset: number;
  badQuotes: boolean;
}

interface Layout {
  delimiter: string;
  header?: Header;
}

function fromLine({ text, line, isOurs }: Part, wanted: number): Part {
  let offset = 0;
  for (; line < wanted && offset < text.length; line++) offset = text.indexOf("\n", offset) + 1 || text.length;
  return { text: text.slice(offset), line, isOurs };
}

function tidy(cell: string): string {
  const trimmed = cell.trim();
  // The parser sees no quotes after a space (`a, "b"`), or after the byte-order mark of a joined file.
  const quoted = trimmed !== cell && cell[0] !== '"' && /^".*"$/.test(trimmed);
  return quoted ? trimmed.slice(1, -1).replaceAll('""', '"').trim() : trimmed;
}

/** Visits the rows that are not empty, until `visit` returns false. */
function eachRow({ text, line, isOurs }: Part, delimiter: string, visit: (row: CsvRow) => boolean): void {
  let nextBreak = text.indexOf("\n");
  let offset = 0;
  Papa.parse<string[]>(text, {
    delimiter,
    // CRLF leaves a "\r" that goes with the other space around cells.
    newline: "\n",
    // Fast mode would split the whole text into lines at once.
    fastMode: false,
    step({ data: cells, errors, meta }, parser) {
      const row = { position: line, cells, offset, badQuotes: errors.length > 0 };
      offset = meta.cursor;
      for (; nextBreak !== -1 && nextBreak < offset; line++) nextBreak = text.indexOf("\n", nextBreak + 1);
      let empty = !row.badQuotes;
      for (let index = 0; index < cells.length; index++) {
        cells[index] = isOurs ? unguarded(cells[index]).trim() : tidy(cells[index]);
        empty &&= cells[index] === "";
      }
      if (!empty && !visit(row)) parser.abort();
    },
  });
}

function headerWith(delimiter: string, part: Part, options: TableOptions): Header | undefined {
  const rows: TextRow[] = [];
  let rest = { ...part, text: part.text.slice(0, SEARCHED_CHARACTERS) };
  for (let more = true, tries = 1; more && rows.length < SEARCHED_ROWS; tries++) {
    more = false;
    // With the wrong delimiter, every quoted row is parsed to the end of the text. So each try sees fewer lines.
    const end = rest.text.indexOf("\n", SEARCHED_CHARACTERS / tries ** 2) + 1 || undefined;
    eachRow({ ...rest, text: rest.text.slice(0, end) }, delimiter, ({ position, cells, badQuotes }) => {
      // A title such as `"Slots" pilot` is not CSV, and would swallow the lines below it.
      rows.push({ position, cells: badQuotes ? cells.slice(0, 1).map((cell) => cell.split("\n")[0]) : cells });
      if (badQuotes) [more, rest] = [true, fromLine(rest, position + 1)];
      return !badQuotes && rows.length < SEARCHED_ROWS;
    });
  }
  return findHeader(rows, options);
}

function findLayout(part: Part, stated: string | undefined, options: TableOptions): Layout {
  const layout = (delimiter: string): Layout => ({ delimiter, header: headerWith(delimiter, part, options) });
  if (stated) return layout(stated);
  const known = ({ header }: Layout): number => header?.known ?? 0;
  // Without known names, decimal commas can split a row of numbers into more cells than the header has.
  const words = ({ header }: Layout): number => header?.cells.filter((cell) => /\p{L}/u.test(cell)).length ?? 0;
  const usual = USUAL_DELIMITERS.map(layout).sort((a, b) => known(b) - known(a) || words(b) - words(a));
  const [best] = usual;
  if (known(best) >= 2) return best;
  const rare = RARE_DELIMITERS.map(layout);
  // With no header there are no words to go by, and the first row may be left in one piece.
  const splitsData = ({ header }: Layout): boolean =>
    best.header?.cells.length === 1 && header?.position === best.header.position && header.isData === true;
  return rare.find((each) => known(each) >= 3) ?? [...usual, ...rare].find(splitsData) ?? best;
}

/** Refuses an oversized file in a fraction of the time that parsing it would take. */
function checkLines(file: string, text: string): void {
  let filled = 0;
  for (let start = 0, end = 0; start < text.length; start = end + 1) {
    end = text.indexOf("\n", start);
    if (end === -1) end = text.length;
    checkLimit("lineLength", end - start, file);
    if (end - start > 1) filled++;
  }
  checkLimit("rows", filled - SEARCHED_ROWS, file);
}

function unevenRow(file: string, { position, cells }: TextRow, names: string[], delimiter: string): InputError {
  const remedy =
    names.filter((name) => name !== "").length === 1
      ? "A line must name the columns, separated by commas, semicolons or tabs; or set `delimiter` and `headerRow`."
      : cells.length < names.length
        ? `It ends before the column ${quoteSome([names[cells.length]])}. Give every row a cell per column, even if ` +
          "empty, and delete any notes or totals."
        : `It goes on after the column ${quoteSome(names.slice(-1))}. Name every column, and put quotes around any ` +
          `cell that holds ${delimiter === "," ? "a comma, as a decimal comma does" : JSON.stringify(delimiter)}.`;
  return new InputError(
    "malformed_file",
    `${file}, line ${position}: the row has ${cells.length} cells, but the header (${quoteSome(names, 12)}) has ${names.length}. ${remedy}`,
  );
}

function unclosedQuote(file: string, { position, cells }: TextRow, names: string[]): InputError {
  // The cell in question runs on to the next quote that could end it, or to the end of the file.
  const index = cells.findIndex((cell, at) => /["\n]/.test(cell) || at === cells.length - 1);
  return new InputError(
    "malformed_file",
    `${file}, line ${position}: a quoted cell in column ${names[index] ? quoteSome([names[index]]) : index + 1} is not ` +
      'closed properly. End it with ", and write a quote inside it as "".',
  );
}

/**
 * R's write.table starts each row with its number, and leaves that column out of the header. Between commas the number
 * must be in quotes, since a decimal comma also makes a row one cell too long.
 */
function startsWithRowName({ cells, offset }: CsvRow, width: number, text: string, delimiter: string): boolean {
  const fits = cells.length === width + 1 && cells[width] !== "" && /^\d+$/.test(cells[0]);
  return fits && (delimiter !== "," || text[offset] === '"');
}

function readBody(
  file: string,
  part: Part,
  layout: Required<Layout>,
  options: TableOptions,
  warnings: Notice[],
): Table {
  const { delimiter, header } = layout;
  const builder = new TableBuilder(file, "line");
  const names = header.cells;
  const width = names.findLastIndex((name) => name !== "") + 1;
  for (const name of names) builder.addColumn(name);
  const isSkipped = skippedRowTest(header, options, file, "line");
  let first: TextRow | undefined;
  let rowNames: Set<string> | undefined;
  let shortLastRow: Table["shortLastRow"];

  eachRow(part, delimiter, (row) => {
    const { cells, position } = row;
    // Further up, a short row may have lost any of its cells, so that `keep` would test the wrong one.
    if (shortLastRow) throw shortLastRow.refusal;
    if (row.badQuotes) throw unclosedQuote(file, row, position === header.position ? [] : names);
    if (position === header.position || isSkipped(cells, position)) {
      rowNames?.clear();
      return true;
    }
    if (!first) {
      first = { position, cells: [...cells] };
      if (startsWithRowName(row, names.length, part.text, delimiter)) rowNames = new Set();
    }
    if (rowNames) {
      if (rowNames.has(cells[0]) || cells.length === names.length) throw unevenRow(file, first, names, delimiter);
      rowNames.add(cells.shift()!);
    }
    if (cells.length < width && options.keep && position > first.position) {
      shortLastRow = { position, refusal: unevenRow(file, row, names, delimiter) };
    } else if (cells.length < width || (cells.length > names.length && cells.slice(names.length).some(Boolean))) {
      throw unevenRow(file, row, names, delimiter);
    }
    builder.addRow(position);
    for (let index = Math.min(cells.length, names.length); index-- > 0;) builder.setCell(index, cells[index]);
    return true;
  });
  if (rowNames && part.text[0] !== '"') {
    warnings.push({
      code: "row_names",
      message:
        `${file}: every row has one cell more than the header, so its first cell was skipped as one of R's row names. ` +
        "If it is the last column that lacks a name, name it.",
    });
  }
  return { ...builder.finish(), delimiter, headerRow: header.position, shortLastRow };
}

function locate(whole: string, options: TableOptions): { part: Part; layout: Layout } {
  const isOurs = isOurCsv(whole);
  // A lone CR ends a line too, and DOS's `copy` ends joined files with Ctrl-Z.
  const text = (whole.endsWith("\x1a") ? whole.slice(0, -1) : whole).replace(/\r(?!\r?\n)/g, "\n");
  const declared = /^"?sep=([^\r\n])"?[,;\t\r]*\n/i.exec(text)?.[1];
  const part = fromLine({ text: isOurs ? whole : text, line: 1, isOurs }, options.headerRow ?? (declared ? 2 : 1));
  const stated = options.delimiter && (NAMED_DELIMITERS[options.delimiter] ?? options.delimiter);
  return { part, layout: findLayout(part, stated ?? (isOurs ? "," : declared), options) };
}

/** Whether some line of the text names columns that the caller knows. */
export function hasKnownHeader(text: string, options: TableOptions): boolean {
  return (locate(text, options).layout.header?.known ?? 0) >= 2;
}

/** Reads delimited text. What is above the header is skipped, and so are empty rows and repeats of the header. */
export function readCsv(file: string, text: string, options: TableOptions, warnings: Notice[]): Table {
  const { part, layout } = locate(text, options);
  checkLines(file, part.text);
  const { delimiter, header } = layout;
  if (!header) {
    if (options.headerRow !== undefined) throw emptyHeader(file, "line", options.headerRow);
    return new TableBuilder(file, "line").finish();
  }
  checkHeader(header, file, "line");
  if (delimiter === " " && header.cells.slice(1, -1).includes("")) {
    throw new InputError(
      "malformed_file",
      `${file}, line ${header.position}: the columns are lined up with spaces, which hides empty cells. Save it as CSV.`,
    );
  }
  return readBody(file, fromLine(part, header.position), { delimiter, header }, options, warnings);
}
