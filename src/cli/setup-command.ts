import type { Command } from "commander";
import { addonFolder, addonHomes } from "../engines/tensorflow/addon-folder.ts";
import { loadBackend } from "../engines/tensorflow/backend.ts";
import { compilerCommand } from "../vector/native/build.ts";
import { nativeObstacle } from "../vector/native/machine.ts";

/** Its report comes from trying each engine as a fit would. */
async function setUp(): Promise<void> {
  const { provideAddon } = await import("#setup/installed");
  await provideAddon(addonFolder(), addonHomes());
  const obstacle = nativeObstacle();
  const { name: backend } = await loadBackend();
  const lines = [
    obstacle ?? `The C compiler "${compilerCommand()}" was found, and works.`,
    obstacle
      ? "Most fits will use the simd engine, which gives the same numbers and takes up to three times as long."
      : "Most fits will use the native engine.",
    `Fits on the tensorflow engine, such as those of the built-in \`beta\`, will use ${backend}.`,
  ];
  process.stdout.write(`${lines.join("\n")}\n`);
  if (backend !== "tfjs-node") process.exitCode = 1;
}

export function addSetupCommand(program: Command): void {
  program
    .command("setup")
    .description("install tfjs-node's native addon, and say which engines fits will use")
    .action(setUp);
}
