import { parameterNames, parameters, type ParameterName } from "../../models/parameters.ts";
import { ebfmi } from "../diagnostics/energy.ts";
import { estimate, INTERVAL_MASS } from "../diagnostics/estimate.ts";
import { judge } from "../diagnostics/verdict.ts";
import { quoteSome, type Notice } from "../notices.ts";
import type { Draws, Estimate, Summary } from "./fit-result.ts";
import type { FitPlan } from "./plan-fit.ts";
import type { Method } from "./sample.ts";
import type { TaskControl } from "./task-runner.ts";

/** A posterior mean this many prior SDs out means that prior and data disagree. */
const FAR_IN_PRIOR = 3;

function drawsOf(draws: Pick<Draws, "values" | "chains" | "drawsPerChain">, variable: number): Float64Array {
  const size = draws.chains * draws.drawsPerChain;
  return draws.values.subarray(variable * size, (variable + 1) * size);
}

export function estimateVariables(
  { draws, variables }: { draws: Pick<Draws, "values" | "chains" | "drawsPerChain">; variables: number[] },
  control: TaskControl,
): Estimate[] {
  return variables.map((variable, index) => {
    control.checkpoint(index / variables.length);
    return estimate(drawsOf(draws, variable), draws.chains);
  });
}

/** `estimates` follow `draws.variables`. */
export function summarise(plan: FitPlan, draws: Draws, estimates: Estimate[]): Omit<Summary, "engine"> {
  const population: Summary["population"] = [];
  const participants: Summary["participants"] = [];
  draws.variables.forEach(({ parameter, statistic, participant }, index) => {
    if (participant !== undefined) participants.push({ participant, parameter, ...estimates[index] });
    else
      population.push({
        parameter,
        statistic,
        scale: parameters[parameter as ParameterName].link,
        ...estimates[index],
      });
  });
  const { diagnostics, warnings } = diagnose(draws, estimates, plan.request.method);
  const inModel = parameterNames.filter((name) => plan.data.free.includes(name) || name in plan.data.fixed);
  return {
    intervalMass: INTERVAL_MASS,
    population,
    participants,
    units: Object.fromEntries(inModel.map((name) => [name, parameters[name].unit])),
    ...betaPerPoint(draws, participants, plan.request.task.priorSd),
    diagnostics,
    warnings: [...warnings, ...priorConflicts(plan, population), ...longTails(plan, participants), ...plan.warnings],
  };
}

function betaPerPoint(draws: Draws, rows: Summary["participants"], priorSd: number): Pick<Summary, "betaPerPoint"> {
  const variable = draws.variables.findIndex((each) => each.parameter === "beta" && each.statistic === "mean");
  if (variable < 0) return {};
  const typical = drawsOf(draws, variable).map((logBeta) => Math.exp(logBeta) / priorSd);
  const participants = rows
    .filter((row) => row.parameter === "beta")
    .map(({ parameter: _, ...row }) => {
      for (const name of ["mean", "sd", "median", "hdiLow", "hdiHigh", "mcse"] as const)
        row[name] &&= row[name] / priorSd;
      return row;
    });
  return { betaPerPoint: { population: estimate(typical, draws.chains), participants } };
}

function priorConflicts({ request }: FitPlan, population: Summary["population"]): Notice[] {
  return population.flatMap(({ parameter, statistic, mean }) => {
    const prior = request.priors[parameter as ParameterName];
    if (!prior || mean === null) return [];
    const distance =
      statistic === "sd" ? mean / prior.sd.scale : Math.abs(mean - prior.mean.location) / prior.mean.scale;
    if (distance < FAR_IN_PRIOR) return [];
    const message =
      `The population ${statistic === "sd" ? "SD" : "mean"} of ${parameter} lies ${distance.toFixed(1)} prior scales ` +
      "out in its prior, so the prior is holding it back. Fit again with a wider prior, and compare.";
    return [{ code: "prior_conflict", message, parameter }];
  });
}

/** Someone who always takes the best arm bounds beta from below only, and its mean then rests on a few draws. */
function longTails({ data }: FitPlan, rows: Summary["participants"]): Notice[] {
  return data.free.flatMap((parameter) => {
    if (parameters[parameter].link !== "log") return [];
    const ids = rows
      .filter((row) => row.parameter === parameter && (row.sd ?? 0) > 1.5 * (row.mean ?? 0))
      .map((row) => row.participant);
    if (ids.length === 0) return [];
    const message =
      `The data set no firm upper bound on ${parameter} for ${quoteSome(ids)}, so its mean and SD are unstable. ` +
      "Report the median and the interval.";
    return [{ code: "long_tail", message, parameter }];
  });
}

function extreme(figures: (number | null)[], pick: (a: number, b: number) => number): number | null {
  const known = figures.filter((figure) => figure !== null);
  return known.length > 0 ? known.reduce((a, b) => pick(a, b)) : null;
}

function diagnose(draws: Draws, estimates: Estimate[], method: Method): Pick<Summary, "diagnostics" | "warnings"> {
  const sum = (values: Float64Array): number => values.reduce((total, each) => total + each, 0);
  const chains = Array.from({ length: draws.chains }, (_, chain) => {
    const own = (name: string): Float64Array =>
      draws.sampleStatistics[name].subarray(chain * draws.drawsPerChain, (chain + 1) * draws.drawsPerChain);
    return {
      stepSize: sum(own("stepSize")) / draws.drawsPerChain,
      meanAccept: sum(own("acceptRate")) / draws.drawsPerChain,
      meanTreeDepth: sum(own("treeDepth")) / draws.drawsPerChain,
      divergences: sum(own("diverged")),
      ebfmi: ebfmi(own("energy")),
      gradients: sum(own("gradients")),
    };
  });
  const figures = {
    maxRhat: extreme(
      estimates.map((each) => each.rhat),
      Math.max,
    ),
    minEssBulk: extreme(
      estimates.map((each) => each.essBulk),
      Math.min,
    ),
    minEssTail: extreme(
      estimates.map((each) => each.essTail),
      Math.min,
    ),
    minEbfmi: extreme(
      chains.map((each) => each.ebfmi),
      Math.min,
    ),
    divergences: sum(draws.sampleStatistics.diverged),
    maxTreeDepthHits: sum(draws.sampleStatistics.reachedMaxDepth),
  };
  const undiagnosed = estimates.filter((each) => [each.rhat, each.essBulk, each.essTail].includes(null)).length;
  const { converged, verdict, warnings } = judge({ ...figures, ...method, undiagnosed, drawsPerChain: method.draws });
  return { diagnostics: { converged, verdict, ...figures, chains }, warnings };
}
