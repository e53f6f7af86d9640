// LOO for any number of free parameters, by importance sampling, one participant at a time.
import { HeldOutScorer, type HeldOut } from "../../diagnostics/held-out.ts";
import { logSumExp } from "../../math/log-space.ts";
import { Random } from "../../math/random.ts";
import { scratch } from "../../math/scratch.ts";
import type { Quadratics } from "../hierarchy/conditional.ts";
import type { Design } from "../hierarchy/design.ts";
import type { Posterior } from "../hierarchy/posterior.ts";
import { openEngine, type PreparedModel } from "../prepared-model.ts";
import type { TaskControl } from "../task-runner.ts";
import { ParticipantLikelihood } from "./participant-likelihood.ts";
import type { ParticipantLoo } from "./participant-loo.ts";
import { Proposal } from "./proposal.ts";

const MOST_DRAWS = 4000;
/** Also all that is used of variational draws, which are independent, and the least that thinning leaves. */
const POPULATION_DRAWS = 1000;
/** New values of the effects for each draw of the population. */
const PROPOSALS = 4;
/** Log probabilities held at once, as float32. */
const MOST_HELD = 8_000_000;
/** Apart from the chains' streams, which have one number. */
const RANDOM_STREAM = 700;

export interface SampleLooInput {
  model: PreparedModel;
  design: Design;
  quadratics: Quadratics;
  posterior: Posterior;
  participants: number[];
  seed: number;
}

/** The participant being left out. */
interface Subject extends Omit<SampleLooInput, "model" | "participants"> {
  participant: number;
  likelihood: ParticipantLikelihood;
  checkpoint: () => void;
}

/** Some of the posterior's draws, with the participant's log-likelihood and the log weight that corrects each. */
interface Sample {
  draws: Uint32Array;
  logLikelihood: Float64Array;
  logCorrections: Float64Array;
}

export async function sampleLoo(input: SampleLooInput, control: TaskControl): Promise<ParticipantLoo[]> {
  const { model, design, participants, posterior } = input;
  const engine = await openEngine(model);
  const proposal = new Proposal(design, input.quadratics);
  const heldScratch = scratch<Float32Array>((length) => new Float32Array(length));
  return participants.map((participant, index) => {
    const subject: Subject = {
      ...input,
      participant,
      likelihood: new ParticipantLikelihood(engine, model.data, design, participant),
      checkpoint: () => control.checkpoint(index / participants.length),
    };
    const { trials, sample } = leaveOutTrials(subject, heldScratch);
    const method = posterior.logConditionalRatios ? "variational" : "importance";
    return { method, trials, ...leaveOutParticipant(subject, sample, proposal) };
  });
}

/** At most `most` of the numbers below `count`, evenly spread. */
function thin(count: number, most: number): Uint32Array {
  const kept = Math.min(count, most);
  return new Uint32Array(kept).map((_, index) => Math.floor((index * count) / kept));
}

function rowOf(values: Float64Array, row: number, length: number): Float64Array {
  return values.subarray(row * length, (row + 1) * length);
}

function readEffects({ posterior, participant }: Subject, draw: number, effectsOut: Float64Array): void {
  const start = (participant * posterior.draws + draw) * effectsOut.length;
  for (let i = 0; i < effectsOut.length; i++) effectsOut[i] = posterior.effects[start + i];
}

function leaveOutTrials(
  subject: Subject,
  heldScratch: (length: number) => Float32Array,
): { trials: ParticipantLoo["trials"]; sample: Sample } {
  const { design, posterior, likelihood, checkpoint } = subject;
  const { trials } = likelihood;
  const most = posterior.logConditionalRatios ? 0 : Math.min(MOST_DRAWS, Math.floor(MOST_HELD / trials));
  const draws = thin(posterior.draws, Math.max(POPULATION_DRAWS, most));
  const places = new Float64Array(draws.length * likelihood.width);
  const effects = new Float64Array(design.effects.length);
  draws.forEach((draw, index) => {
    readEffects(subject, draw, effects);
    likelihood.place(rowOf(posterior.coefficients, draw, design.coefficients.length), effects, places, index);
  });

  const pareto = { k: new Float64Array(trials), draws: draws.length };
  const result = { elpd: new Float64Array(trials), lppd: 0, pareto };
  // A participant with very many trials takes several passes.
  for (let from = 0; ;) {
    const to = Math.min(trials, from + Math.floor(MOST_HELD / draws.length));
    const held = heldScratch((to - from) * draws.length);
    const logLikelihood = likelihood.evaluate(places, (pointwise, first) => {
      checkpoint();
      const count = pointwise.length / trials;
      for (let trial = from, row = first; trial < to; trial++, row += draws.length) {
        for (let place = 0; place < count; place++) held[row + place] = pointwise[place * trials + trial];
      }
    });
    const logCorrections = correct(subject, draws, places, logLikelihood);
    const scorer = new HeldOutScorer(logCorrections);
    for (let trial = from, row = 0; trial < to; trial++) {
      checkpoint();
      const { elpd, lppd, paretoK } = scorer.score(held.subarray(row, (row += draws.length)));
      result.elpd[trial] = elpd;
      result.lppd += lppd;
      pareto.k[trial] = paretoK;
    }
    if (to === trials) return { trials: result, sample: { draws, logLikelihood, logCorrections } };
    from = to;
  }
}

/**
 * Log weights that take variational draws of the effects to their posterior given the population; 0 for other draws.
 * The whole model's ratio (Magnusson et al. 2019) has too many dimensions to be of use, so the population stays as drawn.
 */
function correct(subject: Subject, draws: Uint32Array, places: Float64Array, totals: Float64Array): Float64Array {
  const { posterior, quadratics, likelihood, participant } = subject;
  const { parameters } = subject.design;
  const ratios = posterior.logConditionalRatios;
  if (!ratios) return new Float64Array(draws.length);
  return totals.map((total, index) => {
    let quadratic = 0;
    for (let i = 0, row = likelihood.units[0] * parameters; i < likelihood.width; i++, row++) {
      const unitPlace = index * likelihood.width + i - (i % parameters);
      let slope = quadratics.linear[row];
      for (let j = 0; j < parameters; j++) {
        slope -= 0.5 * quadratics.information[row * parameters + j] * places[unitPlace + j];
      }
      quadratic += slope * places[index * likelihood.width + i];
    }
    return total - quadratic + ratios[participant * posterior.draws + draws[index]];
  });
}

/**
 * For each draw of the population, estimates the participant's marginal likelihood Z from a few values of their effects.
 * LOO weighs draws by 1 / Z, for which the estimate is unbiased when one of those values is the posterior's own
 * (as in Andrieu et al. 2010, JRSS B 72). The lppd averages Z itself, so it takes the proposed values alone.
 */
function leaveOutParticipant(subject: Subject, sample: Sample, proposal: Proposal): HeldOut & { draws: number } {
  const { design, posterior, likelihood, participant } = subject;
  const random = new Random(subject.seed, RANDOM_STREAM, participant);
  const kept = thin(sample.draws.length, POPULATION_DRAWS);
  const places = new Float64Array(kept.length * PROPOSALS * likelihood.width);
  const proposedRatios = new Float64Array(kept.length * PROPOSALS);
  const ownWeights = new Float64Array(kept.length);
  kept.forEach((source, index) => {
    const draw = sample.draws[source];
    const coefficients = rowOf(posterior.coefficients, draw, design.coefficients.length);
    proposal.select(participant, coefficients, rowOf(posterior.factors, draw, design.effects.length ** 2));
    readEffects(subject, draw, proposal.effects);
    ownWeights[index] = sample.logLikelihood[source] - proposal.logDensityRatio();
    for (let at = index * PROPOSALS; at < (index + 1) * PROPOSALS; at++) {
      proposal.propose(random);
      proposedRatios[at] = proposal.logDensityRatio();
      likelihood.place(coefficients, proposal.effects, places, at);
    }
  });

  const weights = likelihood.evaluate(places, subject.checkpoint).map((each, at) => each - proposedRatios[at]);
  const logMarginals = ownWeights.map(
    (own, index) => logSumExp([own, logSumExp(rowOf(weights, index, PROPOSALS))]) - Math.log(PROPOSALS + 1),
  );
  const scorer = new HeldOutScorer(Float64Array.from(kept, (source) => sample.logCorrections[source]));
  const { elpd, paretoK } = scorer.score(logMarginals);
  return { elpd, lppd: logSumExp(weights) - Math.log(weights.length), paretoK, draws: kept.length };
}
