import { z } from "zod";

/** How to read a dataset's files. */
export const readOptionsSchema = z.strictObject({
  kind: z.enum(["bandit"]).default("bandit").describe("What one row is: `bandit` is one trial of a bandit task."),
});

export type ReadOptions = z.input<typeof readOptionsSchema>;
