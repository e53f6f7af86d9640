// Files -> tables of text (formats/) -> named columns -> one log -> a dataset.
import { InputError, quoteSome, type Notice } from "../notices.ts";
import { banditDataset } from "./bandit.ts";
import { nameColumns, type NamedTable } from "./column-names.ts";
import type { Dataset } from "./dataset.ts";
import { readTable, type InputFile as FormatFile } from "./formats/index.ts";
import { readRows } from "./formats/json.ts";
import type { Table } from "./formats/table.ts";
import { checkLimit, checkShape } from "./limits.ts";
import { Log } from "./log.ts";
import type { ReadOptions } from "./read-options.ts";

export interface InputFile extends FormatFile {
  /** Default: `trials`. A `participants` file has one row per participant, and is joined to the trials by ID. */
  role?: "trials" | "participants";
}

const interpreters = { bandit: banditDataset };

function prepare(table: Table, warnings: Notice[]): NamedTable {
  if (table.positions.length === 0) {
    throw new InputError(
      "no_rows",
      `${table.file} has no trials. A log names its columns, then has one row per trial.`,
    );
  }
  const prepared = nameColumns(table, warnings);
  const ids = prepared.named.get("participant");
  if (ids?.roundedRow !== undefined) {
    throw new InputError(
      "invalid_cell",
      `${table.file}, ${table.unit} ${table.positions[ids.roundedRow]}, column ${quoteSome([ids.name])}: ` +
        "the ID has more digits than a number keeps. Put the IDs in quotes.",
    );
  }
  return prepared;
}

function interpret(tables: readonly Table[], { kind = "bandit" }: ReadOptions): Dataset {
  const found: Notice[] = [];
  const prepared = tables.map((table) => prepare(table, found));
  const warnings = [...new Map(found.map((warning) => [warning.message, warning])).values()];
  for (const name of ["block", "trial"]) {
    const having = prepared.find((table) => table.named.has(name));
    const lacking = prepared.find((table) => !table.named.has(name));
    if (having && lacking) {
      throw new InputError(
        "missing_column",
        `${lacking.file} has no column "${name}", but ${having.file} does. Give it in every file or in none.`,
      );
    }
  }
  return interpreters[kind](new Log(prepared), warnings);
}

/** Reads one study from its files, or rejects with an InputError. It is CPU-bound: a server runs it on a thread. */
export async function readDataset(files: readonly InputFile[], options: ReadOptions = {}): Promise<Dataset> {
  if (files.length === 0) throw new InputError("no_files", "No file was given. Give a CSV or JSON choice log.");
  checkLimit("files", files.length, "The dataset");
  const bytes = files.reduce((sum, file) => sum + file.bytes.length, 0);
  checkLimit("bytes", bytes, "The dataset");
  let rows = 0;
  let width = 0;
  const tables = files.map((file) => {
    const table = readTable(file);
    rows += table.positions.length;
    width = Math.max(width, table.columns.length);
    checkShape(rows, width, "The dataset");
    return table;
  });
  return interpret(tables, options);
}

/** Reads row objects as it would the same rows in a JSON file. */
export function datasetFromRows(rows: readonly unknown[], options: ReadOptions = {}): Dataset {
  return interpret([readRows("The array", rows)], options);
}
