import { InputError } from "../notices.ts";

/** The most that one dataset may hold, over all its files. */
export const limits = {
  /** Just under the longest string that V8 can make. */
  bytes: 500_000_000,
  /** Per file. JSON is parsed whole, and takes several times its size in memory. */
  jsonBytes: 100_000_000,
  /** What all zips and workbooks unpack to. */
  unpackedBytes: 1_000_000_000,
  /** Per workbook, which is also parsed whole. A full sheet of eight columns unpacks to about 300 MB. */
  workbookBytes: 400_000_000,
  /** Per workbook: the rows times the columns of its sheets, from A1 to the last filled cell. */
  workbookCells: 20_000_000,
  /** A line of CSV is split into cells before they can be counted. */
  lineLength: 20_000_000,
  files: 10_000,
  /** Per zip, with its folders and the files that are skipped. */
  zipEntries: 100_000,
  rows: 10_000_000,
  columns: 2_000,
  /** Rows times columns. */
  cells: 100_000_000,
  participants: 100_000,
  arms: 1_000,
} as const;

const SPLIT = "Split the study into several datasets.";
const TRIM = "Leave out the columns that no fit needs, or split the study into several datasets.";

const wording = {
  bytes: ["bytes", TRIM],
  jsonBytes: ["bytes of JSON in one file", "Save the log as CSV or JSON Lines."],
  unpackedBytes: ["bytes when unpacked", TRIM],
  workbookBytes: ["bytes in one unpacked workbook", "Save the log's sheet as CSV."],
  workbookCells: ["cells in one workbook", "Delete any stray cells far from the log, or save its sheet as CSV."],
  lineLength: ["characters in one line", "Give each trial a line of its own."],
  files: ["files", "Join them into fewer."],
  zipEntries: ["entries in one zip", "Pack the logs alone."],
  rows: ["rows", SPLIT],
  columns: ["columns", "Leave out the columns that no fit needs."],
  cells: ["cells (rows times columns)", TRIM],
  participants: ["participants", `Check that the participant column holds IDs. ${SPLIT}`],
  arms: ["arms", "Check that the choice and advice columns hold arms."],
} as const;

export function checkLimit(limit: keyof typeof wording, count: number, source: string): void {
  if (count <= limits[limit]) return;
  const [unit, remedy] = wording[limit];
  throw new InputError(
    "too_large",
    `${source}: over the limit of ${limits[limit].toLocaleString("en")} ${unit}. ${remedy}`,
  );
}

export function checkShape(rows: number, columns: number, source: string): void {
  checkLimit("rows", rows, source);
  checkLimit("columns", columns, source);
  checkLimit("cells", rows * columns, source);
}
