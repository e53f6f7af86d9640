// The connection to Redis.
import type { Redis } from "ioredis";
import type { Logger } from "pino";
import { createRedisStore, redisInventory } from "../store/redis-store.ts";
import { OutageError, type Inventory, type Store } from "../store/store.ts";
import { connect } from "./redis-client.ts";
import { FORBIDDEN, isDisconnection, isOutage, isRefusal, reasonOf, UNREACHABLE } from "./redis-errors.ts";
import { replicationOf, watchReplicas, type Replicas } from "./redis-replicas.ts";
import { watchSentinels } from "./redis-sentinels.ts";
import { readRedisUrl, redisUrlSchema } from "./redis-url.ts";

export interface RedisConnection {
  /** In an outage its commands fail at once. */
  redis: Redis;
  store: Store;
  inventory: Inventory;
  /** Gives an OutageError in place of an error that an outage caused, and any other as it is. */
  explain: (error: unknown) => unknown;
  isAvailable: () => boolean;
  close: () => void;
}

type Explain = RedisConnection["explain"];

const REPEAT_REFUSAL_MS = 60_000;

/** Logs an outage once. It lasts until a primary answers, however often we reconnect to a replica. */
function logOutages(redis: Redis, log: Logger): void {
  let isOut = false;
  redis.on("reconnecting", () => {
    if (!isOut) log.warn("Lost the connection to Redis; trying again until it is back");
    isOut = true;
  });
  async function noteReturn(): Promise<void> {
    if ((await replicationOf(redis)).isReadOnly || !isOut) return;
    isOut = false;
    log.info("Redis is back");
  }
  redis.on("ready", () => void noteReturn().catch(() => undefined));
}

function createExplain(redis: Redis, log: Logger): Explain {
  const logged = new Set<string>();
  function logRefusal(error: unknown): void {
    const reason = reasonOf(error);
    if (logged.has(reason)) return;
    logged.add(reason);
    setTimeout(() => logged.delete(reason), REPEAT_REFUSAL_MS).unref();
    log.error(`Redis refuses this service: ${reason}`);
  }
  // A password that is refused on reconnecting shows to commands only as a closed connection.
  let isLockedOut = false;
  redis.on("ready", () => (isLockedOut = false));
  redis.on("error", (error) => {
    isLockedOut = isRefusal(error);
    if (isLockedOut) logRefusal(error);
  });
  return (error) => {
    if (error instanceof OutageError) return error;
    if (isRefusal(error)) logRefusal(error);
    if (isRefusal(error) || (isLockedOut && isDisconnection(error))) return new OutageError(FORBIDDEN, error);
    return isOutage(error) ? new OutageError(UNREACHABLE, error) : error;
  };
}

function confirming(store: Store, { confirm }: Replicas): Store {
  return {
    ...store,
    // A swap that changed nothing is confirmed too: it may be the retry of one that was made but not confirmed.
    swap: (id, change) => (change.mayBeLost ? store.swap(id, change) : confirm(() => store.swap(id, change))),
    remove: (...given) => confirm(() => store.remove(...given)),
  };
}

function explaining(store: Store, inventory: Inventory, explain: Explain): { store: Store; inventory: Inventory } {
  const fail = (error: unknown): never => {
    throw explain(error);
  };
  return {
    store: {
      read: (...given) => store.read(...given).catch(fail),
      readBlob: (...given) => store.readBlob(...given).catch(fail),
      swap: (...given) => store.swap(...given).catch(fail),
      remove: (...given) => store.remove(...given).catch(fail),
      list: (...given) => store.list(...given).catch(fail),
    },
    inventory: {
      prefixes: () => inventory.prefixes().catch(fail),
      blobNames: (id) => inventory.blobNames(id).catch(fail),
    },
  };
}

/** With `replyTimeout`, a Redis that is silent for so many milliseconds counts as out of reach. */
export async function openRedis(url: string, log: Logger, replyTimeout?: number): Promise<RedisConnection> {
  const target = readRedisUrl(redisUrlSchema.parse(url))!;
  const redis = await connect(target, log, replyTimeout);
  logOutages(redis, log);
  const explain = createExplain(redis, log);
  const replicas = target.waitsForReplicas
    ? watchReplicas(redis, log, target.sentinels && (await watchSentinels(redis, target.sentinels)))
    : undefined;
  const store = createRedisStore(redis);
  return {
    redis,
    ...explaining(replicas ? confirming(store, replicas) : store, redisInventory(redis), explain),
    explain,
    isAvailable: () => redis.status === "ready",
    close() {
      replicas?.close();
      redis.disconnect();
    },
  };
}
