import { checkJsonSize, REQUEST_JSON } from "../formats/json-size.ts";
import { Problem } from "./problems.ts";

export function parseJson(text: string, subject: string): unknown {
  checkJsonSize(text, REQUEST_JSON, subject);
  try {
    return JSON.parse(text);
  } catch (error) {
    const remedy = "Check its quotes, commas and brackets.";
    throw new Problem(400, "invalid_json", `${subject} is not valid JSON: ${(error as Error).message}. ${remedy}`);
  }
}

/** An empty body is no body, since many clients label every request as JSON. */
export function parseJsonBody(bytes: Uint8Array): unknown {
  return bytes.length === 0 ? undefined : parseJson(new TextDecoder().decode(bytes), "The body");
}
