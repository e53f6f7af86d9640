// The most sampling that one job of many fits may ask for.
import { sum } from "../math/moments.ts";
import { InputError } from "../notices.ts";
import { asNuts, withDraws, type ParsedMethod } from "../posterior/method.ts";

/**
 * A step is one trial on one iteration, and takes about 90 ns (the benchmark `workflow`). At a third of that, this many
 * would fill 256 cores for the 6 hours that a job may take by default.
 */
const MOST_STEPS = 2e14;
/** A participant's share of an iteration, whatever their trials. The benchmark `a` gives over 10. */
const STEPS_PER_PARTICIPANT = 5;
/** ADVI stops when it has converged, so only the least that it may be given is counted. */
const ADVI_ITERATIONS = 200;

interface Fits {
  count: number;
  /** Of each fit. `trials` are those of all its participants. */
  participants: number;
  trials: number;
  freeParameters: number;
  method: ParsedMethod;
}

/** Of the refusals of a recovery, an analysis passes on only this one. */
export class TooMuchWork extends InputError {}

function stepsOf({ count, participants, trials, freeParameters, method }: Fits): number {
  const { chains, draws } = withDraws(method);
  const iterations = method.name === "advi" ? ADVI_ITERATIONS : chains * (asNuts(method).warmup + draws);
  // The likelihood of one parameter is tabulated, so the sampler does not go over the trials.
  return count * iterations * (STEPS_PER_PARTICIPANT * participants + (freeParameters > 1 ? trials : 0));
}

export function requireFeasible(fits: Fits[], remedy: string): void {
  const [count, steps] = [sum(fits.map((each) => each.count)), sum(fits.map(stepsOf))];
  if (steps <= MOST_STEPS) return;
  throw new TooMuchWork(
    "too_large",
    `These ${count.toLocaleString("en")} fits would take ${steps.toExponential(1)} steps (fits times trials times ` +
      `iterations of all chains), and the limit is ${MOST_STEPS.toExponential(0)}. ${remedy}`,
  );
}
