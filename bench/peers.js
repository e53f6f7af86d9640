// The peers: the same model in NumPyro and CmdStan, run by peers/run.py.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { condaPrefix, fail, isOnPath } from "../scripts/setup/programs.js";

export const peerTitles = { numpyro: "NumPyro", stan: "CmdStan" };
const packages = ["cmdstan=2.39", "cmdstanpy", "numpyro=0.21", "arviz=0.23", "pandas", "scipy"];

/** Benchmarks of one run share a peer's timing. */
const outputs = new Map();

/** Runs a script of peers/ and returns what it printed. `micromamba run` sets the compiler variables that Stan needs. */
export function runPython(script, args, { cwd, launcher = [] } = {}) {
  if (!isOnPath("micromamba")) fail("the peers and the simulated study need micromamba on PATH. Install it.");
  const prefix = process.env.BETARHO_PEERS_PREFIX || condaPrefix("peers", packages);
  if (!prefix)
    fail(`could not install the peers. Set BETARHO_PEERS_PREFIX to an environment with ${packages.join(", ")}.`);
  const command = [...launcher, "python", "-B", join(import.meta.dirname, "peers", script), ...args];
  return execFileSync("micromamba", ["run", "--prefix", prefix, ...command], {
    cwd,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
}

/**
 * Times one chain pinned to one core. `seconds` scales that to all chains, as if they shared this machine's cores
 * perfectly, which favours the peer.
 */
export function timePeer(peer, studyFile, { chains, warmup, draws }) {
  const core = /^Cpus_allowed_list:\s*(\d+)/m.exec(readFileSync("/proc/self/status", "utf8"))[1];
  const args = [peer, studyFile, String(warmup), String(draws)];
  const key = args.join();
  if (!outputs.has(key)) outputs.set(key, runPython("run.py", args, { launcher: ["taskset", "--cpu-list", core] }));
  const output = outputs.get(key);
  const chain = JSON.parse(output.trim().split("\n").at(-1));
  return { chain, seconds: (chain.seconds * chains) / Math.min(chains, availableParallelism()) };
}
