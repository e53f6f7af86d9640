import { kalman } from "./kalman.ts";
import type { Learner } from "./learner.ts";

const definitions = { kalman };

export type LearnerName = keyof typeof definitions;
export const learners: Record<LearnerName, Learner> = definitions;
export const learnerNames = Object.keys(definitions) as LearnerName[];
