// Read options given one by one as text, as a query string, a form and the command line give them.
import { readOptionsSchema, type ReadOptions } from "./data/read-options.ts";
import { InputError, quoteSome } from "./notices.ts";
import { validate } from "./validate.ts";

export type Fields = Record<string, unknown>;

/** Such as `["columns.choice", "key"]`. */
export type NamedOption = readonly [name: string, text: string];

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A copy with one field replaced. Computed keys are own properties, whatever their name. */
export function withField(fields: unknown, [key, ...rest]: readonly string[], value: unknown): Fields {
  const copy = isFields(fields) ? fields : {};
  return { ...copy, [key]: rest.length > 0 ? withField(copy[key], rest, value) : value };
}

/** A number only if nothing is lost by making it one, so that 007 stays text. */
export function exactNumberOrText(text: string): number | string {
  return Number.isFinite(Number(text)) && String(Number(text)) === text ? Number(text) : text;
}

function refusal(message: string): InputError {
  return new InputError("invalid_request", message);
}

function valueOf(name: string, texts: string[]): unknown {
  const items = texts.flatMap((text) => text.split(",")).map((item) => item.trim());
  if (name === "arms" || name === "missed") return items.map(exactNumberOrText);
  if ((name === "columns.block" || name === "columns.reward") && items.length > 1) return items;
  if (texts.length > 1) throw refusal(`The option ${quoteSome([name])} is given twice. Give it once.`);
  const [text] = texts;
  if (name === "headerRow") return exactNumberOrText(text);
  if (name === "columns.participant.fromFileName") return text === "true" || text;
  return text === "null" && name.startsWith("columns.") ? null : text;
}

/** Checks the options in `base`, with each that is named replaced. */
export function readOptionsFrom(base: unknown, named: readonly NamedOption[]): ReadOptions {
  if (!isFields(base)) throw refusal('`options` must be a JSON object, such as {"columns": {"choice": "key"}}.');
  const texts = new Map<string, string[]>();
  for (const [name, text] of named) texts.set(name, [...(texts.get(name) ?? []), text]);
  let options = base;
  for (const [name, given] of texts) {
    const path = name.split(".", 4);
    if (path[0] === "keep") throw refusal('Give "keep" as JSON, within `options`: {"keep": {"phase": 1}}.');
    const wider = path.map((_, length) => path.slice(0, length).join(".")).find((start) => start && texts.has(start));
    if (wider) throw refusal(`The options ${quoteSome([wider, name])} clash. Give only one of them.`);
    options = withField(options, path, valueOf(name, given));
  }
  return validate(readOptionsSchema, options);
}
