// Finds the predictors that vary within participants and have no random slope. Such a model counts every trial as
// separate evidence of an effect that each participant has only one of (Barr, Levy, Scheepers and Tily 2013).
import { distinctRows } from "../../math/group.ts";
import { InputError, pasteable, quoteSome, type Notice } from "../../notices.ts";
import { parseFormula, type Formula, type GroupTerms, type Predictor, type Term } from "./parse.ts";
import type { Variable } from "./variables.ts";
import { groupText } from "./write.ts";

export interface Repeated {
  variableOf: (label: string) => Variable;
  /** The participant of each of the variables' rows. */
  owners: ArrayLike<number>;
  /** How many trials those rows stand for. */
  observations: number;
  /** The name of the participants' column, and whether a name in a formula means it. */
  participant: string;
  isParticipant: (name: string) => boolean;
}

/** A slope on x is one on scale(x) too. */
function keyOf({ label, column, transform }: Predictor): string {
  return transform === "scale" ? column : label;
}

/** For each participant, how many sets of values some predictors take. */
function cellCounts(term: Term, { variableOf, owners }: Repeated): number[] {
  const variables = term.map(({ label }) => variableOf(label).values);
  const counts = new Map<number, number>();
  for (const row of distinctRows([owners, ...variables], owners.length).firsts)
    counts.set(owners[row], (counts.get(owners[row]) ?? 0) + 1);
  return [...counts.values()];
}

/** Of each term, the part that varies within participants, if the formula gives it no slope and the data could. */
export function missingSlopes({ terms, groups }: Formula, data: Repeated): Term[] {
  const known = new Map<string, number[]>();
  const countsOf = (term: Term): number[] => {
    const key = JSON.stringify(term.map(({ label }) => label));
    return known.get(key) ?? known.set(key, cellCounts(term, data)).get(key)!;
  };
  if (terms.length === 0 || countsOf([]).length < 2) return [];
  const levelsOf = ({ label }: Predictor): number | undefined => data.variableOf(label).levels?.length;
  const cellsOf = (term: Term): number => countsOf(term).reduce((sum, each) => sum + each, 0);
  const isSetBy = (factors: Term, predictor: Predictor): boolean =>
    cellsOf([...factors, predictor]) === cellsOf(factors);
  const within = new Set([...new Set(terms.flat())].filter((predictor) => !isSetBy([], predictor)));
  const slopes = new Map(
    terms
      .map((term) => term.filter((predictor) => within.has(predictor)))
      .filter((slope) => slope.length > 0)
      .map((slope) => [JSON.stringify(slope.map(keyOf)), slope]),
  );

  const covers = ({ group }: GroupTerms, term: Term, slope: Term): boolean => {
    const factors = term.filter(levelsOf);
    const holds = (some: Term, predictor: Predictor): boolean => some.map(keyOf).includes(keyOf(predictor));
    return (
      term.every((each) => factors.includes(each) || holds(slope, each)) &&
      slope.every((each) => holds(term, each) || group.includes(each.column) || isSetBy(factors, each))
    );
  };
  const own = groups.filter(({ group }) => group.some(data.isParticipant));
  const isCovered = (slope: Term): boolean =>
    own.some((part) => [[], ...part.terms].some((term) => covers(part, term, slope)));
  // With one observation for each of a participant's effects, the residual already is that slope.
  const isRepeated = (slope: Term): boolean => {
    const effects = slope.reduce((product, each) => product * (levelsOf(each) ?? 2), 1);
    return data.observations > countsOf(slope).reduce((sum, cells) => sum + Math.min(cells, effects), 0);
  };
  return [...slopes.values()].filter((slope) => !isCovered(slope) && isRepeated(slope));
}

/** Puts slopes in the participants' term, or in a new one. The rest of the text stays as it was written. */
export function withSlopes(
  text: string,
  slopes: Term[],
  { participant, isParticipant }: Pick<Repeated, "participant" | "isParticipant">,
): string {
  const { groups } = parseFormula(text);
  const own = groups.filter(({ group }) => group.length === 1 && isParticipant(group[0]));
  const target = own.find(({ hasIntercept }) => hasIntercept) ?? own.at(0);
  if (!target)
    return `${text.trim()} + ${groupText({ hasIntercept: true, terms: slopes, group: [participant], isCorrelated: true })}`;
  const parts = groups
    .filter(({ span }) => span === target.span)
    .map((part) => groupText(part === target ? { ...part, terms: [...part.terms, ...slopes] } : part));
  return text.slice(0, target.span[0]) + parts.join(" + ") + text.slice(target.span[1]);
}

/** Whether a check of a formula that would be offered passes. */
export function isAccepted(check: () => unknown): boolean {
  try {
    check();
    return true;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** `remedy` has the request's fields with the slopes added, if the model can take them. */
export function slopeWarning(slopes: Term[], remedy: Record<string, unknown> | undefined): Notice {
  const names = [...new Set(slopes.map((slope) => slope.map(({ label }) => label).join(":")))];
  const message =
    `${quoteSome(names)} ${names.length > 1 ? "vary" : "varies"} within participants, with no random slope: the effect is taken to be the same in everyone. ` +
    "If it is not, its interval is too narrow, and chance can pass for an effect. " +
    (remedy
      ? `Give each participant their own with ${pasteable(remedy)}.`
      : "The model cannot take so many effects per participant: use fewer predictors or levels.");
  return { code: "no_random_slope", message };
}
