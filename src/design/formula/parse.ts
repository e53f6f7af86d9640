// Model formulas in R's notation (Wilkinson and Rogers 1973), with lme4's terms for groups.
import { InputError, quoteSome } from "../../notices.ts";

const MOST_TERMS = 200;
/** `a/b/c` has groupings of one, two and three columns, so their total grows with the square. */
const MOST_GROUPING_COLUMNS = 200;
const DEEPEST = 20;
/** A name that needs no backticks. */
export const NAME = /[\p{L}_.][\p{L}\p{M}\p{N}_.]*/u;
const SYMBOL = /\|\||[~+\-*/:^()|,]/;
const TOKEN = new RegExp(`\\s*(?:\`([^\`]+)\`|(${NAME.source})|(\\d+)|(${SYMBOL.source})|(\\S))`, "guy");
const FUNCTIONS = ["factor", "log", "sqrt", "scale"] as const;

export interface Predictor {
  /** As it is shown, such as `age`, `log(size)` or `I(age^2)`. A factor's is its column's name. */
  label: string;
  column: string;
  transform?: (typeof FUNCTIONS)[number] | { power: number };
}

/** The predictors whose product it is. */
export type Term = Predictor[];

export interface Terms {
  hasIntercept: boolean;
  /** In R's order: main effects, then interactions of two, and so on. */
  terms: Term[];
}

export interface GroupTerms extends Terms {
  /** The columns that together name a group. */
  group: string[];
  isCorrelated: boolean;
  /** Where its brackets start and end in the text. The groups of `a/b` share one. */
  span: [number, number];
}

/** With `trials` or `failures`, `column` counts successes. */
export interface Response {
  column: string;
  trials?: string;
  failures?: string;
}

export interface Formula extends Terms {
  response?: Response;
  groups: GroupTerms[];
}

/** A term is a set of predictors, as bits in their order of appearance. */
type Bits = bigint;

function union(...lists: Bits[][]): Bits[] {
  return [...new Set(lists.flat())];
}

class Parser {
  readonly #text: string;
  readonly #tokens: { name?: string; number?: string; symbol?: string; end: number }[];
  readonly #predictors: Predictor[] = [];
  readonly #groups: GroupTerms[] = [];
  #at = 0;
  #depth = 0;
  #hasIntercept = true;
  #isRemoving = false;

  constructor(text: string) {
    this.#text = text;
    this.#tokens = [...text.matchAll(TOKEN)].map((match) => {
      const [whole, quoted, name, number, symbol, stray] = match;
      if (stray) this.#fail(`${quoteSome([stray])} has no meaning here. Put backticks around a name that holds it`);
      return { name: quoted ?? name, number, symbol, end: match.index + whole.length };
    });
  }

  parse(): Formula {
    const response = this.#tokens.findIndex((token) => token.symbol === "~") > 0 ? this.#response() : undefined;
    this.#take("~");
    const terms = this.#finish(this.#sum());
    if (this.#at < this.#tokens.length) this.#unexpected("+ or the end");
    return { response, ...terms, groups: this.#groups };
  }

  #fail(problem: string): never {
    throw new InputError("invalid_formula", `In the formula ${JSON.stringify(this.#text.slice(0, 200))}, ${problem}.`);
  }

  #unexpected(wanted: string): never {
    const { name, number, symbol } = this.#tokens[this.#at] ?? {};
    const found = name ?? number ?? symbol;
    this.#fail(`${found === undefined ? "the end" : quoteSome([found])} comes where ${wanted} should`);
  }

  #take(symbol: string): boolean {
    const matches = this.#tokens[this.#at]?.symbol === symbol;
    if (matches) this.#at++;
    return matches;
  }

  #expect(symbol: string): void {
    if (!this.#take(symbol)) this.#unexpected(symbol);
  }

  #next(kind: "name" | "number"): string {
    const text =
      this.#tokens[this.#at]?.[kind] ?? this.#unexpected(kind === "name" ? "a column's name" : "a whole number");
    this.#at++;
    return text;
  }

  /** `y`, `cbind(y, failures)`, `cbind(y, n - y)` or `y | trials(n)`. */
  #response(): Response {
    const response: Response = { column: this.#next("name") };
    if (response.column === "cbind" && this.#take("(")) {
      response.column = this.#next("name");
      this.#expect(",");
      const other = this.#next("name");
      const isTotal = this.#take("-");
      if (isTotal && this.#next("name") !== response.column) this.#fail("write the response as cbind(y, n - y)");
      response[isTotal ? "trials" : "failures"] = other;
      this.#expect(")");
    } else if (this.#take("|")) {
      if (this.#next("name") !== "trials") this.#fail("write the response as y | trials(n)");
      this.#expect("(");
      response.trials = this.#next("name");
      this.#expect(")");
    }
    if (this.#tokens[this.#at].symbol !== "~") this.#unexpected("~");
    return response;
  }

  #finish(bits: Bits[]): Terms {
    const terms = bits.map((term) => this.#predictors.filter((_, index) => term & (1n << BigInt(index))));
    return { hasIntercept: this.#hasIntercept, terms: terms.sort((a, b) => a.length - b.length) };
  }

  #bounded(terms: Bits[]): Bits[] {
    return terms.length > MOST_TERMS ? this.#fail(`there are more than ${MOST_TERMS} terms`) : terms;
  }

  #cross(left: Bits[], right: Bits[]): Bits[] {
    return this.#bounded(union(left.flatMap((first) => right.map((second) => first | second))));
  }

  #sum(): Bits[] {
    let terms: Bits[] = [];
    for (let removes = this.#take("-"); ; removes = this.#take("-")) {
      if (!removes) this.#take("+");
      if (removes) this.#isRemoving = !this.#isRemoving;
      const operand = this.#product();
      if (removes) this.#isRemoving = !this.#isRemoving;
      terms = removes ? terms.filter((term) => !operand.includes(term)) : this.#bounded(union(terms, operand));
      if (!["+", "-"].includes(this.#tokens[this.#at]?.symbol ?? "")) return terms;
    }
  }

  #product(): Bits[] {
    for (let terms = this.#interaction(); ;) {
      const crosses = this.#take("*");
      if (!crosses && !this.#take("/")) return terms;
      const right = this.#interaction();
      const all = terms.reduce((bits, term) => bits | term, 0n);
      terms = this.#bounded(
        crosses ? union(terms, right, this.#cross(terms, right)) : union(terms, this.#cross([all], right)),
      );
    }
  }

  #interaction(): Bits[] {
    let terms = this.#power();
    while (this.#take(":")) {
      const right = this.#power();
      if (terms.length === 0 || right.length === 0) this.#fail("a side of : has no column");
      terms = this.#cross(terms, right);
    }
    return terms;
  }

  #power(): Bits[] {
    const base = this.#atom();
    if (!this.#take("^")) return base;
    const power = Number(this.#next("number"));
    if (base.length < 2 || power < 2) this.#fail("^ crosses the terms of a sum. For a square, write I(x^2)");
    let terms = base;
    for (let order = 1; order < Math.min(power, base.length); order++) terms = this.#cross(base, terms);
    return terms;
  }

  #atom(): Bits[] {
    if (this.#take("(")) return this.#bracketed();
    const { number } = this.#tokens[this.#at] ?? {};
    if (number === "0" || number === "1") {
      this.#at++;
      this.#hasIntercept = (number === "1") !== this.#isRemoving;
      return [];
    }
    const predictor = this.#predictor();
    const known = this.#predictors.findIndex(({ label }) => label === predictor.label);
    if (known >= 0 && predictor.transform === "factor") this.#predictors[known].transform = "factor";
    return [1n << BigInt(known >= 0 ? known : this.#predictors.push(predictor) - 1)];
  }

  #predictor(): Predictor {
    const name = this.#next("name");
    if (!this.#take("(")) return { label: name, column: name };
    const transform = FUNCTIONS.find((each) => each === name.replace(/^as\./, ""));
    if (!transform && name !== "I")
      this.#fail(`there is no function ${name}. Use ${FUNCTIONS.join(", ")} or I(x^2), or add a column`);
    const column = this.#next("name");
    if (!transform) this.#expect("^");
    const power = transform ? 1 : Number(this.#next("number"));
    this.#expect(")");
    if (!transform) return { label: `I(${column}^${power})`, column, transform: { power } };
    return { label: transform === "factor" ? column : `${transform}(${column})`, column, transform };
  }

  #bracketed(): Bits[] {
    if (++this.#depth > DEEPEST) this.#fail("the brackets are nested too deeply");
    const [start, known, hadIntercept] = [this.#at, this.#predictors.length, this.#hasIntercept];
    let terms = this.#sum();
    const bar = this.#tokens[this.#at]?.symbol;
    if (bar === "|" || bar === "||") {
      if (this.#depth > 1 || this.#isRemoving) this.#fail("a term with | must be added on its own");
      // Read again, as a group's terms have an intercept of their own.
      [this.#at, this.#hasIntercept] = [start, true];
      this.#addGroups(this.#finish(this.#sum()), bar, this.#tokens[start - 1].end - 1);
      [this.#predictors.length, this.#hasIntercept, terms] = [known, hadIntercept, []];
      const after = this.#tokens[this.#at + 1]?.symbol;
      const before = this.#tokens[start - 2]?.symbol;
      if ([before, after].some((symbol) => /[*/:^]/.test(symbol ?? "")))
        this.#fail("a term with | must be added on its own");
    }
    this.#expect(")");
    this.#depth--;
    return terms;
  }

  /** `a:b` is one grouping, and `a/b` is both `a` and `a:b`. */
  #addGroups(terms: Terms, bar: string, from: number): void {
    if (!terms.hasIntercept && terms.terms.length === 0) this.#fail("nothing stands before |");
    this.#expect(bar);
    const group: string[] = [];
    const span: GroupTerms["span"] = [from, from];
    do {
      do group.push(this.#next("name"));
      while (this.#take(":"));
      this.#groups.push({ ...terms, group: [...group], isCorrelated: bar === "|", span });
      if (this.#groups.flatMap((each) => each.group).length > MOST_GROUPING_COLUMNS)
        this.#fail(`the groupings name more than ${MOST_GROUPING_COLUMNS} columns in all. Use fewer`);
    } while (this.#take("/"));
    span[1] = this.#tokens.at(this.#at)?.end ?? this.#text.length;
  }
}

export function parseFormula(text: string): Formula {
  return new Parser(text).parse();
}
