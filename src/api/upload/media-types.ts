import type { InputFile } from "../../data/read-dataset.ts";

export const FORM = "multipart/form-data";

/** The types that are advertised, with the format that each is read as. */
export const mainTypes = new Map<string, InputFile["format"]>([
  ["text/csv", "csv"],
  ["text/tab-separated-values", "csv"],
  ["application/json", "json"],
  ["application/jsonl", "jsonl"],
  ["application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "xlsx"],
  ["application/zip", "zip"],
  ["text/plain", undefined],
  ["application/octet-stream", undefined],
]);

/** Where the format is `undefined`, the type says nothing of it, and the file's name decides. */
export const formatOfType = new Map<string, InputFile["format"]>([
  ...mainTypes,
  ["application/csv", "csv"],
  ["text/tsv", "csv"],
  ["application/x-ndjson", "jsonl"],
  ["application/x-jsonlines", "jsonl"],
  ["application/x-zip-compressed", "zip"],
  // What Windows calls a CSV file, and what curl calls any body.
  ["application/vnd.ms-excel", undefined],
  ["application/x-www-form-urlencoded", undefined],
]);
