// The fits that a whole analysis begins with.
import type { AnyDataset } from "../../data/dataset.ts";
import { requireColumn } from "../../data/where.ts";
import { predictorText } from "../../design/formula/write.ts";
import { splitByColumn } from "../../design/curves.ts";
import { planRequest } from "../../families/index.ts";
import { distinctNames, earlierFitIds, modelName, requestSchema, type ParsedRequest } from "../../families/request.ts";
import { InputError, quoteSome } from "../../notices.ts";
import { validate } from "../../validate.ts";
import { requireSameTrials } from "../compare.ts";
import { requireReplicable } from "../recovery/of-fits.ts";
import { TooMuchWork } from "../work-limit.ts";
import { resolveChecks } from "./follow-ups.ts";
import type { AnalysisOptions, AnalysisPlan } from "./request.ts";

const MOST_GROUPS = 12;

/** Where people meet several conditions, each has their own effects of them. */
function formulaOf(dataset: AnyDataset, name: string): string {
  const column = requireColumn(dataset.columns, name);
  const { levels, levelOfTrial } = splitByColumn(column, new Uint8Array(column.codes.length).fill(1));
  if (levels.length > MOST_GROUPS)
    throw new InputError(
      "invalid_request",
      `\`by\` is for up to ${MOST_GROUPS} groups, and ${quoteSome([name])} has ${levels.length} values. For a slope, use \`predictors\`.`,
    );
  const { participantStart } = dataset;
  const isWithin = dataset.participants.some(
    (_, at) =>
      new Set(levelOfTrial.subarray(participantStart[at], participantStart[at + 1]).filter((level) => level >= 0))
        .size > 1,
  );
  const term = predictorText({ label: name, column: name, transform: "factor" });
  return `~ ${term}${isWithin ? ` + (${term} | participant)` : ""}`;
}

export async function planAnalysis({
  dataset,
  options,
}: {
  dataset: AnyDataset;
  options: AnalysisOptions;
}): Promise<AnalysisPlan> {
  const { models, by: column, check, recovery, ...shared } = options;
  const formula = column === undefined ? undefined : formulaOf(dataset, column);
  const plans = models.map((each, at) => {
    const { name, ...own } = typeof each === "object" && "model" in each ? each : { name: undefined, model: each };
    const given = validate(requestSchema, { ...shared, ...own }, `In \`models[${at}]\`: `) as ParsedRequest;
    if (earlierFitIds(given).length > 0)
      throw new InputError(
        "invalid_request",
        "An analysis stands alone, so `fixed` cannot name an earlier fit. Give the values.",
      );
    // `by` is in no formula yet, so its reference level waits for the second plan.
    const others = Object.entries(given.referenceLevels ?? {}).filter(([key]) => key !== column);
    const early = given.referenceLevels ? { ...given, referenceLevels: Object.fromEntries(others) } : given;
    const plain = planRequest({ dataset, request: early, earlier: {} });
    const free = Object.keys(plain.model.widerPriors);
    const predictors = { ...Object.fromEntries(free.map((parameter) => [parameter, formula!])), ...given.predictors };
    const plan =
      formula && free.length > 0 ? planRequest({ dataset, request: { ...given, predictors }, earlier: {} }) : plain;
    return { name: name ?? modelName(given.model), ...plan };
  });
  const names = distinctNames(plans.map(({ name }) => name));
  requireSameTrials(
    plans.map(({ model: { participants, scoredChoices } }, at) => ({
      name: names[at],
      pointwise: { participants, scored: scoredChoices },
    })),
  );
  const named = plans.map((plan, at) => ({ name: names[at], ...plan.request }));
  const request = { models: named, by: column, check, recovery, seed: options.seed };
  await resolveChecks(dataset, request);
  if (recovery.replications > 0) {
    const own = plans.map((plan, at) => ({ name: names[at], request: plan.request }));
    // A recovery that cannot be made for any other reason is left out later, with a warning.
    await requireReplicable({ dataset, models: own, recovery }, { checkpoint() {} }).catch((error: unknown) => {
      if (error instanceof TooMuchWork || !(error instanceof InputError)) throw error;
    });
  }
  return {
    request,
    fits: plans.map(({ request: own, model: { participants, warnings } }) => ({
      request: own,
      participants,
      warnings,
    })),
  };
}
