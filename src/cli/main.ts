#!/usr/bin/env node
import { InputError } from "../notices.ts";
import { inFlagTerms } from "./flag-terms.ts";
import { createProgram } from "./program.ts";
import { printable } from "./terminal.ts";

function fail(error: unknown): void {
  const message = error instanceof InputError ? inFlagTerms(error.message) : `Unexpected failure. ${String(error)}`;
  process.stderr.write(`error: ${printable(message)}\n`);
  process.exitCode = 1;
}

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // A reader such as `head` may stop early.
  if (error.code !== "EPIPE") fail(error);
});

await createProgram().parseAsync().catch(fail);
