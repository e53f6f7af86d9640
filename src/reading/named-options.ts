// Read options given one by one as text, as a query string, a form and the command line give them.
// Names and kinds come from the schema, so a new option can be given in all three with no change here.
import { z } from "zod";
import { exactNumberOrText } from "../data/cells.ts";
import { limits } from "../data/limits.ts";
import { checkJsonSize, REQUEST_JSON } from "../formats/json-size.ts";
import { InputError, quoteSome } from "../notices.ts";
import { validate } from "../validate.ts";
import { readOptionsSchema, type ReadOptions } from "./read-options.ts";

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

function refusal(message: string): InputError {
  return new InputError("invalid_request", message);
}

export interface OptionField {
  description?: string;
  /** The JSON Schema types that it takes. */
  types: Set<unknown>;
}

function listFields(schema: z.core.JSONSchema.JSONSchema, name: string, fields: Map<string, OptionField>): void {
  const field = fields.get(name) ?? { description: schema.description, types: new Set() };
  if (name) fields.set(name, field);
  if (!schema.properties) for (const type of [schema.type ?? []].flat()) field.types.add(type);
  for (const branch of schema.anyOf ?? []) listFields(branch, name, fields);
  for (const [key, inner] of Object.entries(schema.properties ?? {})) {
    if (typeof inner === "object") listFields(inner, name ? `${name}.${key}` : key, fields);
  }
}

/** Every read option by its dotted name. One that only groups others, as `columns` does, has no types. */
export const optionFields = new Map<string, OptionField>();
listFields(z.toJSONSchema(readOptionsSchema, { io: "input" }), "", optionFields);

/** Whether an option that is given again lengthens its list. A second column of choices is likelier a correction. */
export function addsUp(name: string): boolean {
  return Boolean(optionFields.get(name)?.types.has("array")) && !/^columns\.(choice|advice)$/.test(name);
}

/** What is not of the option's kind stays text, for the schema to refuse. */
function valueOf(name: string, texts: string[]): unknown {
  const types = optionFields.get(name)?.types ?? new Set(["string"]);
  // No list may be longer than that of the arms, so one item more is enough for the schema to refuse it.
  const items = texts.flatMap((text) => text.split(",", limits.arms + 1)).map((item) => item.trim());
  if (types.has("array") && !types.has("string")) return items.map(exactNumberOrText);
  if (texts.length > 1 && !addsUp(name)) throw refusal(`The option ${quoteSome([name])} is given twice. Give it once.`);
  if (types.has("array") && items.length > 1) return items;
  const [text] = texts;
  if (types.has("null") && text === "null") return null;
  // Python writes True, and R writes TRUE.
  if (types.has("boolean") && /^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  if (types.has("string") || types.has("boolean")) return text;
  if (types.has("integer") || types.has("number")) return exactNumberOrText(text);
  checkJsonSize(text, REQUEST_JSON, `\`${name}\``);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw refusal(`\`${name}\` is not valid JSON: ${(error as Error).message}. Check its quotes and brackets.`);
  }
}

/** Checks the options in `base`, with each that is named replaced. */
export function readOptionsFrom(base: unknown, named: readonly NamedOption[]): ReadOptions {
  if (!isFields(base)) throw refusal('`options` must be a JSON object, such as {"columns": {"choice": "key"}}.');
  const texts = new Map<string, string[]>();
  for (const [name, text] of named) texts.set(name, [...(texts.get(name) ?? []), text]);
  let options = base;
  for (const [name, given] of texts) {
    const path = name.split(".", 4);
    if (path[0] === "keep" && path.length > 1) throw refusal('Give `keep` as JSON, such as keep={"phase": 1}.');
    const wider = path.map((_, length) => path.slice(0, length).join(".")).find((start) => start && texts.has(start));
    if (wider) throw refusal(`The options ${quoteSome([wider, name])} clash. Give only one of them.`);
    options = withField(options, path, valueOf(name, given));
  }
  return validate(readOptionsSchema, options);
}
