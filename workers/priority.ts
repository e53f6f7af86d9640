// Has jobs and slow work give way to requests. Linux keeps a priority for each thread, other systems for each process.
import { readdirSync } from "node:fs";
import { getPriority, setPriority } from "node:os";

export const hasThreadPriorities = process.platform === "linux";

/** It gets about a tenth of the caller's share of a core. */
export const backgroundPriority = (): number => Math.min(getPriority() + 10, 19);

/** The threads that collect garbage and compile. */
export function lowerHelperThreads(priority: number): void {
  for (const thread of readdirSync("/proc/self/task").map(Number))
    if (thread !== process.pid) setPriority(thread, priority);
}
