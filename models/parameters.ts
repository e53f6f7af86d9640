import { learners, type LearnerParameterName } from "./learners/index.ts";
import { links, type Link } from "./links.ts";
import { LARGEST_VALUE, prior, type Parameter } from "./parameter.ts";

export type { Parameter, Prior } from "./parameter.ts";

const bonus = { unit: "priorSd", link: "identity", range: [-LARGEST_VALUE, LARGEST_VALUE] } as const;

/** The parameters of the bonuses and the choice rule, which go with any learner. */
const choiceParameters = {
  beta: {
    description: "Inverse temperature: how consistently the best-scoring arm is chosen. 0 is random choice.",
    unit: "per priorSd",
    link: "log",
    range: [0, LARGEST_VALUE],
    priors: { default: prior(0.5, 1, 1), paper: prior(0.5, 0.1, 0.01) },
  },
  phi: {
    ...bonus,
    description: "The bonus per unit of an arm's uncertainty: directed exploration.",
    priors: { default: prior(0, 2, 2) },
    needs: "earlierReward",
  },
  rho: {
    ...bonus,
    description: "The bonus given to the advised arm.",
    priors: { default: prior(0, 2, 2), paper: prior(0, 1, 1) },
    needs: "advice",
  },
  stickiness: {
    ...bonus,
    description: "The bonus given to the arm chosen last.",
    priors: { default: prior(0, 2, 2) },
    needs: "earlierChoice",
  },
  lapse: {
    description: "The share of choices made at random, whatever the scores.",
    unit: "proportion",
    link: "logit",
    range: [0, 1],
    priors: { default: prior(-3, 1, 1) },
  },
} satisfies Record<string, Parameter>;

export type ParameterName = keyof typeof choiceParameters | LearnerParameterName;

export const choiceParameterNames = Object.keys(choiceParameters) as ParameterName[];

export const parameters = Object.fromEntries(
  [choiceParameters, ...Object.values(learners).map((learner) => learner.parameters)].flatMap(Object.entries),
) as Record<ParameterName, Parameter>;
export const parameterNames = Object.keys(parameters) as ParameterName[];

export function linkOf(name: ParameterName): Link {
  return links[parameters[name].link];
}
