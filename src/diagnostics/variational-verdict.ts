// Advice on a variational fit. The use of Pareto k follows Yao, Vehtari, Simpson and Gelman (2018).
import type { Notice } from "../notices.ts";
import type { Judgement } from "./verdict.ts";

const USE_NUTS = 'fit again with `method.name` "nuts"';

export function judgeVariational(evidence: {
  settled: boolean;
  iterations: number;
  paretoK: number | null;
  paretoKThreshold: number;
}): Judgement {
  const { settled, iterations, paretoK, paretoKThreshold } = evidence;
  const k = `Pareto k ${paretoK === null ? "could not be estimated" : `is ${paretoK.toFixed(2)}`}`;
  const warnings: Notice[] = [
    {
      code: "variational",
      message: "These draws are independent, from an approximation, so they have no R-hat or ESS.",
    },
  ];
  let verdict = `The optimisation converged, and the approximation is close to the posterior: its ${k}.`;
  if (paretoK === null || paretoK > paretoKThreshold) {
    const message =
      `The approximation's ${k}, so it cannot be shown to match the posterior, and intervals may be too narrow. ` +
      `That is usual with many participants. Explore with it, and before you publish, ${USE_NUTS}.`;
    warnings.push({ code: "approximation_unverified", message });
    verdict = `The optimisation converged. ${message}`;
  }
  if (!settled) {
    const message = `The optimisation was still moving after ${iterations} iterations. Raise \`method.maxIterations\`, or ${USE_NUTS}.`;
    warnings.push({ code: "advi_not_converged", message });
    verdict = `Do not report these estimates yet. ${message}`;
  }
  return { converged: settled, verdict, warnings };
}
