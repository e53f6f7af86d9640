// An error as data, to cross between threads or processes: a structured clone drops its class and its code.
import { InputError } from "../src/notices.ts";
import { BlobError } from "../src/store/blob-store.ts";
import { FormatError } from "../src/store/format.ts";
import { OutageError } from "../src/store/store.ts";

export interface Failure {
  name: string;
  message: string;
  code?: string;
  stack?: string;
}

export function failureOf(error: unknown): Failure {
  const { name, message, code, stack }: Failure = error instanceof Error ? error : new Error(String(error));
  return { name, message, code, stack };
}

export function errorOf({ name, message, code, stack }: Failure): Error {
  if (name === "InputError") return new InputError(code!, message);
  if (name === "OutageError") return new OutageError({ code: code!, message });
  if (name === "FormatError") return code ? new BlobError(code as BlobError["code"]) : new FormatError(message);
  return Object.assign(new Error(message), { name, code, stack });
}
