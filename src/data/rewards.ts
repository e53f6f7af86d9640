import { InputError, quoteSome, type Notice } from "../notices.ts";
import { armKey, MISS_OR_ARM, type Arms } from "./arms.ts";
import { isMissing, numberIn } from "./cells.ts";
import { NO_ARM, type Column } from "./dataset.ts";
import { cellAt, type Log } from "./log.ts";
import type { ReadOptions } from "./read-options.ts";

const LARGEST_REWARD = 1e12;
/** Smaller codes for a miss, such as 0, -1 and 9, are ordinary rewards too. */
const SMALLEST_FILLER = 99;

/** Points per level. A code for a miss that lies far outside all other rewards, as -999 does, is no reward. */
function readPoints(log: Log, column: Column, missed: readonly (string | number)[]): Float64Array {
  const codes = new Set(missed.map(armKey));
  const read = (cell: string): number | undefined => {
    const number = numberIn(cell);
    if (Math.abs(number) <= LARGEST_REWARD) return number;
    return isMissing(cell) || codes.has(armKey(cell)) ? NaN : undefined;
  };
  const remedy = "Write a reward as a plain number, such as 56 or -0.5, of at most 1e12 in size.";
  const points = log.readLevels(column, read, remedy);

  const fillers = [...codes].map(numberIn).filter((code) => Math.abs(code) >= SMALLEST_FILLER);
  if (fillers.length === 0) return points;
  const others = points.filter((value) => !Number.isNaN(value) && !fillers.includes(value));
  const low = others.reduce((a, b) => Math.min(a, b), Infinity);
  const high = others.reduce((a, b) => Math.max(a, b), -Infinity);
  return points.map((value) => (value < 2 * low - high || value > 2 * high - low ? NaN : value));
}

/** The reward of each row, in input order: NaN where there is none, and on a missed trial. */
export function readRewards(log: Log, arms: Arms, options: ReadOptions, warnings: Notice[]): Float64Array {
  const choice = log.column("choice");
  const codes = new Set(options.missed?.map(Number));
  const parts = log
    .partsOf("reward")
    .map((column) => ({ column, points: readPoints(log, column, options.missed ?? []) }));
  const rewards = new Float64Array(log.rows);
  for (const { column, points } of parts) {
    for (let row = 0; row < rewards.length; row++) rewards[row] += points[column.codes[row]];
  }

  const paid = new Uint8Array(arms.labels.length);
  let paidMisses = 0;
  let firstPaidMiss = 0;
  let firstUnrewarded = -1;
  for (let row = 0; row < rewards.length; row++) {
    const arm = arms.ofChoice[choice.codes[row]];
    if (arm === NO_ARM) {
      if (rewards[row] && !codes.has(rewards[row]) && paidMisses++ === 0) firstPaidMiss = row;
      rewards[row] = NaN;
    } else if (rewards[row]) {
      paid[arm] = 1;
    } else if (firstUnrewarded === -1 && Number.isNaN(rewards[row])) {
      firstUnrewarded = row;
    }
  }

  // Many tasks log a miss as choice 0. With arms 0 and 1 alone it cannot be one: nothing would be left to choose between.
  if (!options.arms && arms.labels[0] === "0" && !paid[0] && arms.labels.length > 2) {
    const row = choice.codes.findIndex((code) => arms.ofChoice[code] === 0);
    const problem = `every choice of 0 has no reward or a reward of 0, so 0 could be an arm or a miss. ${MISS_OR_ARM}`;
    throw log.cellError("ambiguous_zero", choice, row, problem);
  }
  if (firstUnrewarded !== -1 && options.missingReward !== "noFeedback") {
    const { column } = parts.find((part) => Number.isNaN(part.points[part.column.codes[firstUnrewarded]])) ?? parts[0];
    const problem =
      `the choice ${quoteSome([cellAt(choice, firstUnrewarded)])} has no reward. Fill it in; if that choice marks a miss, ` +
      'list it in the option `missed`; or, if no reward was shown, set `missingReward` to "noFeedback".';
    throw log.cellError("missing_reward", column, firstUnrewarded, problem);
  }
  if (rewards.every(Number.isNaN)) {
    throw new InputError("missing_reward", "No choice has a reward. Name the column of rewards in `columns.reward`.");
  }
  if (paidMisses > 0) {
    warnings.push({
      code: "reward_on_missed_trial",
      message: `Rewards on missed trials were ignored (trials: ${paidMisses}; the first is ${log.place(firstPaidMiss)}).`,
    });
  }
  return rewards;
}
