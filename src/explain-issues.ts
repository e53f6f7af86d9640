// Turns zod's issues into sentences that name the field and say what it takes.
import type { z } from "zod";
import { quoteSome } from "./notices.ts";

type Issue = z.core.$ZodIssue;

const MOST_SENTENCES = 5;

const typeNames: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

function fieldName(path: readonly PropertyKey[]): string {
  const steps = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key).slice(0, 60)}`));
  return path.length ? `\`${steps.join("").replace(/^\./, "")}\`` : "The input";
}

/** What the value should have been, if the issue is that it is the wrong kind of thing altogether. */
function expectations(issue: Issue): string[] | undefined {
  if (issue.code === "invalid_type") return [typeNames[issue.expected] ?? issue.expected];
  if (issue.code === "invalid_value") return issue.values.map((value) => JSON.stringify(value));
  if (issue.code !== "invalid_union" || issue.errors.length === 0) return undefined;
  const branches = issue.errors.map(branchExpectations);
  return branches.every((branch) => branch !== undefined) ? [...new Set(branches.flat())] : undefined;
}

function branchExpectations(branch: readonly Issue[]): string[] | undefined {
  return branch[0].path.length === 0 ? expectations(branch[0]) : undefined;
}

function isMissing(issue: Issue): boolean {
  if (issue.code !== "invalid_union") return issue.message.endsWith("received undefined");
  return issue.errors.some(([first]) => first.path.length === 0 && isMissing(first));
}

const loosely = (key: PropertyKey | undefined): string => String(key).toLowerCase().replaceAll(/[_-]/g, "");

/** A branch that does not know the keys given is unlikely to be the one meant, unless only their spelling is off. */
function distance(branch: readonly Issue[]): number {
  const [first] = branch;
  // A union within a union is as near as the nearest of its own branches.
  if (first.code === "invalid_union" && first.path.length === 0 && first.errors.length > 0)
    return Math.min(...first.errors.filter((inner) => !branchExpectations(inner)).map(distance));
  const strangers = branch.flatMap((issue) =>
    issue.code === "unrecognized_keys" && issue.path.length === 0 ? issue.keys : [],
  );
  const missing = branch.filter(isMissing).map((issue) => loosely(issue.path[0]));
  if (strangers.some((key) => missing.includes(loosely(key)))) return 0;
  return strangers.length * 1000 + branch.length;
}

function explain(issue: Issue, parent: readonly PropertyKey[]): string[] {
  const path = [...parent, ...issue.path];
  const field = fieldName(path);
  const expected = expectations(issue);
  if (expected) {
    const choices = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(expected);
    return [isMissing(issue) ? `${field} is missing: give ${choices}.` : `${field} must be ${choices}.`];
  }
  if (issue.code === "invalid_union" && issue.errors.length > 0) {
    const meant = issue.errors.filter((branch) => !branchExpectations(branch));
    return meant.toSorted((a, b) => distance(a) - distance(b))[0].flatMap((inner) => explain(inner, path));
  }
  if (issue.code === "unrecognized_keys") {
    const unknown = `unknown field${issue.keys.length > 1 ? "s" : ""} ${quoteSome(issue.keys)}`;
    return [`${field} has the ${unknown}: check the spelling, or remove it.`];
  }
  if (issue.code === "invalid_key") {
    const choices = issue.issues.flatMap((inner) => expectations(inner) ?? []);
    return [`${field} is an unknown field${choices.length ? `: use one of ${choices.join(", ")}` : ""}.`];
  }
  if (issue.code === "too_small" || issue.code === "too_big") {
    const [limit, inclusive, exclusive] =
      issue.code === "too_small" ? [issue.minimum, "at least", "more than"] : [issue.maximum, "at most", "less than"];
    const bound = `${issue.inclusive === false ? exclusive : inclusive} ${limit}`;
    const unit = issue.origin === "array" ? "item" : issue.origin === "string" ? "character" : undefined;
    return [unit ? `${field} must have ${bound} ${unit}${limit === 1 ? "" : "s"}.` : `${field} must be ${bound}.`];
  }
  return [`${field}: ${issue.message.replace(/\.$/, "")}.`];
}

/**
 * For a branch of a union whose fields are all optional. Unknown fields would be its only fault, and zod would then
 * report it alone, although another branch knows them.
 */
export function asOneBranch<Schema extends z.ZodType>(schema: Schema): Schema {
  return schema.check((payload) => {
    if (payload.issues.some(({ code }) => code === "unrecognized_keys")) payload.aborted = true;
  });
}

export function explainIssues(error: z.ZodError): string {
  const sentences = [...new Set(error.issues.flatMap((issue) => explain(issue, [])))];
  // They are not counted, since a long list is checked only up to its first few faults.
  return sentences.slice(0, MOST_SENTENCES).join(" ") + (sentences.length > MOST_SENTENCES ? " (And more.)" : "");
}
