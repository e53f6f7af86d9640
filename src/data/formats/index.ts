import { InputError, type Notice } from "../../notices.ts";
import { checkLimit } from "../limits.ts";
import { readCsv } from "./csv.ts";
import { readJson } from "./json.ts";
import type { TableOptions } from "./options.ts";
import type { Table } from "./table.ts";

export interface InputFile {
  /** Shown in messages. */
  name: string;
  bytes: Uint8Array;
  /** Default: `json` if the name ends in .json, else `csv`. */
  format?: "csv" | "json" | "jsonl" | "xlsx" | "zip";
}

export function decodeText({ name, bytes }: InputFile): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(
      "not_utf8",
      `${name} is not UTF-8 text. Save it again as UTF-8 (in a spreadsheet: "CSV UTF-8").`,
    );
  }
}

export function readTable(file: InputFile): Table {
  const format = file.format ?? (/\.json$/i.test(file.name) ? "json" : "csv");
  if (format === "csv") return readCsv(file.name, decodeText(file));
  checkLimit("jsonBytes", file.bytes.length, file.name);
  return readJson(file.name, decodeText(file));
}

export { readRows } from "./json.ts";

export async function readTables(
  files: readonly InputFile[],
  _options: TableOptions,
): Promise<{ tables: Table[]; warnings: Notice[] }> {
  return { tables: files.map(readTable), warnings: [] };
}
