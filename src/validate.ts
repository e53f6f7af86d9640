import type { z } from "zod";
import { explainIssues } from "./explain-issues.ts";
import { InputError } from "./notices.ts";

export function validate<Schema extends z.ZodType>(schema: Schema, input: unknown, preface = ""): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw new InputError("invalid_request", preface + explainIssues(parsed.error));
  return parsed.data;
}
