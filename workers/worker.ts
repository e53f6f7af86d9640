import { setMaxListeners } from "node:events";
import type { Logger } from "pino";
import { Gauge, Histogram, type Registry } from "prom-client";
import { sum } from "../src/math/moments.ts";
import { InputError } from "../src/notices.ts";
import { consume, type Slot } from "../src/queue/consume.ts";
import { openRedisStorage, type Storage } from "../src/queue/storage.ts";
import { defaultWorkers, type Settings } from "../src/settings.ts";
import { DEFAULT_NAME, ownerNamed, ownerOf, prefixOf } from "../src/store/ids.ts";
import { jobKinds } from "../src/store/job.ts";
import { OutageError, type Blobs } from "../src/store/store.ts";
import { createMetrics, serveMonitor } from "./monitor.ts";
import { startInSteps, type Running } from "./process.ts";
import { runJob, type RunContext } from "./run-job.ts";
import { SandboxEnded, type Sandbox } from "./sandbox.ts";
import { Sandboxes } from "./sandboxes.ts";

/** Quick jobs are not slowed by the start of a sandbox beside them. */
const STANDBY_AFTER_MS = 3000;
const START_TRIES = 10;

/** Gives the histogram of jobs' times. */
function addWorkerMetrics(metrics: Registry, sandboxes: Sandboxes): Histogram {
  function addGauge(name: string, help: string, field: "tensors" | "bytes"): void {
    const ask = async (sandbox: Sandbox): Promise<number> => (await sandbox.call("usage", undefined))[field];
    new Gauge({
      name,
      help,
      registers: [metrics],
      async collect() {
        this.set(sum(await Promise.all(sandboxes.running().map((sandbox) => ask(sandbox).catch(() => 0)))));
      },
    });
  }
  addGauge("betarho_live_tensors", "Tensors that the fitting threads hold between tasks", "tensors");
  addGauge("betarho_sandbox_memory_bytes", "Resident memory of the child processes that run jobs", "bytes");
  return new Histogram({
    name: "betarho_job_seconds",
    help: "How long the jobs of this process ran",
    labelNames: ["kind", "outcome"],
    buckets: [1, 3, 10, 30, 100, 300, 1000, 3000],
    registers: [metrics],
  });
}

async function warmUp({ call }: Sandbox, log: Logger): Promise<string> {
  const { name: backend, reason } = await call("warmUp", undefined);
  if (backend === "tfjs-wasm") log.warn({ backend, reason }, "Running on tfjs-wasm, not on the native addon");
  const obstacle = (await call("task", { name: "nativeObstacle", input: undefined })) as string | undefined;
  if (obstacle) log.warn(`${obstacle} Until then, fits of several parameters take about three times as long.`);
  return backend;
}

/** Gives the name of the backend. */
async function startFirst(sandboxes: Sandboxes, log: Logger, tries = START_TRIES): Promise<string> {
  try {
    return await sandboxes.use("start", (sandbox) => warmUp(sandbox, log));
  } catch (error) {
    if (!(error instanceof SandboxEnded)) throw error;
    if (error.reason === "outside" && tries > 1) return startFirst(sandboxes, log, tries - 1);
    const remedy = "Check the machine's memory and its limits on processes, or try BETARHO_BACKEND=tfjs-wasm.";
    throw new InputError("worker_crashed", `The sandbox for jobs could not start. ${error.message}. ${remedy}`);
  }
}

/** Runs jobs from the queue until closed. A job that is then running goes back to it. */
export function startWorker(storage: Storage, settings: Settings, log: Logger, metrics: Registry): Promise<Running> {
  const { workers, threads, jobSeconds: mostSeconds } = settings;
  return startInSteps(async (onClose) => {
    const sandboxes = new Sandboxes({ threads, backend: settings.backend }, storage.store);
    onClose(() => sandboxes.close());
    const backend = await startFirst(sandboxes, log);
    const times = addWorkerMetrics(metrics, sandboxes);

    const stopping = new AbortController();
    const shutdown = stopping.signal;
    setMaxListeners(Infinity, shutdown);
    const computing = new Set<Promise<unknown>>();
    async function handle(id: string, { lane, isSpare }: Slot): Promise<void> {
      const jobLog = log.child({ job: id });
      const compute: RunContext["compute"] = (job, { onBegin, ...options }) => {
        async function work({ call, pid }: Sandbox): Promise<Blobs> {
          jobLog.info({ attempt: job.attempt, sandbox: pid }, "Job started");
          await call("usage", undefined, options); // It answers once it has started.
          onBegin();
          return call("job", job, options);
        }
        const result = job.isSuspect ? sandboxes.useAlone(work) : sandboxes.use(`${lane} ${isSpare}`, work);
        computing.add(result);
        return result.finally(() => computing.delete(result));
      };
      // Only where there are keys can another one come for the spare slot.
      const isShared = settings.keys.length > 1 || ownerOf(id) !== ownerNamed(DEFAULT_NAME);
      const prepare = (): void => void sandboxes.keepOneReady().catch(() => undefined);
      const standby = isShared ? setTimeout(prepare, STANDBY_AFTER_MS) : undefined;
      try {
        const kind = prefixOf(id);
        if (!(jobKinds as readonly string[]).includes(kind))
          throw new Error("This release of betarho does not know this kind of job. Upgrade the worker.");
        const isOnlyJob = (): boolean => computing.size === 0;
        const ended = await runJob(id, { storage, compute, isOnlyJob, log: jobLog, shutdown, mostSeconds });
        if (ended) times.observe({ kind, outcome: ended.outcome }, ended.seconds);
      } catch (error) {
        if (shutdown.aborted) jobLog.info("Job put back in the queue");
        else jobLog.error({ err: error }, "Job put back in the queue");
        throw error;
      } finally {
        clearTimeout(standby);
      }
    }
    // It would run out of memory again beside the same jobs.
    const beforeRetry = (error: unknown): Promise<unknown> | undefined =>
      error instanceof SandboxEnded && error.reason === "memory" ? Promise.allSettled(computing) : undefined;
    // An outage is logged by whatever noticed it first.
    const onError = (error: unknown): void =>
      log[error instanceof OutageError ? "debug" : "warn"]({ err: error }, "Queue error");
    const consumer = await consume(storage.queue, { slots: workers, handle, beforeRetry, onError });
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
      const remedy = "Set REDIS_URL, or run the service, which has workers of its own.";
      throw new InputError("invalid_settings", `A separate worker takes its jobs from Redis. ${remedy}`);
    }
    const storage = await openRedisStorage(settings.redisUrl, log, { blobUrl: settings.blobUrl });
    onClose(storage.close);
    // BETARHO_WORKERS=0 is meant for the API, which may share this environment.
    const workers = settings.workers || defaultWorkers(settings.threads);
    const metrics = createMetrics();
    const { host, metricsPort: port } = settings;
    if (port !== undefined) onClose((await serveMonitor({ host, port }, { metrics, storage, log })).close);
    onClose((await startWorker(storage, { ...settings, workers }, log, metrics)).close);
    return {};
  });
}
