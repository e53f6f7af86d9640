import type { LinkName } from "./links.ts";

export interface Prior {
  mean: { family: "normal"; location: number; scale: number };
  sd: { family: "halfNormal"; scale: number };
}

export interface Parameter {
  description: string;
  unit: string;
  link: LinkName;
  /** The closed range of a fixed value, on the natural scale. */
  range: readonly [number, number];
  /** Priors of the population mean and SD, on the link scale. `paper` is `default` unless given. */
  priors: { default: Prior; paper?: Prior };
  /** Set where the priors are for the default priorSd, and shift with it. The link must be `log`. */
  isInPoints?: true;
  /** What a scored trial must have, for it to say anything of the parameter. */
  needs?: "advice" | "earlierChoice" | "earlierReward";
  /** Set for a task setting: it may be freed, and otherwise comes from `task`, never from `fixed`. */
  isSetting?: true;
}

export const LARGEST_VALUE = 1e6;

export function prior(location: number, scale: number, sdScale: number): Prior {
  return { mean: { family: "normal", location, scale }, sd: { family: "halfNormal", scale: sdScale } };
}

/** A parameter between 0 and 1 that shapes what is learnt from rewards. */
export function rate(description: string, defaultPrior: Prior = prior(0, 1.5, 1.5)): Parameter {
  const priors = { default: defaultPrior };
  return { description, unit: "proportion", link: "logit", range: [0, 1], priors, needs: "earlierReward" };
}
