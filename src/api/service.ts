import type { Logger } from "pino";
import { createPool, type Pool } from "../../workers/pool.ts";
import { startInSteps, type Running } from "../../workers/process.ts";
import { startWorker } from "../../workers/worker.ts";
import { InputError } from "../notices.ts";
import { Jobs } from "../queue/jobs.ts";
import { openLocalStorage, openRedisStorage, type Storage } from "../queue/storage.ts";
import type { Settings } from "../settings.ts";
import { Collection } from "../store/collection.ts";
import { FormatError } from "../store/format.ts";
import { jobKinds } from "../store/job.ts";
import { createApi } from "./app.ts";

const QUICK_THREADS = 2;
/** Work on more than this takes a second or longer. It gets one thread, which also bounds the memory it needs. */
const MOST_QUICK_BYTES = 16_000_000;
/** Ending that thread gives its memory back. */
const BULK_IDLE_MS = 1000;

async function resumeJobs({ store, queue }: Storage, log: Logger): Promise<void> {
  const jobs = new Jobs(store, queue);
  const ids = await Promise.all(jobKinds.map((kind) => new Collection(store, kind).allIds()));
  for (const id of ids.flat()) {
    await jobs.resume(id).catch((error: unknown) => {
      if (!(error instanceof FormatError)) throw error;
      log.error({ job: id }, error.message);
    });
  }
}

/** Starts the API, with its own workers unless `settings.workers` is 0. */
export function startService(settings: Settings, log: Logger): Promise<Running & { url: string }> {
  const { host, port, redisUrl, dataFolder, workers } = settings;
  return startInSteps(async (onClose) => {
    const storage = await (redisUrl ? openRedisStorage(redisUrl, log) : openLocalStorage(dataFolder));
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
    const [api] = await Promise.all([
      createApi({ storage, runnerFor, runModel: models.run, log }),
      quick.run("wake", undefined),
    ]);
    if (workers > 0) onClose((await startWorker(storage, settings, log)).close);

    onClose(() => api.close());
    const url = await api
      .listen({ host, port, listenTextResolver: (address) => `Listening at ${address}` })
      .catch((error: Error) => {
        throw new InputError("cannot_listen", `Cannot listen: ${error.message}. Set another HOST or PORT.`);
      });
    // Held back until the port is ours: if it is taken, another service may be running these very jobs.
    await resumeJobs(storage, log);
    return { url };
  });
}
