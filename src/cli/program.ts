import { Command } from "commander";
import { description, version } from "../version.ts";
import { addAnalyseCommand } from "./analyse-command.ts";
import { addCalibrateCommand } from "./calibrate-command.ts";
import { addDelegationCommand } from "./delegation-command.ts";
import { addElicitCommand } from "./elicit-command.ts";
import { addFitCommand } from "./fit-command.ts";
import { addModelCommand } from "./model-command.ts";
import { addModelsCommand } from "./models-command.ts";
import { addPowerCommand } from "./power-command.ts";
import { addReadCommand } from "./read-command.ts";
import { addServiceCommands } from "./service-commands.ts";
import { addSetupCommand } from "./setup-command.ts";
import { addSimulateCommand } from "./simulate-command.ts";
import { addStudyCommand } from "./study-command.ts";
import { addWorkflowCommands } from "./workflow-commands.ts";

export function createProgram(): Command {
  const program = new Command("betarho").description(description).version(version);
  addReadCommand(program);
  addModelsCommand(program);
  addModelCommand(program);
  addFitCommand(program);
  addAnalyseCommand(program);
  addWorkflowCommands(program);
  addPowerCommand(program);
  addStudyCommand(program);
  addDelegationCommand(program);
  addElicitCommand(program);
  addSimulateCommand(program);
  addCalibrateCommand(program);
  addServiceCommands(program);
  addSetupCommand(program);
  return program;
}
