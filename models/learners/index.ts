import { delta } from "./delta.ts";
import { kalman } from "./kalman.ts";
import type { Learner } from "./learner.ts";

const definitions = { kalman, delta };

export type LearnerName = keyof typeof definitions;
export type LearnerParameterName = {
  [Name in LearnerName]: keyof (typeof definitions)[Name]["parameters"];
}[LearnerName];
export const learners: Record<LearnerName, Learner> = definitions;
export const learnerNames = Object.keys(definitions) as LearnerName[];
