import { InputError, quoteSome, type Notice } from "../notices.ts";
import type { Table, TableColumn } from "./formats/table.ts";

const REQUIRED = ["participant", "choice", "reward"];
const OPTIONAL = ["block", "trial", "advice", "forced"];
const CANONICAL = [...REQUIRED, ...OPTIONAL];

export interface NamedTable extends Table {
  /** Keyed by the dataset's name for the column. Each keeps the file's own in `name`, for messages. */
  named: Map<string, TableColumn>;
}

/** Gives the canonical columns their canonical names, and checks that the required ones are there. */
export function nameColumns(table: Table, warnings: Notice[]): NamedTable {
  const headers = table.columns.map((column) => column.name);
  const hasParticipant = headers.some((header) => header.toLowerCase() === "participant");
  const named = new Map<string, TableColumn>();
  for (const column of table.columns) {
    // Row numbers from R and pandas, and the cells after a trailing comma, have no name.
    if (column.name === "") continue;
    const lower = column.name.toLowerCase();
    const name =
      lower === "subject" && !hasParticipant ? "participant" : CANONICAL.includes(lower) ? lower : column.name;
    const rival = named.get(name);
    if (rival) {
      throw new InputError(
        "repeated_column",
        `${table.file}: two columns (${quoteSome([rival.name, column.name])}) both name ${quoteSome([name])}. ` +
          "Rename or remove one.",
      );
    }
    named.set(name, column);
  }

  const absent = REQUIRED.filter((name) => !named.has(name));
  if (absent.length > 0) {
    const hint =
      named.size === 1
        ? "The first line must name the columns, separated by commas."
        : 'Rename the columns: a log needs "participant" (or "subject"), "choice" and "reward".';
    throw new InputError(
      "missing_column",
      `${table.file} has no column ${quoteSome(absent)}. Its columns are ${quoteSome(headers, 40)}. ${hint}`,
    );
  }

  // An optional column under another name would change the fit without any error.
  const others = [...named.keys()].filter((name) => !CANONICAL.includes(name));
  const subject = others.find((name) => name.toLowerCase() === "subject");
  if (subject) {
    const message = `IDs were read from "participant", not from "${subject}". If that is wrong, rename "participant".`;
    warnings.push({ code: "unused_column", message });
  }
  for (const name of OPTIONAL.filter((optional) => !named.has(optional))) {
    const alike = others.filter((other) => other.toLowerCase().includes(name));
    if (alike.length === 0) continue;
    warnings.push({
      code: "unused_column",
      message: `There is no column "${name}", and ${quoteSome(alike)} was not read as one. If it should be, rename it.`,
    });
  }
  return { ...table, named };
}
