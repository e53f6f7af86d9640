import { z } from "zod";
import { learnerNames } from "../../../models/learners/index.ts";
import { parameterNames, type ParameterName, type Prior } from "../../../models/parameters.ts";
import { presetNames, presets, type BanditModel } from "../../../models/presets.ts";
import type { Task } from "../../../models/task.ts";
import { whereSchema } from "../../data/where.ts";
import { poolings } from "../../design/population/pooling.ts";
import { methodSchema, type Method } from "../../posterior/method.ts";
import { longList, textRecord } from "../../text-record.ts";

const parameterName = z.enum(parameterNames);
const points = z.number().min(-1e12).max(1e12);
const positivePoints = z.number().min(1e-12).max(1e12);

export const formulaSchema = z.string().max(2000);

export const taskSchema = z.strictObject({
  arms: z.int().min(2).max(1000).optional().describe("Default: the number in the dataset."),
  priorMean: points.optional().describe("Default 50."),
  priorSd: positivePoints.optional().describe("Default 10. Parameters are in units of it."),
  noiseSd: positivePoints.optional().describe("Default 10."),
  driftSd: points.min(0).optional().describe("Default 0."),
  decay: z.number().min(0).max(1).optional().describe("Default 1."),
  decayCentre: points.optional().describe("Default: priorMean."),
});

function priorWithin(smallest: number, largest: number): z.ZodType<GivenPrior, GivenPrior> {
  const scale = z.number().min(smallest).max(largest).optional();
  const location = z.number().min(-largest).max(largest).optional();
  return z.strictObject({
    mean: z.strictObject({ family: z.literal("normal").optional(), location, scale }).optional(),
    sd: z.strictObject({ family: z.literal("halfNormal").optional(), scale }).optional(),
  });
}

export const priorSchema = priorWithin(1e-4, 1e3);
/** An outcome may have any units. */
export const outcomePriorSchema = priorWithin(1e-15, 1e16);

export const fixedSchema = z.union([
  z.number(),
  z.strictObject({ fromFit: z.string().describe("An earlier fit, whose posterior means are taken.") }),
  textRecord(z.number()).describe("A value per participant ID."),
]);

export const ownModelSchema = z.strictObject({ learner: z.enum(learnerNames), free: longList(parameterName) });

/** A request to fit bandit choices, less its dataset. */
export const fitOptionsSchema = z.strictObject({
  model: z.union([z.enum(presetNames), ownModelSchema]),
  where: whereSchema.default({}).describe("The trials to score. The learner sees whole blocks regardless."),
  fixed: z.partialRecord(parameterName, fixedSchema).default({}).describe("On the natural scale."),
  task: taskSchema.default({}),
  priors: z.union([z.enum(["default", "paper"]), z.partialRecord(parameterName, priorSchema)]).default("default"),
  predictors: z
    .partialRecord(parameterName, formulaSchema)
    .optional()
    .describe('Per free parameter, as "~ treatment + age".'),
  referenceLevels: textRecord(z.union([z.string(), z.number()]))
    .optional()
    .describe("Per factor. Default: its first level in sorted order."),
  correlated: z
    .boolean()
    .optional()
    .describe("Whether participants' effects are correlated across parameters. Default: false."),
  pooling: z
    .enum(poolings)
    .optional()
    .describe(
      "`none` fits each participant alone, and `complete` gives all the same values. Default: `partial`, a hierarchy.",
    ),
  scores: z
    .enum(["choice", "advice"])
    .optional()
    .describe("The column to explain. The learner follows the choices regardless. Default: choice."),
  method: methodSchema.prefault({}),
  engine: z
    .enum(["auto", "tensorflow", "simd", "native"])
    .default("auto")
    .describe(
      "`native` gives the numbers of `simd` sooner, and needs a C compiler. `auto` takes it where it can, unless the likelihood is tabulated.",
    ),
  seed: z.int().min(0).optional().describe("Default: a random one, which the fit's `request` shows."),
});

export interface GivenPrior {
  mean?: Partial<Prior["mean"]>;
  sd?: Partial<Prior["sd"]>;
}

export type ParsedFitOptions = z.output<typeof fitOptionsSchema>;

/** Options with every default filled in. Sent again, they repeat the fit. */
export interface ResolvedFitOptions extends ParsedFitOptions {
  task: Task;
  method: Method;
  priors: Partial<Record<ParameterName, Prior>>;
  seed: number;
}

export function modelOf(options: Pick<ParsedFitOptions, "model">): BanditModel {
  return typeof options.model === "string" ? presets[options.model] : options.model;
}
