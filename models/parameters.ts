import { links, type Link, type LinkName } from "./links.ts";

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
}

function prior(location: number, scale: number, sdScale: number): Prior {
  return { mean: { family: "normal", location, scale }, sd: { family: "halfNormal", scale: sdScale } };
}

const LARGEST = 1e6;

const definitions = {
  beta: {
    description: "Inverse temperature: how consistently the best-scoring arm is chosen. 0 is random choice.",
    unit: "per priorSd",
    link: "log",
    range: [0, LARGEST],
    priors: { default: prior(0.5, 1, 1), paper: prior(0.5, 0.1, 0.01) },
  },
  rho: {
    description: "The bonus given to the advised arm.",
    unit: "priorSd",
    link: "identity",
    range: [-LARGEST, LARGEST],
    priors: { default: prior(0, 2, 2), paper: prior(0, 1, 1) },
  },
} satisfies Record<string, Parameter>;

export type ParameterName = keyof typeof definitions;
export const parameters: Record<ParameterName, Parameter> = definitions;
export const parameterNames = Object.keys(definitions) as ParameterName[];

export function linkOf(name: ParameterName): Link {
  return links[parameters[name].link];
}
