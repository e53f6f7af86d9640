import { setTimeout as delay } from "node:timers/promises";
import type { Logger } from "pino";
import { createMetrics } from "../../workers/monitor.ts";
import { createPool, type Pool } from "../../workers/pool.ts";
import { startInSteps, type Running } from "../../workers/process.ts";
import { startWorker } from "../../workers/worker.ts";
import { InputError } from "../notices.ts";
import { Housekeeper } from "../queue/housekeeper.ts";
import { openLocalStorage, openRedisStorage } from "../queue/storage.ts";
import type { Settings } from "../settings.ts";
import { lockFolder } from "../store/folder-lock.ts";
import { refuseOpenService } from "./access.ts";
import { createApi } from "./app.ts";
import type { ApiContext } from "./context.ts";

const QUICK_THREADS = 2;
/** Work on more than this takes a second or longer. It gets one thread, which also bounds the memory it needs. */
const MOST_QUICK_BYTES = 16_000_000;
/** Ending that thread gives its memory back. */
const BULK_IDLE_MS = 1000;
/** A Redis that hangs is answered for as one that is down. */
const REDIS_REPLY_MS = 5000;
const SWEEP_INTERVAL_MS = 5000;

async function keepHouse({ housekeeper, storage, closing, log }: ApiContext): Promise<void> {
  do {
    await housekeeper.sweep().catch((error: unknown) => {
      if (storage.isAvailable()) log.warn({ err: error }, "Housekeeping failed, and will be tried again");
    });
  } while (await delay(SWEEP_INTERVAL_MS, true, { signal: closing }).catch(() => false));
}

/** Starts the API, with its own workers unless `settings.workers` is 0. */
export function startService(settings: Settings, log: Logger): Promise<Running & { url: string }> {
  const { host, port, redisUrl, dataFolder, workers } = settings;
  return startInSteps(async (onClose) => {
    refuseOpenService(settings);
    if (!redisUrl) onClose(await lockFolder(dataFolder));
    const storage = await (redisUrl ? openRedisStorage(redisUrl, log, REDIS_REPLY_MS) : openLocalStorage(dataFolder));
    onClose(storage.close);
    log.info(redisUrl ? "Keeping data in Redis" : `Keeping data in ${dataFolder}`);
    if (workers === 0 && !redisUrl) log.warn("With no workers and no Redis, fits wait until a restart with workers");

    const quick = createPool({ threads: QUICK_THREADS });
    onClose(quick.close);
    const bulk = createPool({ threads: 1, idleTimeout: BULK_IDLE_MS });
    onClose(bulk.close);
    const runnerFor = (bytes: number): Pool["run"] => (bytes > MOST_QUICK_BYTES ? bulk : quick).run;
    const models = createPool({ threads: 1, backend: settings.backend });
    onClose(models.close);
    const stopping = new AbortController();
    const housekeeper = new Housekeeper(storage, log, settings.retentionDays);
    const metrics = createMetrics();
    const context = {
      storage,
      runnerFor,
      runModel: models.run,
      housekeeper,
      settings,
      metrics,
      closing: stopping.signal,
      log,
    };
    const [api] = await Promise.all([createApi(context), quick.run("wake", undefined)]);
    if (workers > 0) onClose((await startWorker(storage, settings, log, metrics)).close);

    onClose(() => api.close());
    const url = await api
      .listen({ host, port, listenTextResolver: (address) => `Listening at ${address}` })
      .catch((error: Error) => {
        throw new InputError("cannot_listen", `Cannot listen: ${error.message}. Set another HOST or PORT.`);
      });
    const housekeeping = keepHouse(context);
    onClose(() => {
      stopping.abort();
      return housekeeping;
    });
    return { url };
  });
}
