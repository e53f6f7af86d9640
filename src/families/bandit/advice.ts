// The adviser, outside a simulation: its next advice, and whether a log's advice was its own.
import { z } from "zod";
import { bestArm, TIE_TOLERANCE } from "../../../models/adviser.ts";
import type { Task } from "../../../models/task.ts";
import { placeOfTrial } from "../../data/dataset-frame.ts";
import { NO_ARM, type Dataset } from "../../data/dataset.ts";
import { selectRows, whereSchema, type Where } from "../../data/where.ts";
import { sum } from "../../math/moments.ts";
import { InputError } from "../../notices.ts";
import { asStep, type TaskControl } from "../../work/task-runner.ts";
import { blockRanges } from "../../binding/selection.ts";
import { adviserSchema } from "../simulation-request.ts";
import { resolveTask } from "./check-fit.ts";
import { closedOn } from "./model-data.ts";
import { taskSchema } from "./options.ts";
import { advise, idealMind, openMask } from "./simulate/mind.ts";
import { simulatedTask } from "./simulate/request.ts";

const MOST_EXAMPLES = 100;
const WIDEST_PHI = 100;

export const adviceRequestSchema = z.strictObject({
  adviser: adviserSchema,
  task: taskSchema.default({}).describe("`arms` is 10 unless set."),
  history: z
    .array(
      z.strictObject({
        choice: z.int().min(1).nullable(),
        reward: z.number().min(-1e12).max(1e12).nullable().default(null),
      }),
    )
    .max(2000)
    .describe("This block's trials so far. Arms are numbered from 1, and null is a miss."),
});

export const adviceSchema = z.object({
  advice: z.int(),
  arms: z.array(z.object({ mean: z.number(), sd: z.number() })).describe("The adviser's beliefs, in points."),
});

/**
 * The `kalman` learner's means and SDs, in priorSds. A live experiment cannot wait for the compiler, which takes over a
 * second on 1,000 arms. A test holds this to `idealMind`.
 */
function beliefsAfter(history: z.output<typeof adviceRequestSchema>["history"], task: Task): Float64Array[] {
  const { arms, priorMean, priorSd, decay } = task;
  const [noise, drift] = [(task.noiseSd / priorSd) ** 2, (task.driftSd / priorSd) ** 2];
  const [pull, kept] = [((1 - decay) * (task.decayCentre - priorMean)) / priorSd, decay ** 2];
  const [means, variances] = [new Float64Array(arms), new Float64Array(arms).fill(1)];
  for (const { choice, reward } of history) {
    if (choice !== null && reward !== null) {
      const gain = variances[choice - 1] / (variances[choice - 1] + noise);
      means[choice - 1] += gain * ((reward - priorMean) / priorSd - means[choice - 1]);
      variances[choice - 1] = gain * noise;
    }
    for (let arm = 0; arm < arms; arm++) {
      means[arm] = decay * means[arm] + pull;
      variances[arm] = kept * variances[arm] + drift;
    }
  }
  return [means, variances.map(Math.sqrt)];
}

export async function nextAdvice(request: z.output<typeof adviceRequestSchema>): Promise<z.infer<typeof adviceSchema>> {
  const task = simulatedTask(request.task);
  const stray = request.history.findIndex(({ choice }) => choice !== null && choice > task.arms);
  if (stray >= 0)
    throw new InputError(
      "too_few_arms",
      `\`history[${stray}].choice\` is past the last of ${task.arms} arms. Set \`task.arms\`.`,
    );
  const [means, sds] = beliefsAfter(request.history, task);
  const arms = Array.from(means, (value, arm) => ({
    mean: task.priorMean + task.priorSd * value,
    sd: task.priorSd * sds[arm],
  }));
  return { advice: advise([means, sds], request.adviser) + 1, arms };
}

export const adviceCheckRequestSchema = z.strictObject({
  adviser: adviserSchema.optional().describe("Default: the one that explains most of the advice."),
  where: whereSchema.default({}),
  task: taskSchema.default({}),
});

export const adviceCheckSchema = z.object({
  phi: z.number(),
  inferred: z.boolean(),
  checked: z.int(),
  mismatches: z
    .int()
    .describe("Trials on which another arm scored higher than the one advised, or that one was closed."),
  otherTies: z.int().describe("Trials on which the advised arm was tied for best, but was not the last of those."),
  examples: z
    .array(
      z.object({ participant: z.string(), file: z.string(), line: z.int(), logged: z.string(), expected: z.string() }),
    )
    .describe(`The first ${MOST_EXAMPLES} mismatches.`),
});

export type AdviceCheck = z.infer<typeof adviceCheckSchema>;

/** On a trial that is checked: each arm's mean and SD less the advised arm's, and 1 if it is open. */
type Gaps = Record<"value" | "uncertainty", Float32Array> & { trial: number; open?: Float64Array };

/** The arrays are reused, since those of all trials and arms could take 80 GB. */
function* gapsOf(dataset: Dataset, checked: Uint8Array, task: Task, control: TaskControl): Iterable<Gaps> {
  const [mind, { arms }] = [idealMind(task), task];
  const [value, uncertainty] = [0, 1].map(() => new Float32Array(arms));
  for (const [start, end] of blockRanges(dataset)) {
    control.checkpoint(start / checked.length);
    mind.begin();
    for (let trial = start, last = start + checked.subarray(start, end).lastIndexOf(1); trial <= last; trial++) {
      if (checked[trial]) {
        const [[means, sds], advised] = [mind.look(), dataset.advice[trial]];
        for (let arm = 0; arm < arms; arm++) {
          value[arm] = means[arm] - means[advised];
          uncertainty[arm] = sds[arm] - sds[advised];
        }
        yield { trial, value, uncertainty, open: dataset.closed && openMask(closedOn(dataset, trial), arms) };
      }
      mind.learn(dataset.choice[trial], dataset.reward[trial]);
    }
  }
}

/** Each trial's advice is best for a range of phi. This finds the roundest number in as many ranges as possible. */
function inferPhi(gaps: Iterable<Gaps>): number {
  const [lows, highs]: number[][] = [[], []];
  for (const { value, uncertainty, open } of gaps) {
    let [low, high] = [-WIDEST_PHI, WIDEST_PHI];
    for (let arm = 0; arm < value.length; arm++) {
      if (open?.[arm] === 0) continue;
      const bound = (4 * TIE_TOLERANCE - value[arm]) / uncertainty[arm];
      if (uncertainty[arm] >= 0) high = Math.min(high, bound);
      else low = Math.max(low, bound);
    }
    if (low > high) continue;
    lows.push(low);
    highs.push(high);
  }
  const [starts, ends] = [lows, highs].map((each) => Float64Array.from(each).sort());
  let best = { count: 0, low: 0, high: 0 };
  for (let started = 0, ended = 0; started < starts.length; started++) {
    while (ends[ended] < starts[started]) ended++;
    if (started + 1 - ended > best.count)
      best = { count: started + 1 - ended, low: starts[started], high: ends[ended] };
  }
  const middle = (best.low + best.high) / 2;
  const rounded = [0, 1, 2, 3, 4].map((digits) => Number(middle.toFixed(digits)));
  return rounded.find((phi) => phi >= best.low && phi <= best.high) ?? middle;
}

export async function checkAdvice(
  input: { dataset: Dataset; where: Where; task: Partial<Task>; adviser?: { phi: number } },
  control: TaskControl,
): Promise<AdviceCheck> {
  const { dataset, where, adviser } = input;
  const task = resolveTask(dataset, input);
  const selected = selectRows(dataset.columns, dataset.advice.length, where);
  const scored = selected.map((isSelected, trial) => isSelected & Number(dataset.advice[trial] !== NO_ARM));
  if (!scored.includes(1))
    throw new InputError("no_scored_trials", "No selected trial has advice. Check the `advice` column and `where`.");
  const phi = adviser?.phi ?? inferPhi(gapsOf(dataset, scored, task, asStep(control)));

  const check: AdviceCheck = {
    phi,
    inferred: !adviser,
    checked: sum(scored),
    mismatches: 0,
    otherTies: 0,
    examples: [],
  };
  const own = new Float32Array(task.arms);
  for (const { trial, value, uncertainty, open } of gapsOf(dataset, scored, task, control)) {
    for (let arm = 0; arm < own.length; arm++) own[arm] = value[arm] + phi * uncertainty[arm];
    const [logged, expected] = [dataset.advice[trial], bestArm(own, open)];
    if (logged === expected) continue;
    if (open?.[logged] !== 0 && own[expected] <= 4 * TIE_TOLERANCE * Math.max(1, Math.abs(phi))) check.otherTies++;
    else if (++check.mismatches <= MOST_EXAMPLES) {
      const labels = { logged: dataset.arms[logged], expected: dataset.arms[expected] ?? String(expected + 1) };
      check.examples.push({ ...placeOfTrial(dataset, trial), ...labels });
    }
  }
  return check;
}

/** Whether a log's advice can be taken for this adviser's. */
export function explainsAdvice({ mismatches, checked }: AdviceCheck): boolean {
  return mismatches <= 0.05 * checked;
}
