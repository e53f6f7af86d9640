import { InputError, quoteSome, type Notice } from "../notices.ts";
import { isMissing, numberIn } from "./cells.ts";
import { NO_ARM, type Dataset } from "./dataset.ts";
import { limits } from "./limits.ts";
import type { Log } from "./log.ts";
import { orderTrials } from "./order.ts";

const LARGEST_REWARD = 1e12;

function readArmNumber(cell: string): number | undefined {
  if (isMissing(cell)) return NaN;
  const number = numberIn(cell);
  return Number.isInteger(number) && number >= 0 && number <= limits.arms ? number : undefined;
}

function readReward(cell: string): number | undefined {
  if (isMissing(cell)) return NaN;
  const number = numberIn(cell);
  return Math.abs(number) <= LARGEST_REWARD ? number : undefined;
}

function readFlag(cell: string): number | undefined {
  if (numberIn(cell) === 1 || /^(true|yes)$/i.test(cell)) return 1;
  return numberIn(cell) === 0 || /^(false|no)$/i.test(cell) || isMissing(cell) ? 0 : undefined;
}

interface Arms {
  labels: string[];
  /** The arm's index, or NO_ARM, for each level of the column. */
  ofChoice: Int16Array;
  ofAdvice: Int16Array;
}

/** Arms run from 1 (from 0, if a 0 appears) to the largest number in any choice or advice, chosen or not. */
function readArms(log: Log, warnings: Notice[]): Arms {
  const numbering = `Number the arms from 0 or 1 (at most ${limits.arms} arms), and leave the cell empty`;
  const choices = log.readLevels(log.column("choice"), readArmNumber, `${numbering} for a missed trial.`);
  const advice = log.readLevels(log.column("advice"), readArmNumber, `${numbering} where no advice was shown.`);
  const chosen = new Set(choices.filter(Number.isFinite));
  if (chosen.size === 0) {
    throw new InputError("no_choices", 'Every trial is missed. Check that the "choice" column holds the arm chosen.');
  }
  const seen = new Set([...chosen, ...advice.filter(Number.isFinite)]);
  const first = seen.has(0) ? 0 : 1;
  const numbers = Array.from({ length: Math.max(...seen) - first + 1 }, (_, index) => first + index);
  if (numbers.length > limits.arms) {
    throw new InputError("too_large", `The arms run from 0 to ${limits.arms}: one over the limit. Number them afresh.`);
  }

  const unchosen = numbers.filter((number) => !chosen.has(number));
  if (unchosen.length > 0) {
    warnings.push({
      code: "unchosen_arms",
      message:
        `The arms were read as ${first} to ${numbers.at(-1)}, but nobody chose ${quoteSome(unchosen)}. ` +
        "If a number stands for a missed trial or for no advice, leave those cells empty instead.",
    });
  }
  const indexOf = (number: number): number => (Number.isNaN(number) ? NO_ARM : number - first);
  return {
    labels: numbers.map(String),
    ofChoice: Int16Array.from(choices, indexOf),
    ofAdvice: Int16Array.from(advice, indexOf),
  };
}

/** Checks that choices and rewards go together. Many tasks log a miss as choice 0, which would pass for an arm. */
function checkRewards(log: Log, arms: Arms, rewards: Float64Array, warnings: Notice[]): void {
  const choice = log.column("choice");
  const reward = log.column("reward");
  const paid = new Uint8Array(arms.labels.length);
  let paidMisses = 0;
  let firstPaidMiss = 0;
  for (let row = 0; row < log.rows; row++) {
    const arm = arms.ofChoice[choice.codes[row]];
    const points = rewards[reward.codes[row]];
    if (arm === NO_ARM) {
      if (points && paidMisses++ === 0) firstPaidMiss = row;
    } else if (Number.isNaN(points)) {
      const problem = `the choice ${arms.labels[arm]} has no reward. Fill it in; or, if the trial was missed, empty the choice.`;
      throw log.cellError("missing_reward", reward, row, problem);
    } else if (points !== 0) {
      paid[arm] = 1;
    }
  }
  const firstZero =
    arms.labels[0] === "0" && !paid[0] ? choice.codes.findIndex((code) => arms.ofChoice[code] === 0) : -1;
  // With arms 0 and 1 alone, 0 cannot be a miss: that would leave nothing to choose between.
  if (firstZero !== -1 && arms.labels.length > 2 && paid.includes(1)) {
    const problem =
      "every choice of 0 has a reward of 0, so 0 could be an arm or a missed trial. " +
      "If it is a miss, leave those cells empty; if it is an arm, number the arms from 1.";
    throw log.cellError("ambiguous_zero", choice, firstZero, problem);
  }
  if (paidMisses > 0) {
    warnings.push({
      code: "reward_on_missed_trial",
      message: `Rewards on missed trials were ignored (trials: ${paidMisses}; the first is ${log.place(firstPaidMiss)}).`,
    });
  }
}

/** Interprets a log of bandit trials. It reorders the log's columns in place, and hands them on. */
export function banditDataset(log: Log, warnings: Notice[]): Dataset {
  const arms = readArms(log, warnings);
  const rewards = log.readLevels(
    log.column("reward"),
    readReward,
    "Write a reward as a plain number with a decimal point, such as 56 or -0.5, of at most 1e12 in size.",
  );
  const flags = log.readLevels(log.column("forced"), readFlag, "Write 1 or true for a forced trial, else 0 or false.");
  checkRewards(log, arms, rewards, warnings);
  const order = orderTrials(log, warnings);

  const { inputRow } = order;
  const columns = log.columns;
  const scratch = new Uint32Array(log.rows);
  for (const { codes } of columns) {
    for (let trial = 0; trial < log.rows; trial++) scratch[trial] = codes[inputRow[trial]];
    codes.set(scratch);
  }

  const perTrial = <Values extends Int16Array | Uint8Array | Float64Array>(
    name: string,
    ofLevel: ArrayLike<number>,
    values: Values,
  ): Values => {
    const { codes } = log.column(name);
    for (let trial = 0; trial < log.rows; trial++) values[trial] = ofLevel[codes[trial]];
    return values;
  };
  const choice = perTrial("choice", arms.ofChoice, new Int16Array(log.rows));
  const advice = perTrial("advice", arms.ofAdvice, new Int16Array(log.rows));
  const forced = perTrial("forced", flags, new Uint8Array(log.rows));
  const reward = perTrial("reward", rewards, new Float64Array(log.rows));
  for (let trial = 0; trial < log.rows; trial++) if (choice[trial] === NO_ARM) reward[trial] = NaN;

  return { kind: "bandit", ...order, arms: arms.labels, choice, reward, advice, forced, columns, warnings };
}
