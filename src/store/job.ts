import type { Notice } from "../notices.ts";
import type { Progress } from "../work/task-runner.ts";

export const jobStatuses = ["queued", "running", "succeeded", "failed", "cancelled"] as const;

export const jobKinds = ["fit", "recovery", "check", "power", "analysis", "study", "delegation"] as const;

/** What is stored of any queued work. Each kind adds its own fields, and is the prefix of its IDs. */
export interface Job {
  id: string;
  kind: string;
  status: (typeof jobStatuses)[number];
  progress: Progress;
  error?: Notice;
  /** The release that accepted it, and then the one that ran it. */
  version: string;
  createdAt: string;
  startedAt?: string;
  finishedAt?: string;
  /** The jobs that must succeed before this one enters the queue. */
  waitsFor: string[];
  /** What was made for this job alone, and is stopped or removed with it. */
  parts?: { fits: string[]; datasets: string[] };
  /** The job among whose parts this is. */
  partOf?: string;
  /** The jobs that build on this one, which are looked at again when it ends. */
  waiters: string[];
  /** Counts the starts. Only the latest run may write, so a job that runs twice stores one result. */
  attempt: number;
  /** Counts the runs that vanished without a word, as when their worker was killed. */
  crashes: number;
  /** Counts the runs in a process of its own that were ended for want of memory, while other jobs ran. */
  memoryKills?: number;
  /** A process crashed while running this, so from now on it gets one to itself. */
  isSuspect?: true;
  /** It should take seconds. */
  isShort?: true;
}

export function isFinished(job: Pick<Job, "status">): boolean {
  return job.status !== "queued" && job.status !== "running";
}
