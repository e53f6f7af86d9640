import { InputError, quoteSome, type Notice } from "../notices.ts";
import { isMissing, numberIn } from "./cells.ts";
import type { Column, Dataset } from "./dataset.ts";
import { cellAt, type Log } from "./log.ts";
import { NOT_A_TRIAL, readParticipants } from "./participants.ts";

export type TrialOrder = Pick<Dataset, "participants" | "participantStart" | "startsBlock" | "inputRow">;

type Compare = (first: number, second: number) => number;

/** Orders blocks: numbered ones by value, so that 1 and 1.0 are one, then named ones as each participant met them. */
class Blocks {
  readonly #parts: { codes: Uint32Array; ranks: Float64Array; firstNamed: number; hasNames: boolean }[];

  constructor(log: Log) {
    this.#parts = log.partsOf("block").map((column) => {
      const numbers = [...new Set(column.levels.map(numberIn).filter(Number.isFinite))].sort((a, b) => a - b);
      const rankOf = new Map(numbers.map((number, rank) => [number, rank]));
      const ranks = log.readLevels(
        column,
        (cell) => (isMissing(cell) ? undefined : (rankOf.get(numberIn(cell)) ?? numbers.length)),
        `Give every row its block's number or name, or set the option \`columns.block\` to null if learning never resets. ${NOT_A_TRIAL}`,
      );
      return { codes: column.codes, ranks, firstNamed: numbers.length, hasNames: ranks.includes(numbers.length) };
    });
  }

  /** Takes one participant's rows, in input order. */
  rankNames(rows: Uint32Array): void {
    for (const { codes, ranks, firstNamed, hasNames } of this.#parts) {
      if (!hasNames) continue;
      for (let at = rows.length - 1; at >= 0; at--) {
        if (ranks[codes[rows[at]]] >= firstNamed) ranks[codes[rows[at]]] = firstNamed + at;
      }
    }
  }

  compare(first: number, second: number): number {
    for (const { codes, ranks } of this.#parts) {
      const step = ranks[codes[first]] - ranks[codes[second]];
      if (step !== 0) return step;
    }
    return 0;
  }

  keyOf(row: number): string {
    return this.#parts.map(({ codes, ranks }) => ranks[codes[row]]).join();
  }
}

function readTrialNumber(cell: string): number | undefined {
  const number = numberIn(cell);
  return Number.isFinite(number) ? number : undefined;
}

function describeRow(columns: readonly Column[], row: number): string {
  return columns.map((column) => `${column.name} ${quoteSome([cellAt(column, row)])}`).join(", ");
}

/** The columns that part all repeats among one participant's sorted rows. Those like a response time vary too much. */
function tellingColumns(log: Log, rows: Uint32Array, compare: Compare): Column[] {
  const repeats: Uint32Array[] = [];
  let most = 0;
  for (let start = 0, end = 1; end <= rows.length; end++) {
    if (end < rows.length && compare(rows[start], rows[end]) === 0) continue;
    if (end - start > 1) repeats.push(rows.subarray(start, end));
    most = Math.max(most, end - start);
    start = end;
  }
  const distinct = ({ codes }: Column, among: Uint32Array): number => new Set(among.map((row) => codes[row])).size;
  return log.columns
    .filter((column) => log.fieldOf(column.name) === undefined)
    .filter((column) => repeats.every((repeat) => distinct(column, repeat) === repeat.length))
    .filter((column) => distinct(column, rows) <= 2 * most)
    .sort((a, b) => a.levels.length - b.levels.length);
}

function repeatedTrial(log: Log, first: number, second: number, telling: readonly Column[]): InputError {
  const key = ["participant", "block", "trial"].flatMap((field) => log.partsOf(field));
  const headers = (columns: readonly Column[]): string[] => columns.map((column) => log.header(column, second));
  const remedy =
    telling.length > 0
      ? `The column ${headers(telling.slice(0, 4))
          .map((name) => quoteSome([name]))
          .join(" or ")} would tell them apart. If it marks blocks, set the option ` +
        `\`columns.block\` to ${JSON.stringify(headers([telling[0], ...log.partsOf("block")]))}; if it marks people, ` +
        "correct `columns.participant`; if it marks practice, drop those rows with `keep`."
      : "Remove one; or, if they belong to different blocks, name the columns that make a block in the option `columns.block`.";
  return new InputError(
    "repeated_trial",
    `${log.place(first)} and ${log.place(second)} are both ${describeRow(key, first)}. ${remedy}`,
  );
}

function resumedBlock(log: Log, row: number): InputError {
  const parts = log.partsOf("block");
  return log.cellError(
    "resumed_block",
    parts[0],
    row,
    `${describeRow(log.partsOf("participant"), row)} returns to ${describeRow(parts, row)} after another block. ` +
      'If it is a new block, name all the columns that make one in the option `columns.block`; if it is the same one, add a "trial" column.',
  );
}

/** Without trial numbers, a file given twice looks like a longer session. */
function joinedByFileOrder(log: Log, { participants, participantStart, inputRow }: TrialOrder): Notice[] {
  const participant = participants.find(
    (_, index) => !log.sameFile(inputRow[participantStart[index]], inputRow[participantStart[index + 1] - 1]),
  );
  if (participant === undefined) return [];
  const message =
    `The trials of ${quoteSome([participant])} come from several files, and were joined in the order given. ` +
    'Check that no file is a copy, or add a "trial" column.';
  return [{ code: "participant_in_many_files", message, participant }];
}

/** Each participant's rows stay in input order. */
export function groupByParticipant(log: Log, warnings: Notice[]): Omit<TrialOrder, "startsBlock"> {
  const { levels: participants, codes: owner } = readParticipants(log, warnings);
  const participantStart = new Uint32Array(participants.length + 1);
  for (let row = 0; row < owner.length; row++) participantStart[owner[row] + 1]++;
  for (let index = 0; index < participants.length; index++) participantStart[index + 1] += participantStart[index];
  const inputRow = new Uint32Array(log.rows);
  const next = participantStart.slice();
  for (let row = 0; row < owner.length; row++) inputRow[next[owner[row]]++] = row;
  return { participants, participantStart, inputRow };
}

/** In place. Returns false if they were in order already. */
export function reorderColumns(columns: readonly Column[], inputRow: Uint32Array): boolean {
  if (inputRow.every((row, trial) => row === trial)) return false;
  const scratch = new Uint32Array(inputRow.length);
  for (const { codes } of columns) {
    for (let trial = 0; trial < scratch.length; trial++) scratch[trial] = codes[inputRow[trial]];
    codes.set(scratch);
  }
  return true;
}

/** Orders rows by participant, block and trial; without a trial column, by participant and then as in the input. */
export function orderTrials(log: Log, warnings: Notice[]): TrialOrder {
  const { participants, participantStart, inputRow } = groupByParticipant(log, warnings);
  const blocks = new Blocks(log);
  const trial = log.partsOf("trial").at(0);
  const trialNumbers =
    trial && log.readLevels(trial, readTrialNumber, `Give every row its trial's number. ${NOT_A_TRIAL}`);
  const trialOf = trialNumbers && ((row: number): number => trialNumbers[trial.codes[row]]);
  const compare: Compare | undefined = trialOf && ((a, b) => blocks.compare(a, b) || trialOf(a) - trialOf(b));

  const startsBlock = new Uint8Array(log.rows);
  let gaps = 0;
  let firstGap = 0;
  for (let index = 0; index < participants.length; index++) {
    const start = participantStart[index];
    const rows = inputRow.subarray(start, participantStart[index + 1]);
    blocks.rankNames(rows);
    if (compare && rows.some((row, at) => at > 0 && compare(rows[at - 1], row) > 0)) {
      rows.sort((a, b) => compare(a, b) || a - b);
    }
    const begun = new Set<string>();
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at];
      if (at === 0 || blocks.compare(row, rows[at - 1]) !== 0) {
        const key = blocks.keyOf(row);
        if (begun.has(key)) throw resumedBlock(log, row);
        begun.add(key);
        startsBlock[start + at] = 1;
      } else if (compare) {
        const step = compare(row, rows[at - 1]);
        if (step === 0) throw repeatedTrial(log, rows[at - 1], row, tellingColumns(log, rows, compare));
        if (step > 1 && gaps++ === 0) firstGap = row;
      }
    }
  }
  if (gaps > 0) {
    warnings.push({
      code: "trial_gaps",
      message:
        `Trial numbers skip within a block (gaps: ${gaps}; the first is before ${log.place(firstGap)}). The learner ` +
        "sees only the rows given: keep every trial in the log, and choose those to score with `where`.",
    });
  }
  const order = { participants, participantStart, startsBlock, inputRow };
  if (!trial) warnings.push(...joinedByFileOrder(log, order));
  return order;
}
