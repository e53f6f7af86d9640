import { z } from "zod";
import { datasetKinds } from "./dataset.ts";
import { formatOptionsShape } from "./formats/options.ts";
import { limits } from "./limits.ts";
import { whereSchema } from "./where.ts";

const name = z.string().min(1);
const names = z.union([name, z.array(name).min(1).max(20)]);
const label = z.union([z.string().min(1), z.number()]);

const fromFileNameSchema = z.strictObject({
  fromFileName: z.literal(true).describe("The ID is the file's name, without its folder and extension."),
  after: name.optional().describe("Keep what follows the first occurrence of this text, such as `sub-`."),
  before: name.optional().describe("Then keep what precedes the first occurrence of this text, such as `_`."),
});

const columnsSchema = z.strictObject({
  participant: z.union([name, fromFileNameSchema]).optional().describe('The column of IDs, or {"fromFileName": true}.'),
  block: names
    .nullable()
    .optional()
    .describe(
      "The column at whose changes learning resets; several that make a block together; or null for no blocks.",
    ),
  trial: name.nullable().optional().describe("The column of trial numbers, or null to take rows in file order."),
  choice: name.optional().describe("The column of the arm chosen."),
  reward: names.optional().describe("The column of rewards, or several to add up, such as a gain and a negative loss."),
  advice: name.nullable().optional().describe("The column of the arm advised, or null for none."),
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
    .describe("What one row is: a `bandit` trial, a `delegation` bet, a pair of `trust` ratings, or any `table` row."),
  columns: columnsSchema
    .optional()
    .describe("Which column holds what. Any left out is found by its usual names, in any case or spacing."),
  arms: z
    .array(label)
    .min(2)
    .max(limits.arms)
    .optional()
    .describe("Every arm's label, in order, chosen or not. Any other choice or advice is then an error."),
  missed: z
    .array(label)
    .max(100)
    .optional()
    .describe("Codes, such as -999 or 0, that mean a missed trial as a choice, and no advice as advice."),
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
