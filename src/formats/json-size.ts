// Measures JSON before it is parsed. JSON.parse cannot be stopped, and takes up to 40 times a text's size in memory.
import { limits } from "../data/limits.ts";
import { InputError } from "../notices.ts";

const wording = {
  depth: "levels of nesting",
  containers: "lists and objects",
  values: "values",
  items: "items in one list",
  fields: "fields",
  perParticipant: "values of one fixed parameter",
  name: "characters in a field's name",
  text: "characters in one text",
};

type JsonLimits = Partial<Record<keyof typeof wording, number>> & { remedy: string };

/** Well above what any request needs, but for those that list every participant. */
export const REQUEST_JSON: JsonLimits = {
  depth: 32,
  containers: 20_000,
  values: 1_000_000,
  items: 250_000,
  fields: 20_000,
  perParticipant: limits.participants,
  // V8 hashes a string of over 16,383 characters by its length alone, so that such names collide.
  name: 10_000,
  // The longest model, with every character escaped, has 300,000.
  text: 400_000,
  remedy: "Check that this is the request that you meant. A log goes to POST /v1/datasets, as a file.",
};

export const LOG_JSON: JsonLimits = {
  depth: 100_000,
  containers: limits.rows + limits.columns,
  remedy: "Leave out nested values, or save the log as CSV.",
};

const [QUOTE, BACKSLASH, COMMA, COLON, LIST, LIST_END, OBJECT, OBJECT_END] = Array.from('"\\,:[]{}', (each) =>
  each.charCodeAt(0),
);

function closingQuote(text: string, opening: number): number {
  let at = opening + 1;
  for (let code; at < text.length && (code = text.charCodeAt(at)) !== QUOTE;) at += code === BACKSLASH ? 2 : 1;
  return at;
}

interface Container {
  /** That of the field which holds it. */
  name?: string;
  isList: boolean;
  isPerParticipant: boolean;
  entries: number;
}

/** Stops at the first limit that is passed. What is not JSON is left for the parser to refuse. */
export function checkJsonSize(text: string, most: JsonLimits, subject: string): void {
  const check = (limit: keyof typeof wording, count: number, largest = Infinity): void => {
    if (count <= largest) return;
    const cause = `${subject} is over the limit of ${largest.toLocaleString("en")} ${wording[limit]}.`;
    throw new InputError("too_large", `${cause} ${most.remedy}`);
  };
  const outer: Container[] = [];
  let inner: Container = { isList: true, isPerParticipant: false, entries: 1 };
  let [containers, values, fields, textStart, textEnd] = [0, 0, 0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      textStart = at + 1;
      textEnd = at = closingQuote(text, at);
      check("text", textEnd - textStart, most.text);
    } else if (code === COMMA) {
      check("values", ++values, most.values);
      if (inner.isList) check("items", ++inner.entries, most.items);
    } else if (code === COLON) {
      check("name", textEnd - textStart, most.name);
      if (inner.isPerParticipant) check("perParticipant", inner.entries++, most.perParticipant);
      else check("fields", ++fields, most.fields);
    } else if (code === LIST || code === OBJECT) {
      check("containers", ++containers, most.containers);
      check("depth", outer.push(inner), most.depth);
      const name = inner.isList ? undefined : text.slice(textStart, textEnd);
      inner = { name, isList: code === LIST, isPerParticipant: inner.name === "fixed", entries: 1 };
    } else if (code === LIST_END || code === OBJECT_END) {
      inner = outer.pop() ?? inner;
    }
  }
}
