// The simulated study that the benchmarks fit: 587 participants in 4 treatments. At 7 MB, it is not in the repository.
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { cache, root, say } from "../scripts/setup/programs.js";
import { runPython } from "./peers.js";

export function studyFile() {
  const shared = join(root, "../shared/reference/study.csv");
  if (existsSync(shared)) return shared;

  const cached = join(cache, "study.csv");
  if (!existsSync(cached)) {
    say(`simulating the study into ${cached}`);
    const scratch = join(cache, "simulation");
    mkdirSync(scratch, { recursive: true });
    runPython("simulate.py", [], { cwd: scratch });
    renameSync(join(scratch, "study.csv"), cached);
  }
  return cached;
}

/** One treatment's log, as CSV. */
export function treatmentLog(treatment) {
  const [header, ...rows] = readFileSync(studyFile(), "utf8").trimEnd().split("\n");
  const column = header.split(",").indexOf("treatment");
  return [header, ...rows.filter((row) => row.split(",")[column] === treatment)].join("\n");
}
