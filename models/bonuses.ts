import type { Tensor } from "@tensorflow/tfjs";
import type { Beliefs } from "./learners/learner.ts";
import type { ParameterName } from "./parameters.ts";

/** What a participant has in mind and on screen before a choice. Each tensor is [rows, arms]. */
export interface Situation {
  beliefs: Beliefs<string>;
  /** 1 at the arm advised on this same trial. */
  advised: Tensor;
}

/** A bonus adds its parameter times this feature to each arm's score. */
export const bonuses = {
  rho: ({ advised }) => advised,
} satisfies Partial<Record<ParameterName, (situation: Situation) => Tensor>>;

export type BonusName = keyof typeof bonuses;
export const bonusNames = Object.keys(bonuses) as BonusName[];
