import { InputError, quoteSome, type Notice } from "../notices.ts";
import { isMissing, numberIn } from "./cells.ts";
import type { Column, Dataset } from "./dataset.ts";
import { checkLimit } from "./limits.ts";
import type { Log } from "./log.ts";

export type TrialOrder = Pick<Dataset, "participants" | "participantStart" | "startsBlock" | "inputRow">;

function cellAt(column: Column, row: number): string {
  return quoteSome([column.levels[column.codes[row]]]);
}

function readParticipants(log: Log, warnings: Notice[]): Column {
  const column = log.column("participant");
  checkLimit("participants", column.levels.length, "The dataset");
  log.readLevels(column, (cell) => (cell === "" ? undefined : 0), "Give every row its participant's ID.");
  const spellings = new Map<string, string>();
  for (const id of column.levels) {
    const folded = id
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[\s\p{Cc}\p{Cf}]/gu, "");
    const alike = spellings.get(folded);
    if (alike !== undefined) {
      const message = `The IDs ${quoteSome([alike, id])} were read as two participants. If they are one, spell them alike.`;
      warnings.push({ code: "similar_ids", message, participant: id });
      break;
    }
    spellings.set(folded, id);
  }
  return column;
}

/** A sort key per level: numbered blocks by value, so that 1 and 1.0 are one block, then named ones as they appear. */
function rankBlocks(log: Log, block: Column): Float64Array {
  const numbers = [...new Set(block.levels.map(numberIn).filter(Number.isFinite))].sort((a, b) => a - b);
  const ranks = new Map(numbers.map((number, rank) => [number, rank]));
  let nextRank = numbers.length;
  return log.readLevels(
    block,
    (cell) => (isMissing(cell) ? undefined : (ranks.get(numberIn(cell)) ?? nextRank++)),
    "Give every row its block's number or name, or remove the column if learning never resets.",
  );
}

function readTrialNumber(cell: string): number | undefined {
  const number = numberIn(cell);
  return Number.isFinite(number) ? number : undefined;
}

function repeatedTrial(log: Log, first: number, second: number): InputError {
  const key = ["participant", "block", "trial"].flatMap((name) => log.find(name) ?? []);
  return new InputError(
    "repeated_trial",
    `${log.place(first)} and ${log.place(second)} are both ` +
      `${key.map((column) => `${column.name} ${cellAt(column, first)}`).join(", ")}. ` +
      'Remove one; or, if they belong to different blocks, give each block its own value in a "block" column.',
  );
}

function resumedBlock(log: Log, block: Column, row: number): InputError {
  return log.cellError(
    "resumed_block",
    block,
    row,
    `participant ${cellAt(log.column("participant"), row)} returns to block ${cellAt(block, row)} after another block. ` +
      'If it is a new block, give it its own value; if it is the same one, add a "trial" column.',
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

/** Orders rows by participant, block and trial; without a trial column, by participant and then as in the input. */
export function orderTrials(log: Log, warnings: Notice[]): TrialOrder {
  const { levels: participants, codes: owner } = readParticipants(log, warnings);
  const block = log.column("block");
  const blockRanks = log.find("block") ? rankBlocks(log, block) : Float64Array.of(0);
  const blockOf = (row: number): number => blockRanks[block.codes[row]];
  const trial = log.find("trial");
  const trialNumbers = trial && log.readLevels(trial, readTrialNumber, "Give every row its trial's number.");
  const trialOf = trialNumbers && ((row: number): number => trialNumbers[trial.codes[row]]);

  const participantStart = new Uint32Array(participants.length + 1);
  for (let row = 0; row < log.rows; row++) participantStart[owner[row] + 1]++;
  for (let index = 0; index < participants.length; index++) participantStart[index + 1] += participantStart[index];
  const inputRow = new Uint32Array(log.rows);
  const next = participantStart.slice();
  for (let row = 0; row < log.rows; row++) inputRow[next[owner[row]]++] = row;

  const startsBlock = new Uint8Array(log.rows);
  let gaps = 0;
  let firstGap = 0;
  for (let index = 0; index < participants.length; index++) {
    const start = participantStart[index];
    const rows = inputRow.subarray(start, participantStart[index + 1]);
    if (trialOf) rows.sort((a, b) => blockOf(a) - blockOf(b) || trialOf(a) - trialOf(b) || a - b);
    const begun = new Set<number>();
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at];
      if (at === 0 || blockOf(row) !== blockOf(rows[at - 1])) {
        if (begun.has(blockOf(row))) throw resumedBlock(log, block, row);
        begun.add(blockOf(row));
        startsBlock[start + at] = 1;
      } else if (trialOf) {
        const step = trialOf(row) - trialOf(rows[at - 1]);
        if (step === 0) throw repeatedTrial(log, rows[at - 1], row);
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
