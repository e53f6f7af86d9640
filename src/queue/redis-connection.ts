// The connection to Redis.
import { Redis } from "ioredis";
import type { Logger } from "pino";
import { InputError } from "../notices.ts";
import { createRedisStore } from "../store/redis-store.ts";
import type { Store } from "../store/store.ts";

export interface RedisConnection {
  /** In an outage its commands fail at once. */
  redis: Redis;
  store: Store;
  /** Gives an OutageError in place of an error that an outage caused, and any other as it is. */
  explain: (error: unknown) => unknown;
  isAvailable: () => boolean;
  close: () => void;
}

const RECONNECT_INTERVAL_MS = 250;

async function connect(url: string, log: Logger, socketTimeout?: number): Promise<Redis> {
  // During an outage commands fail at once, while the connection keeps trying to come back.
  const redis = new Redis(url, {
    lazyConnect: true,
    socketTimeout,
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

/** Reads INFO, since hosted services often forbid CONFIG. */
async function warnOfDataLoss(redis: Redis, log: Logger): Promise<void> {
  const info = await redis.info();
  const policy = /^maxmemory_policy:(\S+)/m.exec(info)?.[1];
  if (policy !== "noeviction") {
    log.warn(`Redis may evict datasets and fits (maxmemory-policy is ${policy}). Set it to noeviction`);
  }
  if (!/^aof_enabled:1/m.test(info)) {
    log.warn("Redis does not persist each write, and loses datasets and fits if it is killed. Set appendonly yes");
  }
}

/** With `replyTimeout`, a Redis that is silent for so many milliseconds counts as out of reach. */
export async function openRedis(url: string, log: Logger, replyTimeout?: number): Promise<RedisConnection> {
  const redis = await connect(url, log, replyTimeout);
  await warnOfDataLoss(redis, log);
  return {
    redis,
    store: createRedisStore(redis),
    explain: (error) => error,
    isAvailable: () => redis.status === "ready",
    close: () => redis.disconnect(),
  };
}
