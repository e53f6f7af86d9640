import type { z } from "zod";
import { explainIssues } from "./explain-issues.ts";
import { InputError } from "./notices.ts";

/** No schema has keys deeper than this. */
const DEEPEST_KEY = 5;

export const PROTO_KEY_REFUSAL =
  'A request cannot have the key "__proto__". If it names a column or a participant, rename that in the log.';

/** zod drops this key without a word, and a dropped condition or value would give a wrong fit. */
function hasProtoKey(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value) || depth === 0) return false;
  return Object.hasOwn(value, "__proto__") || Object.values(value).some((inner) => hasProtoKey(inner, depth - 1));
}

export function validate<Schema extends z.ZodType>(schema: Schema, input: unknown, preface = ""): z.output<Schema> {
  if (hasProtoKey(input, DEEPEST_KEY)) throw new InputError("invalid_request", preface + PROTO_KEY_REFUSAL);
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw new InputError("invalid_request", preface + explainIssues(parsed.error));
  return parsed.data;
}
