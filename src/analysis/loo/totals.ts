import { totalElpd } from "../../diagnostics/elpd.ts";
import { countParetoK } from "../../diagnostics/psis.ts";
import { quoteSome, type Notice } from "../../notices.ts";
import type { FitResult, Loo } from "../fit-result.ts";
import type { FitPlan } from "../plan-fit.ts";
import { populationDrawsUsed, type ParticipantLoo } from "./quadrature.ts";

function total(pointwise: Float64Array, lppd: number, warnings: Notice[]): Omit<Loo, "unit" | "method"> {
  const { elpd, se } = totalElpd(pointwise);
  const missing =
    elpd === null
      ? [{ code: "elpd_not_finite", message: "The elpd cannot be computed: a held-out probability is not finite." }]
      : se === null
        ? [{ code: "loo_se_undefined", message: "The SE of elpd needs at least two observations." }]
        : [];
  const pEff = elpd === null ? null : lppd - elpd;
  return { elpd, se, pEff, observations: pointwise.length, warnings: [...warnings, ...missing] };
}

/** Adds up participants' results, and says where they cannot be trusted. */
export function totalLoo(
  plan: FitPlan,
  results: ParticipantLoo[],
  converged: boolean,
): Pick<FitResult, "loo" | "pointwise"> {
  const trialElpd = new Float64Array(plan.scoredTrials.length);
  results.forEach(({ trials }, participant) => trialElpd.set(trials.elpd, plan.data.scoredStart[participant]));
  const participantElpd = Float64Array.from(results, ({ elpd }) => elpd);
  const sum = (term: (result: ParticipantLoo) => number): number => results.reduce((all, each) => all + term(each), 0);
  const about = (
    code: string,
    applies: (result: ParticipantLoo) => boolean,
    say: (ids: string) => string,
  ): Notice[] => {
    const ids = plan.participants.filter((_, participant) => applies(results[participant]));
    return ids.length > 0 ? [{ code, message: say(quoteSome(ids)) }] : [];
  };

  const paretoK = countParetoK(
    results.map((each) => each.paretoK),
    populationDrawsUsed(plan.request.method),
  );
  const common = about(
    "loo_grid_inaccurate",
    (each) => !each.accurate,
    (ids) => `The LOO integrals of ${ids} did not settle, so elpd may be off. A tighter prior would help.`,
  );
  if (!converged) common.push({ code: "not_converged", message: "The fit did not converge, so its LOO may be off." });
  const highK = about(
    "pareto_k_high",
    (each) => each.paretoK > paretoK.threshold,
    (ids) =>
      `Leaving out ${ids} moves the population so far that their elpd is unreliable. ` +
      "Check these participants' data, or raise method.draws if it is small.",
  );

  return {
    loo: {
      trial: {
        unit: "trial",
        method: "quadrature",
        ...total(
          trialElpd,
          sum((each) => each.trials.lppd),
          common,
        ),
      },
      participant: {
        unit: "participant",
        method: "quadrature-psis",
        ...total(
          participantElpd,
          sum((each) => each.lppd),
          [...common, ...highK],
        ),
        paretoK,
        refitted: sum((each) => Number(each.refitted)),
      },
    },
    pointwise: { trials: plan.scoredTrials, trialElpd, participants: plan.participants, participantElpd },
  };
}
