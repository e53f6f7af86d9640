import { SingleBar } from "cli-progress";
import { Option, type Command } from "commander";
import { presetNames } from "../../models/presets.ts";
import type { Progress } from "../analysis/task-runner.ts";
import { describeDataset } from "../data/describe.ts";
import { fitLocally } from "../library/fit-locally.ts";
import { collect, number } from "./flag-values.ts";
import { addReadFlags, readFromFlags, type ReadFlags } from "./read-flags.ts";
import { renderFit } from "./render.ts";
import { requestFromFlags, type RequestFlags } from "./request-flags.ts";
import { OUTPUT_FORMAT_VERSION, readEarlierOutput, readRequest, type Output } from "./saved-files.ts";
import { printableJson, textWidth } from "./terminal.ts";

interface FitFlags extends RequestFlags, ReadFlags {
  request?: string;
  threads?: number;
  json?: boolean;
}

const EXAMPLES = `
The two-stage fit of Bao et al. (2022):
  betarho fit log.csv --model beta --where phase=1 --json > beta.json
  betarho fit log.csv --model rho --where phase=2 --fixed beta=beta.json`;

async function fitFiles(paths: string[], flags: FitFlags): Promise<void> {
  const options = requestFromFlags(flags, flags.request === undefined ? {} : await readRequest(flags.request));
  const dataset = await readFromFlags(paths, flags);

  // It draws nothing unless stderr is a terminal. `linewrap` leaves the terminal's modes alone, so Ctrl-C needs no tidying.
  const bar = new SingleBar({
    format: "{bar} {percentage}%  {stage}",
    barsize: 30,
    clearOnComplete: true,
    linewrap: true,
    barCompleteChar: "█",
    barIncompleteChar: "░",
  });
  bar.start(1, 0, { stage: "starting" });
  const onProgress = ({ stage, fraction }: Progress): void => bar.update(fraction, { stage });
  const control = { onProgress, threads: flags.threads };
  const { request, summary, loo } = await fitLocally(dataset, options, readEarlierOutput, control).finally(() =>
    bar.stop(),
  );

  const output: Output = {
    formatVersion: OUTPUT_FORMAT_VERSION,
    dataset: describeDataset(dataset),
    request,
    summary,
    loo,
  };
  process.stdout.write(flags.json ? `${printableJson(output)}\n` : renderFit(output, textWidth()));
}

export function addFitCommand(program: Command): void {
  const command = program
    .command("fit")
    .description("Fit a model to a choice log, with no server.")
    .optionsGroup("Model:")
    .addOption(new Option("--model <preset>", presetNames.join(" or ")).conflicts(["free", "learner"]))
    .option("--free <parameters>", "in place of a preset, the parameter to estimate", collect)
    .option("--learner <name>", "with --free (default: kalman)")
    .option(
      "--where <condition>",
      "trials to score: phase=1, group=a,b, 'group!=a', trial=5..20, 'trial>=5'; repeatable",
      collect,
    )
    .option(
      "--fixed <setting>",
      "beta=1.5, beta.ID=1.5, or beta=FILE for an earlier run's --json output; repeatable",
      collect,
    )
    .option("--task <settings>", "priorMean=0,noiseSd=1; also priorSd, driftSd, decay, decayCentre, arms", collect)
    .option("--priors <set>", "default or paper")
    .option("--prior <settings>", "changes to the default priors: beta.mean.location=0,beta.sd.scale=0.5", collect)
    .option("--request <file>", "a JSON fit request, as for POST /v1/fits; other flags override it")
    .optionsGroup("Sampling:")
    .option("--chains <n>", "(default: 4)", number)
    .option("--warmup <n>", "per chain (default: 500)", number)
    .option("--draws <n>", "per chain (default: 1000)", number)
    .option("--target-accept <p>", "higher means smaller steps (default: 0.8)", number)
    .option("--max-tree-depth <n>", "(default: 10)", number)
    .option("--seed <n>", "(default: random, and shown)", number)
    .option("--engine <name>", "auto or tensorflow")
    .option("--threads <n>", "(default: one per core)", number);
  addReadFlags(command)
    .optionsGroup("Output:")
    .option("--json", "print the request, summary and LOO as JSON")
    .addHelpText("after", EXAMPLES)
    .action(fitFiles);
}
