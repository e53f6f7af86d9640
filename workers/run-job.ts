// One run of one job: keeps its progress current, stops it when it is no longer wanted, and stores its outcome.
import { setTimeout as delay } from "node:timers/promises";
import type { Logger } from "pino";
import { InputError, type Notice } from "../src/notices.ts";
import { Jobs } from "../src/queue/jobs.ts";
import type { Storage } from "../src/queue/storage.ts";
import type { JobContext, Processor } from "./processors/processor.ts";

export interface RunContext {
  storage: Storage;
  processor: Processor;
  run: JobContext["run"];
  log: Logger;
  /** Aborts when the worker shuts down. */
  shutdown: AbortSignal;
}

/** Also how soon a cancellation is noticed, in whichever process holds the job. */
const REPORT_INTERVAL_MS = 200;

function noticeOf(error: unknown): Notice {
  if (error instanceof InputError) return { code: error.code, message: error.message };
  const cause = error instanceof Error ? error.message : String(error);
  return { code: "internal_error", message: `The worker could not finish this: ${cause}` };
}

/** Rejects if the job should be handed out again. */
export async function runJob(id: string, { storage, processor, run, log, shutdown }: RunContext): Promise<void> {
  shutdown.throwIfAborted();
  const jobs = new Jobs(storage.store, storage.queue);
  const job = await jobs.start(id);
  if (!job) return;
  log.info({ attempt: job.attempt }, "Job started");

  const began = performance.now();
  const stop = new AbortController();
  const onShutdown = (): void => stop.abort(shutdown.reason);
  shutdown.addEventListener("abort", onShutdown);
  let { progress } = job;

  const keepReporting = async (): Promise<void> => {
    while (await delay(REPORT_INTERVAL_MS, true, { signal: stop.signal }).catch(() => false)) {
      // The work goes on through an outage: only its outcome has to be stored.
      const wanted = await jobs.report(job, progress).catch(() => true);
      if (!wanted) stop.abort(new Error("The job is no longer wanted."));
    }
  };
  const reporting = keepReporting();
  const stopReporting = async (): Promise<void> => {
    stop.abort();
    await reporting;
    while (!storage.isAvailable() && !shutdown.aborted) await delay(REPORT_INTERVAL_MS);
  };

  let outcome: string | false;
  try {
    shutdown.throwIfAborted();
    const onProgress: JobContext["onProgress"] = (latest) => (progress = latest);
    const results = await processor(job, { store: storage.store, run, signal: stop.signal, onProgress });
    await stopReporting();
    outcome = (await jobs.succeed(job, results)) && "succeeded";
  } catch (error) {
    const interrupted = shutdown.aborted || !storage.isAvailable();
    await stopReporting();
    if (interrupted) {
      await jobs.release(job);
      throw error;
    }
    const notice = noticeOf(error);
    outcome = (await jobs.fail(job, notice)) && `failed (${notice.code})`;
    // An InputError's message may quote participants' data, so only its code is logged.
    if (outcome && !(error instanceof InputError)) log.error({ err: error }, "Unexpected error in a job");
    // If the error came after the outcome was stored, the job's waiters still need waking.
    if (!outcome) await jobs.resume(id);
  } finally {
    shutdown.removeEventListener("abort", onShutdown);
  }
  log.info({ milliseconds: Math.round(performance.now() - began) }, `Job ${outcome || "stopped"}`);
}
