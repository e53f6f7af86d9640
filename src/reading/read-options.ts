import { z } from "zod";
import { datasetKinds } from "../data/dataset.ts";
import { limits } from "../data/limits.ts";
import { whereSchema } from "../data/where.ts";
import { asOneBranch } from "../explain-issues.ts";
import { formatOptionsShape } from "../formats/options.ts";

const name = z.string().min(1);
const namesUpTo = (most: number): z.ZodUnion<[z.ZodString, z.ZodArray<z.ZodString>]> =>
  z.union([name, z.array(name).min(1).max(most)]);
const names = namesUpTo(20);
const namesByArm = namesUpTo(limits.arms);
const label = z.union([z.string().min(1), z.number()]);

const fromFileNameSchema = z.strictObject({
  fromFileName: z.literal(true).describe("The ID is the file's name, without its folder and extension."),
  after: name.optional().describe("Keep what follows the first occurrence of this text, such as `sub-`."),
  before: name.optional().describe("Then keep what precedes the first occurrence of this text, such as `_`."),
});

const fromTrialRestartSchema = z.strictObject({
  fromTrialRestart: z.literal(true).describe("A block starts wherever the trial number falls, in the order of rows."),
});

const perArmSchema = z.strictObject({
  perArm: namesByArm.describe("A column for each arm, in the order of the arms. The chosen arm's is the reward."),
});

const netSchema = z
  .strictObject({
    add: names.optional().describe("The columns to add, such as a gain."),
    subtract: names.optional().describe("The columns to subtract, such as a loss that is written without its sign."),
  })
  .refine(({ add, subtract }) => add ?? subtract, "Give `add`, `subtract` or `perArm`");

const columnsSchema = z.strictObject({
  participant: z.union([name, fromFileNameSchema]).optional().describe('The column of IDs, or {"fromFileName": true}.'),
  block: z
    .union([...names.options, fromTrialRestartSchema])
    .nullable()
    .optional()
    .describe(
      "The column at whose changes learning resets; several that make a block together; " +
        '{"fromTrialRestart": true}; or null for no blocks.',
    ),
  trial: name.nullable().optional().describe("The column of trial numbers, or null to take rows in file order."),
  choice: namesByArm
    .optional()
    .describe("The column of the arm chosen; or several: its coordinates, or one for each key or condition."),
  reward: z
    .union([...names.options, asOneBranch(netSchema), perArmSchema])
    .optional()
    .describe('The column of rewards; several to add up; {"add", "subtract"}; or {"perArm"}.'),
  advice: namesByArm
    .nullable()
    .optional()
    .describe("The column of the arm advised; several, as for the choice; or null for none."),
  closed: namesByArm
    .nullable()
    .optional()
    .describe("The column, or several, naming the arms that could not be chosen on a trial; or null if none ever was."),
  open: namesByArm
    .nullable()
    .optional()
    .describe("In place of `closed`: the column, or several, naming the arms on offer."),
  forced: name.nullable().optional().describe("The column that marks forced trials, or null for none."),
  task: name.optional().describe("For delegation and trust."),
  algorithmAccuracy: name.optional().describe("For delegation."),
  humanAccuracy: name.optional().describe("For delegation."),
  algorithmRating: name.optional().describe("For trust."),
  humanRating: name.optional().describe("For trust."),
});

/** How to read a dataset's files. */
export const readOptionsSchema = z.strictObject({
  kind: z
    .enum(datasetKinds)
    .default("bandit")
    .describe(
      "What one row is: a `bandit` trial, one of the `trials` of any task, a `delegation` bet, a pair of `trust` ratings, or any `table` row.",
    ),
  columns: columnsSchema
    .optional()
    .describe("Which column holds what. Any left out is found by its usual names, in any case or spacing."),
  arms: z
    .array(label)
    .min(2)
    .max(limits.arms)
    .optional()
    .describe("Every arm's label, in order, chosen or not. Any other choice or advice is then an error."),
  newArmsEachBlock: z
    .boolean()
    .optional()
    .describe("Each block has arms of its own, such as new pictures. They are numbered from 1 within the block."),
  missed: z
    .array(label)
    .max(100)
    .optional()
    .describe(
      "Codes, such as -999 or 0, that mean a missed trial as a choice, and no arm in other columns. In `trials`, they mean an empty cell.",
    ),
  keep: whereSchema
    .optional()
    .describe(
      'The rows to read, in the shape of a fit\'s `where`; the learner never sees the rest. {"not": ""} means not empty.',
    ),
  decimal: z
    .enum([".", ","])
    .optional()
    .describe("The decimal mark. Needed only where a number such as 1,234 leaves it open."),
  missingReward: z
    .enum(["refuse", "noFeedback"])
    .optional()
    .describe("A choice without a reward is refused (the default), or kept as one that is scored but teaches nothing."),
  participantId: name.optional().describe("The column of IDs in the table of participants."),
  ...formatOptionsShape,
});

export type ReadOptions = z.input<typeof readOptionsSchema>;
export type FromFileName = z.infer<typeof fromFileNameSchema>;
