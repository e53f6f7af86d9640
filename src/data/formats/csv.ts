import Papa from "papaparse";
import { InputError, quoteSome } from "../../notices.ts";
import { TableBuilder, type Table } from "./table.ts";

function isBlank(cell: string): boolean {
  return cell.trim() === "";
}

function unevenRow(place: string, cells: string[], header: string[]): InputError {
  const remedy =
    header.filter((name) => name !== "").length === 1
      ? "The first line must name the columns, separated by commas."
      : cells.length < header.length
        ? `It ends before the column ${quoteSome([header[cells.length]])}. Give every row a cell per column, even if empty.`
        : "Put quotes around any cell that holds a comma, and write decimals with a point.";
  return new InputError(
    "malformed_file",
    `${place}: the row has ${cells.length} cells, but the header (${quoteSome(header, 12)}) has ${header.length}. ${remedy}`,
  );
}

/** Reads comma-separated text whose first row names the columns. Empty rows are skipped. */
export function readCsv(file: string, text: string): Table {
  const builder = new TableBuilder(file, "line");
  // With "\n" as the line end, CRLF leaves a "\r" that goes with the other space around cells.
  const newline = text.includes("\n") ? "\n" : "\r";
  let header: string[] | undefined;
  let nextLine = 1;
  let nextBreak = text.indexOf(newline);

  Papa.parse<string[]>(text, {
    delimiter: ",",
    newline,
    // Fast mode would split the whole text into lines at once.
    fastMode: false,
    step({ data: cells, errors, meta }) {
      const line = nextLine;
      for (; nextBreak !== -1 && nextBreak < meta.cursor; nextLine++) nextBreak = text.indexOf(newline, nextBreak + 1);
      if (errors.length > 0) {
        throw new InputError(
          "malformed_file",
          `${file}, line ${line}: a quoted cell is not closed properly. End it with ", and write a quote inside it as "".`,
        );
      }
      if (cells.every(isBlank)) return;
      if (!header) {
        header = cells.map((cell) => cell.trim());
        for (const name of header) builder.addColumn(name);
        return;
      }
      const width = header.length;
      if (cells.length < width || (cells.length > width && !cells.slice(width).every(isBlank))) {
        throw unevenRow(`${file}, line ${line}`, cells, header);
      }
      builder.addRow(line);
      for (let index = 0; index < width; index++) builder.setCell(index, cells[index]);
    },
  });
  return builder.finish();
}
