// Each file of benchmarks/ exports `run({peers})`, which prints its measurements and returns its targets:
// `{name, value, atLeast}` or `{name, value, under}`, with no value for one that was not measured.
import { readdirSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { basename, join } from "node:path";
import { Argument, InvalidArgumentError, Option, program } from "commander";
import { figure, printTable } from "../examples/table.js";
import { fail } from "../scripts/setup/programs.js";
import { peerTitles } from "./peers.js";

const benchmarkNames = readdirSync(join(import.meta.dirname, "benchmarks")).map((file) => basename(file, ".js"));
const peerNames = Object.keys(peerTitles);

function parsePeers(text) {
  const peers = text === "none" ? [] : text.split(",");
  if (peers.every((peer) => peerNames.includes(peer))) return peers;
  throw new InvalidArgumentError(`Choose from ${peerNames.join(", ")}, or none.`);
}

function outcome({ value, atLeast, under }) {
  if (value === undefined) return "not run";
  return (atLeast === undefined ? value < under : value >= atLeast) ? "met" : "MISSED";
}

function printTargets(targets) {
  console.log();
  printTable([
    ["Target", "measured", "wanted", ""],
    ...targets.map((target) => [
      target.name,
      figure(target.value, Number.isInteger(target.value) ? 0 : 1),
      target.atLeast === undefined ? `under ${figure(target.under, 0)}` : `at least ${figure(target.atLeast, 0)}`,
      outcome(target),
    ]),
  ]);
}

program
  .name("npm run bench --")
  .addArgument(new Argument("[benchmarks...]").choices(benchmarkNames).default(["a"]))
  .addOption(new Option("--peers <list>", "separated by commas, or none").argParser(parsePeers).default(peerNames))
  .parse();
if (process.platform !== "linux") fail("the benchmarks need Linux, to pin the peers and to read peak memory.");

console.log(
  `${cpus()[0].model}, ${availableParallelism()} cores, load ${figure(loadavg()[0], 1)}, Node ${process.version}`,
);
for (const name of program.processedArgs[0]) {
  console.log(`\nBenchmark ${name}\n`);
  const { run } = await import(`./benchmarks/${name}.js`);
  const targets = await run(program.opts());
  printTargets(targets);
  if (targets.some((target) => outcome(target) === "MISSED")) process.exitCode = 1;
}
