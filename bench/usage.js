// What a process and its sandboxes use. Linux only.
import { readdirSync, readFileSync } from "node:fs";

/** A process may end at any moment. */
function readOf(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

/** The fields after the name, from the state onward: see proc_pid_stat(5). */
const statOf = (pid) => (readOf(pid, "stat").split(") ").at(-1) ?? "").split(" ").map(Number);

export function childrenOf(pid) {
  return readdirSync("/proc")
    .map(Number)
    .filter((each) => each > 0 && statOf(each)[1] === pid);
}

const sumOver = (pid, measure) => [pid, ...childrenOf(pid)].reduce((sum, each) => sum + (measure(each) || 0), 0);

function megabytesOf(pid, field) {
  const line = new RegExp(`^${field}:\\s*(\\d+) kB`, "m");
  return sumOver(pid, (each) => (line.exec(readOf(each, "status"))?.[1] * 1024) / 1e6);
}

/** The sum of each process's peak, in megabytes of 10^6 bytes. Pages that they share count for each. */
export const peakMegabytes = (pid) => megabytesOf(pid, "VmHWM");

export const residentMegabytes = (pid) => megabytesOf(pid, "VmRSS");

/** User and system time, with that of children that have ended, such as the C compiler. Linux counts hundredths of a second. */
export function cpuSeconds(pid) {
  return sumOver(
    pid,
    (each) =>
      statOf(each)
        .slice(11, 15)
        .reduce((sum, ticks) => sum + ticks, 0) / 100,
  );
}
