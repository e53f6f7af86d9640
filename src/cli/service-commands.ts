// Each imports its process when it runs, so that the other commands start without Fastify.
import type { Command } from "commander";
import { addMigrateCommand } from "./migrate-command.ts";

const SETTINGS = "\nIts settings are environment variables: see docs/running.md.";

async function serve(flags: { host?: string; port?: string; dataDir?: string }): Promise<void> {
  const { runUntilSignalled } = await import("../../workers/process.ts");
  const { startService } = await import("../api/service.ts");
  const given = Object.entries({ HOST: flags.host, PORT: flags.port, BETARHO_DATA_DIR: flags.dataDir });
  await runUntilSignalled(startService, Object.fromEntries(given.filter(([, value]) => value !== undefined)));
}

export function addServiceCommands(program: Command): void {
  program
    .command("serve")
    .description("run the HTTP service and its web page")
    .option("--host <address>", "in place of HOST (default: 127.0.0.1)")
    .option("--port <number>", "in place of PORT (default: 3000)")
    .option("--data-dir <folder>", "in place of BETARHO_DATA_DIR (default: ./betarho-data)")
    .addHelpText("after", SETTINGS)
    .action(serve);
  program
    .command("worker")
    .description("run the jobs that a service has queued on REDIS_URL")
    .addHelpText("after", SETTINGS)
    .action(async () => {
      await import("../../workers/main.ts");
    });
  addMigrateCommand(program);
}
