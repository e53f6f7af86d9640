import { InputError } from "../notices.ts";
import { messageLines, mistakeLines } from "./flag-terms.ts";
import { modelFileOf } from "./model-file.ts";
import { createProgram } from "./program.ts";
import { printable } from "./terminal.ts";

let modelFile: string | undefined;

function fail(error: unknown): void {
  const lines =
    error instanceof InputError
      ? (mistakeLines(error.message, Infinity, modelFile) ?? messageLines(error.message, Infinity))
      : [printable(`Unexpected failure. ${String(error)}`)];
  process.stderr.write(`error: ${lines.join("\n")}\n`);
  process.exitCode = 1;
}

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // A reader such as `head` may stop early.
  if (error.code !== "EPIPE") fail(error);
});

await createProgram()
  .hook("preAction", (_, command) => void (modelFile = modelFileOf(command)))
  .parseAsync()
  .catch(fail);
