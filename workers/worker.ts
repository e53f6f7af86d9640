import { setMaxListeners } from "node:events";
import type { Logger } from "pino";
import { InputError } from "../src/notices.ts";
import { openRedisStorage, type Storage } from "../src/queue/storage.ts";
import { defaultWorkers, type Settings } from "../src/settings.ts";
import { prefixOf } from "../src/store/ids.ts";
import { createPool } from "./pool.ts";
import { startInSteps, type Running } from "./process.ts";
import { processCheck, processDelegation, processRecovery, processStudy } from "./processors/analyses.ts";
import { processFit } from "./processors/fit.ts";
import type { Processor } from "./processors/processor.ts";
import { runJob } from "./run-job.ts";

const processors = new Map<string, Processor>(
  Object.entries({
    fit: processFit,
    recovery: processRecovery,
    check: processCheck,
    study: processStudy,
    delegation: processDelegation,
  }),
);

/** Runs jobs from a queue until closed. A job that is then running goes back to the queue. */
export function startWorker(storage: Storage, settings: Settings, log: Logger): Promise<Running> {
  const { workers, threads } = settings;
  return startInSteps(async (onClose) => {
    const pool = createPool({ threads, backend: settings.backend });
    onClose(pool.close);
    const { name: backend, reason } = await pool.warmUp();
    if (backend === "tfjs-wasm") log.warn({ backend, reason }, "Running on tfjs-wasm, not on the native addon");

    const stopping = new AbortController();
    const shutdown = stopping.signal;
    setMaxListeners(workers, shutdown);
    const consumer = await storage.queue.consume(workers, async (id) => {
      const jobLog = log.child({ job: id });
      try {
        const processor = processors.get(prefixOf(id));
        if (!processor) throw new Error("This release of betarho does not know this kind of job. Upgrade the worker.");
        await runJob(id, { storage, processor, run: pool.run, log: jobLog, shutdown });
      } catch (error) {
        if (shutdown.aborted) jobLog.info("Job put back in the queue");
        else jobLog.error({ err: error }, "Job put back in the queue");
        throw error;
      }
    });
    onClose(() => {
      stopping.abort(new Error("The worker is shutting down."));
      return consumer.close();
    });
    log.info({ backend, workers, threads }, `Worker ready on ${backend}`);
    return {};
  });
}

/** A worker with no API, fed by Redis. */
export function startRedisWorker(settings: Settings, log: Logger): Promise<Running> {
  return startInSteps(async (onClose) => {
    if (!settings.redisUrl) {
      const remedy = "Set REDIS_URL, or use `npm start`, which runs its own workers.";
      throw new InputError("invalid_settings", `A separate worker takes its jobs from Redis. ${remedy}`);
    }
    const storage = await openRedisStorage(settings.redisUrl, log);
    onClose(storage.close);
    // BETARHO_WORKERS=0 is meant for the API, which may share this environment.
    const workers = settings.workers || defaultWorkers(settings.threads);
    onClose((await startWorker(storage, { ...settings, workers }, log)).close);
    return {};
  });
}
