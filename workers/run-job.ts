// One run of one job: keeps its progress current, stops it when it is no longer wanted, and stores its outcome.
import { setTimeout as delay } from "node:timers/promises";
import type { Logger } from "pino";
import { InputError, type Notice } from "../src/notices.ts";
import { Jobs } from "../src/queue/jobs.ts";
import type { Storage } from "../src/queue/storage.ts";
import { BlobError } from "../src/store/blob-store.ts";
import type { Job } from "../src/store/job.ts";
import { isStoreFull, OutageError, STORE_FULL, type Blobs } from "../src/store/store.ts";
import type { Progress } from "../src/work/task-runner.ts";
import { SandboxEnded } from "./sandbox.ts";

interface ComputeOptions {
  signal: AbortSignal;
  /** Starts the job's time, which leaves out the wait for a sandbox to start. */
  onBegin: () => void;
  onProgress: (progress: Progress) => void;
}

export interface RunContext {
  storage: Storage;
  /** Gives the results to store. A suspect must have a process to itself. */
  compute: (job: Job, options: ComputeOptions) => Promise<Blobs>;
  /** Whether no other job is computing on this worker. */
  isOnlyJob: () => boolean;
  log: Logger;
  /** Aborts when the worker shuts down. */
  shutdown: AbortSignal;
  mostSeconds: number;
}

/** Also how soon a cancellation is noticed, in whichever process holds the job. */
const REPORT_INTERVAL_MS = 200;
const STORE_RETRY_MS = 1000;
/** A busy worker may never be free of other jobs, and each try puts them at risk. */
const MOST_MEMORY_KILLS = 5;

function noticeOf(error: unknown): Notice {
  if (error instanceof InputError || error instanceof BlobError) return { code: error.code, message: error.message };
  if (isStoreFull(error)) return STORE_FULL;
  if (error instanceof SandboxEnded) {
    const remedy = error.reason === "memory" ? "Ask for fewer draws, or use a larger worker." : "See the worker's log.";
    return {
      code: "worker_crashed",
      message: `This crashed again in a process of its own. ${error.message}. ${remedy}`,
    };
  }
  const cause = error instanceof Error ? error.message : String(error);
  return { code: "internal_error", message: `The worker could not finish this: ${cause}` };
}

/** What to note on a job whose sandbox ended, before it runs again. Gives `undefined` if the job is to blame. */
function marksAfter({ reason }: SandboxEnded, job: Job, isOnlyJob: boolean): Partial<Job> | undefined {
  if (reason === "outside") return { crashes: job.crashes + 1 };
  if (!job.isSuspect) return { isSuspect: true };
  // Jobs in other processes draw on the same memory.
  const memoryKills = (job.memoryKills ?? 0) + 1;
  return reason === "memory" && !isOnlyJob && memoryKills < MOST_MEMORY_KILLS ? { memoryKills } : undefined;
}

function timeLimit(seconds: number): InputError {
  const remedy = "Ask for fewer draws or a smaller model, or have BETARHO_JOB_SECONDS raised.";
  return new InputError("time_limit", `This ran for longer than the limit of ${seconds} s. ${remedy}`);
}

/** Gives `undefined` if there was nothing to run. Rejects if the job should be handed out again. */
export async function runJob(
  id: string,
  { storage, compute, isOnlyJob, log, shutdown, mostSeconds }: RunContext,
): Promise<{ outcome: "succeeded" | "failed" | "stopped"; seconds: number } | undefined> {
  shutdown.throwIfAborted();
  const jobs = new Jobs(storage);
  const job = await jobs.start(id);
  if (!job) return undefined;

  const began = performance.now();
  const stop = new AbortController();
  const onShutdown = (): void => stop.abort(shutdown.reason);
  shutdown.addEventListener("abort", onShutdown);
  let deadline: NodeJS.Timeout | undefined;
  const onBegin = (): void =>
    void (deadline = setTimeout(() => stop.abort(timeLimit(mostSeconds)), 1000 * mostSeconds));
  const pause = (milliseconds: number): Promise<boolean> =>
    delay(milliseconds, true, { signal: stop.signal }).catch(() => false);
  let { progress } = job;
  // A report would change the record, and so make the results be written again.
  let isStoring = false;

  const keepReporting = async (): Promise<void> => {
    while (await pause(REPORT_INTERVAL_MS)) {
      // The work goes on through an outage: only its outcome has to be stored.
      const wanted = isStoring || (await jobs.report(job, progress).catch(() => true));
      if (!wanted) stop.abort(new Error("The job is no longer wanted."));
    }
  };
  const reporting = keepReporting();

  /** Results are held until the store is back or there is room, for as long as the job is wanted and has time. */
  const storeResults = async (results: Blobs): Promise<boolean> => {
    for (;;) {
      try {
        isStoring = true;
        return await jobs.succeed(job, results);
      } catch (error) {
        isStoring = false;
        if (!(error instanceof OutageError) && !isStoreFull(error)) throw error;
        const stage = isStoreFull(error) ? "waiting for room to store the results" : progress.stage;
        if (stage !== progress.stage) log.error(STORE_FULL.message);
        progress = { ...progress, stage };
        if (!(await pause(STORE_RETRY_MS))) throw error;
      }
    }
  };

  let outcome: "succeeded" | "failed" | "stopped" = "stopped";
  let code: string | undefined;
  try {
    shutdown.throwIfAborted();
    const onProgress = (latest: Progress): void => void (progress = latest);
    const results = await compute(job, { signal: stop.signal, onBegin, onProgress });
    if (await storeResults(results)) outcome = "succeeded";
  } catch (error) {
    const interrupted = shutdown.aborted || error instanceof OutageError;
    const marks = error instanceof SandboxEnded ? marksAfter(error, job, isOnlyJob()) : undefined;
    stop.abort();
    while (!storage.isAvailable() && !shutdown.aborted) await delay(REPORT_INTERVAL_MS);
    if (interrupted || marks) {
      await jobs.release(job, marks);
      throw error;
    }
    const notice = noticeOf(error);
    if (await jobs.fail(job, notice)) [outcome, code] = ["failed", notice.code];
    // An InputError's message may quote participants' data, so only its code is logged.
    if (code === "internal_error" || code === "worker_crashed") log.error({ err: error }, "Unexpected error in a job");
  } finally {
    clearTimeout(deadline);
    shutdown.removeEventListener("abort", onShutdown);
    stop.abort();
    await reporting;
  }
  // If a write was made but its reply was lost, the job's waiters still need waking.
  if (outcome === "stopped") await jobs.resume(id);
  const milliseconds = Math.round(performance.now() - began);
  log.info({ milliseconds, code }, `Job ${outcome}`);
  return { outcome, seconds: milliseconds / 1000 };
}
