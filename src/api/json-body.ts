import { Problem } from "./problems.ts";

/** zod drops this key without a word, and a dropped `where` condition would give a wrong fit. */
function refuseProtoKey(key: string, value: unknown): unknown {
  if (key !== "__proto__") return value;
  const remedy = "If it names a column or a participant, rename that in the log.";
  throw new Problem(400, "invalid_request", `A request cannot have the key "__proto__". ${remedy}`);
}

/** An empty body is no body, since many clients label every request as JSON. */
export function parseJsonBody(bytes: Uint8Array): unknown {
  if (bytes.length === 0) return undefined;
  try {
    return JSON.parse(new TextDecoder().decode(bytes), refuseProtoKey);
  } catch (error) {
    if (error instanceof Problem) throw error;
    const remedy = "Check its quotes, commas and brackets.";
    throw new Problem(400, "invalid_json", `The body is not valid JSON: ${(error as Error).message}. ${remedy}`);
  }
}
