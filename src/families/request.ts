// A fit request for any model: one that is written out, one of bandit choices or of bets, or a regression.
import { z } from "zod";
import type { Prior } from "../../models/parameter.ts";
import { parameterNames } from "../../models/parameters.ts";
import { presetNames } from "../../models/presets.ts";
import type { FitResult } from "../fitting/fit-result.ts";
import { InputError } from "../notices.ts";
import type { Method } from "../posterior/method.ts";
import { longList, textRecord } from "../text-record.ts";
import {
  fitOptionsSchema,
  fixedSchema,
  formulaSchema,
  outcomePriorSchema,
  ownModelSchema,
  priorSchema,
  type GivenPrior,
} from "./bandit/options.ts";
import {
  catalogueNameSchema,
  hbayesdmSchema,
  isInCatalogue,
  isWritten,
  PRESETS,
  resolveModel,
  writtenModelSchema,
} from "./named-models.ts";

export { isWritten };
export { distinctNames, modelName } from "../fit-names.ts";

export const regressionPriorNames = ["intercept", "effects", "residual"] as const;

function each<Name extends string, Schema>(names: readonly Name[], schema: Schema): Record<Name, Schema> {
  return Object.fromEntries(names.map((name) => [name, schema])) as Record<Name, Schema>;
}

const settingNumber = z.number().min(-1e15).max(1e15);

/** What a written model takes from outside its text. */
export const bindingShape = {
  columns: textRecord(z.string())
    .optional()
    .describe("For a written model: the column of each `data` that has another name."),
  settings: textRecord(z.union([settingNumber, longList(settingNumber), longList(longList(settingNumber))]))
    .optional()
    .describe("For a written model: values in place of those of its `setting`s."),
};

const priorSets = z.union([z.enum(["default", "paper"]), hbayesdmSchema]);

/** Any other model has only these names. */
const builtInNames = z.object({
  // The wider shape has checked the values, of which there may be one for each participant.
  fixed: z.partialRecord(z.enum(parameterNames), z.unknown()),
  priors: z.union([
    priorSets,
    z.strictObject({
      ...each(parameterNames, priorSchema.optional()),
      ...each(regressionPriorNames, outcomePriorSchema.optional()),
    }),
  ]),
  predictors: z.partialRecord(z.enum([...parameterNames, "gap"]), formulaSchema).optional(),
});
const writtenPriors = z.object({ priors: z.union([priorSets, textRecord(priorSchema)]) });

/** Holds the names in `fixed`, `priors` and `predictors` to those that the kind of model can have. */
function checkNames(request: { model: unknown }, context: z.RefinementCtx): void {
  const hasText = isWritten(request.model) || isInCatalogue(request.model);
  const { error } = (hasText ? writtenPriors : builtInNames).safeParse(request, { reportInput: true });
  if (!error) return;
  // These say more than the wider shape did of the same fields.
  const others = context.issues.filter(({ path }) => !error.issues.some((own) => own.path[0] === path?.[0]));
  context.issues.splice(0, Infinity, ...(error.issues as z.core.$ZodRawIssue[]), ...others);
}

/** hBayesDM's models with this ending fit one participant, with no hierarchy. */
function poolByName<Request extends { model: unknown; pooling?: string }>(request: Request): Request {
  const { model, pooling } = request;
  const isSingle = isWritten(model) && isInCatalogue(model.name) && model.name.endsWith("_single");
  return isSingle ? { ...request, pooling: pooling ?? "none" } : request;
}

/** Resolves a model's name, and adds `checkNames`, also where other fields are wrong. */
export function withNamesChecked<Schema extends z.ZodType<{ model: unknown }>>(schema: Schema): Schema {
  return schema
    .check(resolveModel(PRESETS))
    .overwrite(poolByName)
    .superRefine(checkNames, {
      when: ({ issues }) =>
        issues.every(({ code, path = [] }) => code === "unrecognized_keys" || (path.length > 0 && path[0] !== "model")),
    });
}

export const requestShape = {
  ...fitOptionsSchema.shape,
  model: z.union([
    z.enum([...presetNames, "delegation", "trust-gap"]),
    catalogueNameSchema,
    ownModelSchema,
    z.strictObject({ formula: formulaSchema.describe("As for lme4."), family: z.enum(["binomial", "gaussian"]) }),
    writtenModelSchema,
  ]),
  ...bindingShape,
  fixed: textRecord(fixedSchema).default({}).describe("Per parameter, on the natural scale."),
  priors: z.union([priorSets, textRecord(outcomePriorSchema)]).default("default"),
  predictors: textRecord(formulaSchema).optional().describe('Per free parameter, as "~ treatment + age".'),
};

export const requestSchema = withNamesChecked(z.strictObject(requestShape));

export type RequestInput = z.input<typeof requestSchema>;
export type ParsedRequest = z.output<typeof requestSchema> & { seed: number };
/** With every default filled in. */
export type ResolvedRequest = Omit<ParsedRequest, "method"> & { method: Method };

export function requireOnly(field: string, given: object | string | undefined, allowed: readonly string[]): void {
  const foreign = Object.keys(typeof given === "object" ? given : {}).find((name) => !allowed.includes(name));
  if (foreign === undefined) return;
  const remedy = allowed.length > 0 ? `It has ${allowed.join(", ")}.` : "Leave it out.";
  throw new InputError("invalid_model", `This model has no use for \`${field}.${foreign}\`. ${remedy}`);
}

export function requireNoBinding({ columns, settings }: Pick<ParsedRequest, "columns" | "settings">): void {
  requireOnly("columns", columns, []);
  requireOnly("settings", settings, []);
}

/** Refuses what only a model of bandit choices can use, and any priors or predictors but those named. */
export function requireRowOptions(
  request: ParsedRequest,
  priors: readonly string[],
  predictors: readonly string[],
): void {
  requireOnly("priors", request.priors, priors);
  requireOnly("predictors", request.predictors, predictors);
  requireOnly("fixed", request.fixed, []);
  requireOnly("task", request.task, []);
  requireNoBinding(request);
  const idle =
    (request.engine !== "auto" && "engine") ||
    (request.scores === "advice" && "scores") ||
    (request.priors === "paper" && "priors");
  if (idle)
    throw new InputError(
      "invalid_model",
      `\`${idle}\` is set for a model of bandit choices, which this is not. Leave it out.`,
    );
}

/** The fit that a fixed parameter is taken from, if any. */
export function sourceFitOf(fixed: ParsedRequest["fixed"][string]): string | undefined {
  return typeof fixed === "object" && typeof fixed.fromFit === "string" ? fixed.fromFit : undefined;
}

/** With the values that a fit took from earlier ones, so that its request needs none of them. */
export function ownFixed(
  request: Pick<ParsedRequest, "fixed">,
  { fixed, pointwise }: Pick<FitResult, "fixed" | "pointwise">,
): ParsedRequest["fixed"] {
  const valuesOf = (name: string): Record<string, number> =>
    Object.fromEntries(pointwise.participants.map((id, at) => [id, fixed[name]![at]]));
  return Object.fromEntries(
    Object.entries(request.fixed).map(([name, given]) => [name, sourceFitOf(given) ? valuesOf(name) : given]),
  );
}

/** The fits that must succeed before this one can run. */
export function earlierFitIds(options: Pick<ParsedRequest, "fixed">): string[] {
  return [...new Set(Object.values(options.fixed).flatMap((fixed) => sourceFitOf(fixed) ?? []))];
}

export function resolvePrior(usual: Prior, { mean, sd }: GivenPrior = {}): Prior {
  return {
    mean: { family: "normal", location: mean?.location ?? usual.mean.location, scale: mean?.scale ?? usual.mean.scale },
    sd: { family: "halfNormal", scale: sd?.scale ?? usual.sd.scale },
  };
}
