// Holds a write until the replicas have it. WAIT blocks its connection, so it has one of its own. It counts only
// that connection's writes, so a mark is written there first: replicas apply writes in order, and one that has the
// mark has all that came before it.
import { once } from "node:events";
import type { Redis } from "ioredis";
import type { Logger } from "pino";
import { OutageError } from "../store/store.ts";
import { FAIL_AT_ONCE, reconnect } from "./redis-client.ts";
import { BAD_PASSWORD, isOutage, reasonOf, UNREACHABLE } from "./redis-errors.ts";
import type { SentinelWatch } from "./redis-sentinels.ts";

export interface Replicas {
  /** Makes a write, and gives its result once it would outlast a failover. */
  confirm: <Result>(write: () => Promise<Result>) => Promise<Result>;
  close: () => void;
}

interface Replication {
  /** Changes when a server is promoted or restarted. */
  history: string | undefined;
  isReadOnly: boolean;
  /** How many replicas must have a write. */
  needed: number;
}

// Deleting must work on a full Redis.
const MARK = `#!lua flags=allow-oom\nreturn redis.call("SET", KEYS[1], "")`;
/** A replica reports each second. Redis itself keeps a silent one for `repl-timeout`, a minute. */
const SILENT_SECONDS = 3;
const RECOUNT_MS = 200;
const PATIENCE_MS = 5000;

const unconfirmed = (why: string): OutageError => new OutageError(UNREACHABLE, new Error(`Unconfirmed write: ${why}`));

export async function replicationOf(redis: Redis): Promise<Replication> {
  const info = await redis.info("replication");
  const lags = [...info.matchAll(/^slave\d+:.*state=online.*lag=(\d+)/gm)].map(([, lag]) => Number(lag));
  // The field is there only with `min-replicas-to-write`, by which the owner prefers refusing writes to losing them.
  const least = /^min_slaves_good_slaves:/m.test(info) ? 1 : 0;
  return {
    history: /^master_replid:(\w+)/m.exec(info)?.[1],
    isReadOnly: /^role:slave/m.test(info) && !/^slave_read_only:0/m.test(info),
    // All that are alive, since any of them may be promoted.
    needed: Math.max(lags.filter((lag) => lag < SILENT_SECONDS).length, least),
  };
}

/** Runs one round at a time. Callers that come during a round share the next. */
function inRounds<Result>(round: () => Promise<Result>): () => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  let next: Promise<Result> | undefined;
  return () => {
    next ??= last.then(() => {
      next = undefined;
      return round();
    });
    last = next.catch(() => undefined);
    return next;
  };
}

export function watchReplicas(redis: Redis, log: Logger, sentinels?: SentinelWatch): Replicas {
  // It connects at the first write that finds a replica.
  const waiter = redis.duplicate({ ...FAIL_AT_ONCE, socketTimeout: PATIENCE_MS }).on("error", () => undefined);
  let hasWarned = false;

  async function awaitReady(): Promise<void> {
    if (waiter.status === "wait") waiter.connect().catch(() => undefined);
    if (waiter.status === "ready") return;
    await once(waiter, "ready", { signal: AbortSignal.timeout(PATIENCE_MS) }).catch((error: Error) => {
      throw BAD_PASSWORD.test(error.message) ? error : unconfirmed(reasonOf(error));
    });
  }

  /** Gives the history in which all writes so far have reached the replicas. */
  const awaitReplicas = inRounds(async () => {
    await awaitReady();
    await waiter.eval(MARK, 1, "betarho:mark");
    for (const end = performance.now() + PATIENCE_MS; performance.now() < end;) {
      const { history, needed } = await replicationOf(waiter);
      if ((await waiter.wait(needed, RECOUNT_MS)) >= needed) return history;
    }
    throw unconfirmed("the replicas did not get it in time");
  });

  async function isReplicated(history: string | undefined): Promise<boolean> {
    try {
      return (await awaitReplicas()) === history;
    } catch (error) {
      const reason = reasonOf(error);
      if ((error as Error).name !== "ReplyError" || isOutage(error) || BAD_PASSWORD.test(reason)) throw error;
      if (!hasWarned) log.warn({ reason }, "Redis refuses to wait for its replicas, so a failover may lose writes");
      hasWarned = true;
      return true;
    }
  }

  return {
    async confirm(write) {
      const { stream } = redis;
      const result = await write();
      const { history, isReadOnly, needed } = await replicationOf(redis);
      if (redis.stream !== stream) throw unconfirmed("the connection was lost");
      const isSafe = !isReadOnly && (needed === 0 || (await isReplicated(history)));
      if (isSafe && (!sentinels || ((await sentinels.isStillPrimary()) && redis.stream === stream))) return result;
      // Either connection may be the one that was left with the old primary.
      if (redis.stream === stream) [redis, waiter].forEach(reconnect);
      throw unconfirmed("the primary has changed");
    },
    close() {
      waiter.disconnect();
      sentinels?.close();
    },
  };
}
