// Opens a store and a queue that belong together.
import type { Redis } from "ioredis";
import type { Logger } from "pino";
import { InputError } from "../notices.ts";
import { openLocalStore } from "../store/local-store.ts";
import { createRedisStore } from "../store/redis-store.ts";
import type { Store } from "../store/store.ts";
import { createLocalQueue } from "./local-queue.ts";
import type { Queue } from "./queue.ts";

export interface Storage {
  store: Store;
  queue: Queue;
  /** False while Redis is out of reach. */
  isAvailable: () => boolean;
  close: () => Promise<void>;
}

const RECONNECT_INTERVAL_MS = 250;

export async function openLocalStorage(folder: string): Promise<Storage> {
  const store = await openLocalStore(folder).catch((error: Error) => {
    const remedy = "Set BETARHO_DATA_DIR to a folder that this user can write to.";
    throw new InputError("data_folder_unusable", `Cannot use the data folder: ${error.message}. ${remedy}`);
  });
  const queue = createLocalQueue();
  return { store, queue, isAvailable: () => true, close: () => queue.close() };
}

async function connect(url: string, log: Logger): Promise<Redis> {
  const { Redis } = await import("ioredis");
  // During an outage commands fail at once, while the connection keeps trying to come back.
  const redis = new Redis(url, {
    lazyConnect: true,
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    retryStrategy: () => RECONNECT_INTERVAL_MS,
  });
  let lastError: (Error & { code?: string }) | undefined;
  redis.on("error", (error) => (lastError = error));
  // A database number that does not exist only raises an error event, and would leave us in database 0.
  await redis.connect().catch((error: Error) => (lastError ??= error));
  if (lastError) {
    redis.disconnect();
    // The URL itself may hold a password.
    const cause = `Cannot use Redis at ${new URL(url).host}: ${lastError.message || lastError.code}`;
    throw new InputError("redis_unreachable", `${cause}. Start it, or correct REDIS_URL.`);
  }
  const awaitOutage = (): Redis =>
    redis.once("reconnecting", () => {
      log.warn("Lost the connection to Redis; trying again until it is back");
      redis.once("ready", () => {
        log.info("Redis is back");
        awaitOutage();
      });
    });
  return awaitOutage();
}

export async function openRedisStorage(url: string, log: Logger): Promise<Storage> {
  // BullMQ and ioredis load only here, so that a local service starts without them.
  const { openRedisQueue } = await import("./redis-queue.ts");
  const redis = await connect(url, log);
  const queue = await openRedisQueue(redis, log);
  return {
    store: createRedisStore(redis),
    queue,
    isAvailable: () => redis.status === "ready",
    async close() {
      await queue.close();
      redis.disconnect();
    },
  };
}
