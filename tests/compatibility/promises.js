// Turns the public surface into facts. A change is breaking if a released fact no longer holds.
// It errs on the safe side: a wider limit or a new optional argument also changes a fact.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const PROSE = new Set(["description", "summary", "examples", "example", "tags", "info", "$schema"]);
const LIMITS = [
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "minItems",
  "maxItems",
  "minLength",
  "maxLength",
  "pattern",
];
/** Callers write these, so a new required member would break them. */
const INPUT_TYPES = ["FitOptions", "FitControl", "InputFile"];

/** `properties` holds field names, any of which may look like a keyword. */
export function withoutProse(value, isNames = false) {
  if (Array.isArray(value)) return value.map((each) => withoutProse(each));
  if (typeof value !== "object" || value === null) return value;
  const kept = Object.entries(value).filter(([key]) => isNames || !PROSE.has(key));
  return Object.fromEntries(kept.map(([key, each]) => [key, withoutProse(each, !isNames && key === "properties")]));
}

function* schemaFacts(path, schema, isInput) {
  if (typeof schema !== "object") return;
  const branches = schema.anyOf ?? schema.oneOf ?? [];
  for (const branch of branches) yield* schemaFacts(path, branch, isInput);
  if (schema.type) yield `${path} may be ${String(schema.type)}`;
  for (const value of schema.enum ?? ("const" in schema ? [schema.const] : []))
    yield `${path} may be ${JSON.stringify(value)}`;
  if (isInput) {
    const limits = LIMITS.filter((name) => name in schema).map((name) => `${name} ${schema[name]}`);
    yield `${path} is limited by [${[...limits, ...(schema.enum ? ["a list"] : [])].join(", ")}]`;
    if (schema.properties) yield `${path} requires [${(schema.required ?? []).toSorted().join(", ")}]`;
    if ("default" in schema) yield `${path} defaults to ${JSON.stringify(schema.default)}`;
  } else {
    for (const name of schema.required ?? []) yield `${path}.${name} is always there`;
    if (schema.type !== "null" && !branches.some(({ type }) => type === "null")) yield `${path} is never null`;
  }
  for (const [name, field] of Object.entries(schema.properties ?? {}))
    yield* schemaFacts(`${path}.${name}`, field, isInput);
  yield* schemaFacts(`${path}[]`, schema.items, isInput);
  yield* schemaFacts(`${path}.*`, schema.additionalProperties, isInput);
}

function* routeFacts({ paths }) {
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, { operationId, parameters = [], requestBody, responses }] of Object.entries(methods)) {
      const route = `${method.toUpperCase()} ${path}`;
      const required = parameters.filter((each) => each.required).map(({ name }) => name);
      yield `${route} is ${operationId}, and requires [${required.toSorted().join(", ")}]`;
      for (const each of parameters) yield* schemaFacts(`${route} ${each.in} ${each.name}`, each.schema, true);
      for (const [type, { schema }] of Object.entries(requestBody?.content ?? {}))
        yield* schemaFacts(`${route} ${type} body`, schema, true);
      for (const [status, { content = {} }] of Object.entries(responses)) {
        yield `${route} answers ${status}`;
        for (const [type, { schema }] of Object.entries(content))
          yield* schemaFacts(`${route} ${status} ${type}`, schema, false);
      }
    }
  }
}

const read = (file) => readFileSync(file, "utf8").replaceAll(/\/\*\*.*?\*\//gs, "");
const flat = (text) =>
  text
    .replace(/^(export )?(declare )?/, "")
    .replaceAll(/\s+/g, " ")
    .trim();

/** The declaration that a name stands for in a .d.ts file, through the package's own imports. */
function declarationOf(name, file) {
  for (const statement of read(file).split(/\n(?=[a-z])/)) {
    const declared = /^(?:export )?(?:declare )?(?:interface|type|class|function) (\w+)/.exec(statement)?.[1];
    if (declared === name) return { name, file, text: statement.trim() };
    const [, names = "", from] = /^(?:import|export) (?:type )?\{ (.*) \} from "(\..*)\.ts"/.exec(statement) ?? [];
    const imported = names
      .split(", ")
      .map((each) => each.replace("type ", "").split(" as "))
      .find((each) => each.at(-1) === name);
    if (imported) return declarationOf(imported[0], join(dirname(file), `${from}.d.ts`));
  }
  return undefined;
}

/** The exports and the types they name. A type inferred from a zod schema is held by the routes that share the schema. */
export function typeFacts() {
  const entry = join(import.meta.dirname, "../../dist/src/index.d.ts");
  const exports = read(entry).matchAll(/^export (?:(?:type )?\{ (.*) \}|(?:declare )?\w+ (\w+))/gm);
  const exported = [...exports].flatMap(([, names, name]) => name ?? names.split(", "));
  const facts = exported.map((name) => `${name} is exported`);
  const reached = new Map();
  function reach(word, from) {
    const found = declarationOf(word, from);
    if (found) reached.set(found.text, found);
  }
  for (const name of exported) reach(name, entry);
  for (const { name, file, text } of reached.values()) {
    for (const [word] of text.matchAll(/\b[A-Z]\w+/g)) reach(word, file);
    const [head, ...members] = /\b(interface|class) /.test(text)
      ? text.replace(/\}$/, "").split(/\n {4}(?=\w)/)
      : [text];
    facts.push(flat(head), ...members.map((member) => `${name} has ${flat(member)}`));
    const required = members.map((member) => /^\w+(?=:)/.exec(member)?.[0]).filter(Boolean);
    if (INPUT_TYPES.includes(name)) facts.push(`${name} requires [${required.join(", ")}]`);
  }
  return facts;
}

export function commandFacts(command, path = command.name()) {
  const required = [
    ...command.options.filter((each) => each.mandatory).map((each) => each.long),
    ...command.registeredArguments.filter((each) => each.required).map((each) => each.name()),
  ];
  return [
    `${path} requires [${required.join(", ")}]`,
    ...command.options.map(({ flags }) => `${path} ${flags}`),
    ...command.commands.flatMap((each) => commandFacts(each, `${path} ${each.name()}`)),
  ];
}

/** The facts of one surface that do not hold of the other. */
export function lostFacts(from, to) {
  const factsOf = ({ openapi, types, commands }) => new Set([...routeFacts(openapi), ...types, ...commands]);
  const holding = factsOf(to);
  return [...factsOf(from)].filter((fact) => !holding.has(fact));
}
