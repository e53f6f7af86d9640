import type { Tensor } from "@tensorflow/tfjs";
import type { ParameterName } from "./parameters.ts";

/** What a participant has in mind and on screen before a choice. Each tensor is [rows, arms]. */
export interface Situation {
  uncertainty: Tensor;
  /** 1 at the arm advised on this same trial. */
  advised: Tensor;
  /** 1 at the arm most recently chosen in the block. */
  lastChosen: Tensor;
}

/** A bonus adds its parameter times this feature of the situation to each arm's score. */
export const bonuses = {
  phi: "uncertainty",
  rho: "advised",
  stickiness: "lastChosen",
} as const satisfies Partial<Record<ParameterName, keyof Situation>>;

export type BonusName = keyof typeof bonuses;
export const bonusNames = Object.keys(bonuses) as BonusName[];
