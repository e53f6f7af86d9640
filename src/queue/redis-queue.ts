import { setTimeout as delay } from "node:timers/promises";
import { Queue as BullQueue, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { Logger } from "pino";
import { prefixOf } from "../store/ids.ts";
import { RETRY_DELAY_MS, type Queue } from "./queue.ts";

const PREFIX = "betarho";
/** BullMQ never gives up on a job, since its record would then stay `running`. Jobs.start does the giving up. */
const ALWAYS = 2 ** 31 - 1;
/** How soon a dead worker's job is noticed. Locks can be short, as no job computes on the thread that renews them. */
const STALLS = { lockDuration: 10_000, stalledInterval: 2000, maxStalledCount: ALWAYS };
const RECONNECT_PATIENCE_MS = 2000;

export async function openRedisQueue(name: string, redis: Redis, log: Logger): Promise<Queue> {
  const queue = new BullQueue(name, {
    connection: redis,
    prefix: PREFIX,
    // Nothing reads BullMQ's events.
    streams: { events: { maxLen: 100 } },
    defaultJobOptions: {
      attempts: ALWAYS,
      backoff: { type: "fixed", delay: RETRY_DELAY_MS },
      removeOnComplete: true,
      removeOnFail: true,
      stackTraceLimit: 0,
    },
  });
  // An outage is logged once, by the connection. These repeat at every retry.
  const onError = (error: Error): void =>
    log[redis.status === "ready" ? "warn" : "debug"]({ err: error }, "BullMQ error");
  queue.on("error", onError);
  await queue.waitUntilReady();

  return {
    async add(id) {
      await queue.add(prefixOf(id), {}, { jobId: id });
    },

    async consume(concurrency, handle) {
      // Unlike the API, a worker waits out an outage.
      const connection = redis.duplicate({
        enableOfflineQueue: true,
        maxRetriesPerRequest: null,
        socketTimeout: undefined,
      });
      connection.on("error", onError);
      const running = new Set<Promise<void>>();
      const worker = new Worker(
        name,
        (job) => {
          const handled = handle(job.id!).finally(() => running.delete(handled));
          running.add(handled);
          return handled;
        },
        { connection, prefix: PREFIX, concurrency, ...STALLS },
      );
      worker.on("error", onError);
      await worker.waitUntilReady();
      return {
        async close() {
          // A gentle close hands jobs back at once, but would wait for ever on a Redis that is down.
          if (redis.status === "ready") {
            await Promise.any([connection.ping(), delay(RECONNECT_PATIENCE_MS, undefined, { ref: false })]);
          }
          await worker.close(connection.status !== "ready");
          await Promise.allSettled(running);
          connection.disconnect();
        },
      };
    },

    close: () => queue.close(),
  };
}
