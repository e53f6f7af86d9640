import { z } from "zod";
import { noticeSchema } from "../notices.ts";

const figure = z.number().nullable();

const estimateSchema = z.object({
  mean: figure,
  sd: figure,
  median: figure,
  hdiLow: figure,
  hdiHigh: figure,
  mcse: figure.describe("The Monte Carlo standard error of `mean`."),
  rhat: figure,
  essBulk: figure,
  essTail: figure,
});

export const summarySchema = z.object({
  intervalMass: z.number(),
  population: z.array(
    z.object({
      parameter: z.string(),
      statistic: z.string().describe("`mean` or `sd`."),
      scale: z.string().describe("The link: `log`, `logit` or `identity`."),
      ...estimateSchema.shape,
    }),
  ),
  participants: z
    .array(z.object({ participant: z.string(), parameter: z.string(), ...estimateSchema.shape }))
    .describe("On the natural scale."),
  units: z.record(z.string(), z.string()).describe("The unit of each parameter, on its natural scale."),
  betaPerPoint: z
    .object({
      population: estimateSchema.describe("The median participant's: exp(population mean) / priorSd."),
      participants: z.array(z.object({ participant: z.string(), ...estimateSchema.shape })),
    })
    .optional()
    .describe("Beta per reward point, where beta is free."),
  diagnostics: z.object({
    converged: z.boolean(),
    verdict: z.string().describe("In plain words, with what to do next."),
    maxRhat: figure,
    minEssBulk: figure,
    minEssTail: figure,
    divergences: z.int(),
    maxTreeDepthHits: z.int(),
    minEbfmi: figure,
    chains: z.array(
      z.object({
        stepSize: z.number(),
        meanAccept: z.number(),
        meanTreeDepth: z.number(),
        divergences: z.int(),
        ebfmi: figure,
        gradients: z.int().describe("Evaluated after warm-up."),
      }),
    ),
  }),
  warnings: z.array(noticeSchema),
  engine: z.object({
    name: z.string(),
    backend: z.string().describe("`tfjs-node` or `tfjs-wasm`."),
    tableError: z
      .number()
      .optional()
      .describe("Where NUTS ran on tables: their largest measured error in a participant's log-likelihood."),
  }),
});

export const looUnits = ["trial", "participant"] as const;

export const looSchema = z.object({
  unit: z.enum(looUnits),
  method: z.string(),
  elpd: figure,
  se: figure,
  pEff: figure,
  observations: z.int(),
  paretoK: z
    .object({ threshold: z.number(), max: figure, good: z.int(), bad: z.int(), veryBad: z.int() })
    .optional()
    .describe("Where importance sampling was used: how many observations it is reliable for."),
  refitted: z.int().optional().describe("How many participants were left out by a new fit, as their k was high."),
  warnings: z.array(noticeSchema),
});

export type Estimate = z.infer<typeof estimateSchema>;
export type Summary = z.infer<typeof summarySchema>;
export type Loo = z.infer<typeof looSchema>;
export type LooUnit = (typeof looUnits)[number];

export type Variable =
  | { parameter: string; statistic: string; participant?: undefined }
  | { parameter: string; participant: string; statistic?: undefined };

export interface Draws {
  chains: number;
  drawsPerChain: number;
  /** Population variables are on the link scale; participants' are on the natural scale. */
  variables: Variable[];
  /** Indexed [variable][chain][draw]. */
  values: Float64Array;
  /** The sampler's record of each draw, indexed [chain][draw]. */
  sampleStatistics: Record<string, Float64Array>;
}

export interface Pointwise {
  /** The dataset's index of each scored trial, ascending. */
  trials: Uint32Array;
  trialElpd: Float64Array;
  participants: string[];
  participantElpd: Float64Array;
}

export interface FitResult {
  summary: Summary;
  loo: Record<LooUnit, Loo>;
  draws: Draws;
  pointwise: Pointwise;
}
