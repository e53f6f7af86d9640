#!/usr/bin/env node
import { Command } from "commander";
import { InputError } from "../notices.ts";
import { description, version } from "../version.ts";
import { addCalibrateCommand } from "./calibrate-command.ts";
import { addDelegationCommand } from "./delegation-command.ts";
import { addElicitCommand } from "./elicit-command.ts";
import { addFitCommand } from "./fit-command.ts";
import { inFlagTerms } from "./flag-terms.ts";
import { addReadCommand } from "./read-command.ts";
import { addSimulateCommand } from "./simulate-command.ts";
import { addStudyCommand } from "./study-command.ts";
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

const program = new Command("betarho").description(description).version(version);
addReadCommand(program);
addFitCommand(program);
addStudyCommand(program);
addDelegationCommand(program);
addElicitCommand(program);
addSimulateCommand(program);
addCalibrateCommand(program);
await program.parseAsync().catch(fail);
