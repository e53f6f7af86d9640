// A formula's terms with |, as groupings of the rows.
import { requireColumn } from "../../data/where.ts";
import type { Formula, GroupTerms } from "../../design/formula/parse.ts";
import { readCells, type Source } from "../../design/formula/variables.ts";
import { groupText } from "../../design/formula/write.ts";
import { distinctRows, groupBy } from "../../math/group.ts";
import { InputError, type Notice } from "../../notices.ts";
import type { Grouping } from "../../posterior/regression/model.ts";
import type { Coding } from "./coding.ts";

/** Of all effects but those of the largest grouping. A gradient's cost grows with its cube. */
const MOST_JOINT_EFFECTS = 250;
const MOST_TERMS_PER_GROUPING = 16;
const MOST_ROWS_TIMES_TERMS = 20_000_000;
/** In SDs of a number. From this far, a slope about 0 is all but another intercept. */
const DISTANT_ORIGIN = 10;

export interface Grouped extends Grouping, Pick<Coding, "columns" | "less"> {
  levelOfRow: Uint32Array;
}

/** Terms with the same grouping factor become one grouping, in which each term's effects are a correlated set. */
export function groupingsOf(
  formula: Formula,
  source: Source,
  codingOf: (part: GroupTerms) => Coding,
  start: number,
): Grouped[] {
  const nameOf = ({ group }: GroupTerms): string =>
    group.map((each) => requireColumn(source.columns, each).name).join(":");
  return groupBy(formula.groups, nameOf).map((parts) => {
    const name = nameOf(parts[0]);
    const read = parts[0].group.map((each) => readCells(each, source).column);
    const codes = read.map((column) => new Uint32Array(source.rows).map((row) => column.codes[row]));
    const { numbers: levelOfRow, firsts } = distinctRows(codes, source.rows.length);
    if (firsts.length < 2)
      throw new InputError("not_identified", `${name} has one level, so it cannot be a grouping. Leave its term out.`);
    const sets = parts.map(codingOf);
    const columns = sets.flatMap((set) => set.columns);
    if (columns.length > MOST_TERMS_PER_GROUPING) {
      throw new InputError(
        "too_many_coefficients",
        `${columns.length} effects per ${name} pass the limit of ${MOST_TERMS_PER_GROUPING}.`,
      );
    }
    // As lme4 does, a term that comes again for the same factor gets a number.
    const terms = columns.map((column, at) => {
      const earlier = columns.slice(0, at).filter((other) => other.name === column.name).length;
      return earlier > 0 ? `${column.name}.${earlier}` : column.name;
    });
    const correlated = sets
      .filter((set, at) => parts[at].isCorrelated && set.columns.length > 1)
      .map((set) => set.columns.map((column) => columns.indexOf(column)));
    const toOwnUnits = sets.flatMap((set) =>
      set.toOwnUnits.map((row) => columns.map((column) => row[set.columns.indexOf(column)] ?? 0)),
    );
    const levels = firsts.map((row) => read.map((column, at) => column.levels[codes[at][row]]).join(":"));
    const own = { name, levels, terms, start, size: columns.length, correlated, toOwnUnits };
    start += levels.length * columns.length;
    return { ...own, columns, less: sets.flatMap((set) => set.less), levelOfRow };
  });
}

export function checkRows(rows: number, terms: number): void {
  if (rows * terms <= MOST_ROWS_TIMES_TERMS) return;
  throw new InputError(
    "too_many_trials",
    `Rows times terms pass the limit of ${MOST_ROWS_TIMES_TERMS}. Select fewer with \`where\`.`,
  );
}

export function checkSize(fixed: number, groupings: Grouping[], rows: number, family: string): void {
  const sizes = groupings.map(({ levels, size }) => levels.length * size).sort((a, b) => b - a);
  const joint = sizes.slice(1).reduce((sum, each) => sum + each, fixed);
  if (joint > MOST_JOINT_EFFECTS) {
    throw new InputError(
      "too_many_coefficients",
      `Apart from the largest grouping's, there are ${joint} effects. The limit is ${MOST_JOINT_EFFECTS}.`,
    );
  }
  checkRows(
    rows,
    groupings.reduce((sum, { size }) => sum + size, fixed),
  );
  const perRow = groupings.find(({ levels }) => levels.length === rows);
  if (perRow && family === "gaussian")
    throw new InputError(
      "not_identified",
      `Each ${perRow.name} has one row, so its SD cannot be told from the residual SD.`,
    );
}

/** A slope that is not correlated with an intercept turns about 0, so that model does depend on the origin. */
export function distantOrigins(part: GroupTerms, { uncentred }: Coding): Notice[] {
  return uncentred
    .filter(({ centre, scale }) => Math.abs(centre) > DISTANT_ORIGIN * scale)
    .map(({ label }) => ({
      code: "distant_origin",
      message:
        `In ${groupText(part)}, the slopes turn about the point where ${label} is 0, far from the data, so they can hardly differ. ` +
        `Put them in one term with their intercept and a single |, or centre ${label}.`,
    }));
}
