// One set of arms for choice and advice, over the whole dataset.
import { InputError, quoteSome, type Notice } from "../notices.ts";
import { isMissing, numberIn } from "./cells.ts";
import { NO_ARM, type Column } from "./dataset.ts";
import { limits } from "./limits.ts";
import type { Log } from "./log.ts";
import type { ReadOptions } from "./read-options.ts";

export interface Arms {
  labels: string[];
  /** The arm's index, or NO_ARM, for each level of the column. */
  ofChoice: Int16Array;
  ofAdvice: Int16Array;
}

export const MISS_OR_ARM =
  "If it marks a missed trial or no advice, list it in the option `missed`; if it is an arm, list all arms in `arms`.";
const LIKE_A_MISS =
  /^([-–—.?]+|#.*[!?]|miss(ed|ing)?|time[ _-]?out|timed[ _-]?out|too[ _-]?(slow|late)|no[ _-]?(resp(onse)?|answer|choice|advice)|escape)$/i;
/** Key codes and the like start well above the first arms. */
const LOWEST_CODE = 10;

/** PsychoPy writes a response as a list: `["box3"]`, `['left']`, `[]`. Undefined for a list of different things. */
function labelIn(cell: string): string | undefined {
  const list = /^\[(.*)\]$/s.exec(cell);
  const items = list ? list[1].split(",").map((item) => item.trim().replace(/^u?(["'])(.*)\1$/s, "$2")) : [cell];
  if (items.some((item) => item !== items[0])) return undefined;
  const number = numberIn(items[0]);
  return Number.isFinite(number) ? String(number) : items[0];
}

/** Equal for all spellings of one arm or code. */
export function armKey(cell: string | number): string {
  const text = String(cell).trim();
  return (labelIn(text) ?? text).normalize("NFC").toLowerCase();
}

/** An arm as it was first seen. */
interface Sighting {
  label: string;
  column: Column;
  code: number;
}

function ask(log: Log, { label, column, code }: Sighting, doubt: string, errorCode = "ambiguous_arm"): InputError {
  return log.cellError(errorCode, column, column.codes.indexOf(code), `${quoteSome([label])} ${doubt}. ${MISS_OR_ARM}`);
}

/** Numbered arms run from 1, or from 0, to the largest seen, chosen or not. */
function numberedArms(log: Log, seen: readonly Sighting[], warnings: Notice[]): string[] {
  const odd = seen.find(({ label }) => !/^\d+$/.test(label));
  if (odd) throw ask(log, odd, "is not a whole number from 0 up");
  const sorted = seen.toSorted((a, b) => Number(a.label) - Number(b.label));
  const numbers = sorted.map(({ label }) => Number(label));
  const [lowest, highest] = [numbers[0], numbers[numbers.length - 1]];
  if (lowest >= LOWEST_CODE && 2 * numbers.length < highest) {
    warnings.push({
      code: "arms_as_codes",
      message: `The numbers ${quoteSome(numbers)} were read as codes for ${numbers.length} arms. If there were more, list all in the option \`arms\`.`,
    });
    return numbers.map(String);
  }
  const apart = numbers.findIndex((number, at) => at > 0 && number - numbers[at - 1] > Math.max(4, highest / 2));
  if (apart !== -1) throw ask(log, sorted[apart], `lies far from the arms ${quoteSome(numbers.slice(0, apart))}`);
  if (lowest === 0 && sorted[0].column.name === "advice") {
    throw ask(log, sorted[0], "is advised but never chosen", "ambiguous_zero");
  }
  const first = Math.min(lowest, 1);
  checkCount(highest - first + 1);
  return Array.from({ length: highest - first + 1 }, (_, index) => String(first + index));
}

function namedArms(log: Log, seen: readonly Sighting[]): string[] {
  const miss = seen.find(({ label }) => LIKE_A_MISS.test(label));
  if (miss) throw ask(log, miss, "does not look like an arm");
  const numbers = seen.filter(({ label }) => !Number.isNaN(numberIn(label)));
  if (numbers.length > 0) {
    const names = seen.filter((arm) => !numbers.includes(arm));
    const [fewer, more] = names.length <= numbers.length ? [names, numbers] : [numbers, names];
    throw ask(log, fewer[0], `is not written like the arms ${quoteSome(more.map(({ label }) => label))}`);
  }
  return seen.map(({ label }) => label).sort(new Intl.Collator("en", { numeric: true }).compare);
}

function checkCount(arms: number): void {
  if (arms <= limits.arms) return;
  throw new InputError(
    "too_large",
    `The dataset: over the limit of ${limits.arms.toLocaleString("en")} arms. Check that the choice and advice columns hold arms.`,
  );
}

function findArms(
  log: Log,
  columns: readonly Column[],
  isMiss: (key: string) => boolean,
  warnings: Notice[],
): string[] {
  const sightings = new Map<string, Sighting>();
  for (const column of columns) {
    for (const [code, cell] of column.levels.entries()) {
      const key = armKey(cell);
      if (isMiss(key) || sightings.has(key)) continue;
      const label = labelIn(cell);
      if (label === undefined) throw ask(log, { label: cell, column, code }, "holds several responses");
      checkCount(sightings.set(key, { label, column, code }).size);
    }
  }
  const seen = [...sightings.values()];
  const isNumbered = seen.every(({ label }) => !Number.isNaN(numberIn(label)));
  const labels = isNumbered ? numberedArms(log, seen, warnings) : namedArms(log, seen);

  const [choice, advice] = columns;
  const isChosen = (cell: string): boolean => sightings.get(armKey(cell))?.column === choice;
  const onlyAdvised = seen.filter(({ column }) => column === advice);
  if (onlyAdvised.length > 1 && !advice.levels.some(isChosen)) {
    const chosen = quoteSome(labels.filter(isChosen));
    throw ask(log, onlyAdvised[0], `is unlike every choice (${chosen}), but choice and advice must name arms alike`);
  }
  const unchosen = labels.filter((label) => !isChosen(label));
  if (unchosen.length > 0) {
    const arms = isNumbered ? `${labels[0]} to ${labels.at(-1)}` : quoteSome(labels);
    warnings.push({
      code: "unchosen_arms",
      message: `The arms were read as ${arms}, but nobody chose ${quoteSome(unchosen)}. If that is wrong, give the option \`arms\` or \`missed\`.`,
    });
  }
  return labels;
}

export function readArms(log: Log, { arms, missed = [] }: ReadOptions, warnings: Notice[]): Arms {
  const keys = [...(arms ?? []).map(armKey), ...new Set(missed.map(armKey))];
  const twice = keys.find((key, at) => keys.indexOf(key) !== at);
  if (twice !== undefined) {
    throw new InputError(
      "invalid_mapping",
      `${quoteSome([twice])} is listed twice in \`arms\` and \`missed\`. List it once.`,
    );
  }
  const declared = new Set(arms?.map(armKey));
  const codes = new Set(missed.map(armKey));
  const isMiss = (key: string): boolean => !declared.has(key) && (isMissing(key) || codes.has(key));
  const columns = [log.column("choice"), log.column("advice")];
  if (columns[0].levels.every((cell) => isMiss(armKey(cell)))) {
    throw new InputError("no_choices", "Every trial is missed. Name the column of the arm chosen in `columns.choice`.");
  }
  const labels = arms?.map(String) ?? findArms(log, columns, isMiss, warnings);
  const indexes = new Map(labels.map((label, index) => [armKey(label), index]));
  const indexOf = (cell: string): number | undefined => (isMiss(armKey(cell)) ? NO_ARM : indexes.get(armKey(cell)));
  const remedy = `The arms are ${quoteSome(labels)}. ${MISS_OR_ARM}`;
  const [ofChoice, ofAdvice] = columns.map((column) => Int16Array.from(log.readLevels(column, indexOf, remedy)));
  return { labels, ofChoice, ofAdvice };
}
