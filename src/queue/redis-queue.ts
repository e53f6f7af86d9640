// One BullMQ queue for all lanes. BullMQ's order knows no owners, so a worker moves the job that it wants to the front
// and fetches it by hand (docs.bullmq.io/patterns/manually-fetching-jobs). BullMQ keeps the leases.
import { randomUUID } from "node:crypto";
import { ErrorCode, Queue as BullQueue, Job as BullJob, QueueEvents, Worker } from "bullmq";
import type { Logger } from "pino";
import { prefixOf } from "../store/ids.ts";
import { shareOf } from "./fair-order.ts";
import type { Lane, Lease, Queue, Taker, Ticket } from "./queue.ts";
import type { RedisConnection } from "./redis-connection.ts";

const NAME = "jobs";
const PREFIX = "betarho";
const SERVED = `${PREFIX}:served`;
/** How soon a dead worker's job is noticed. It can be short, as no job computes in the process that renews it. */
const LEASE_MS = 10_000;
/** BullMQ never gives up on a job, since its record would then stay `running`. Jobs does the giving up. */
const STALLS = { lockDuration: LEASE_MS, stalledInterval: 2000, maxStalledCount: 2 ** 31 - 1 };

/** A list of BullMQ's IDs is then all that the order needs. */
const jobIdOf = ({ id, lane }: Ticket): string => `${id}.${lane}`;

function ticketOf(jobId: string): Ticket {
  const [id, lane] = jobId.split(".");
  return { id, lane: lane as Lane };
}

export async function openRedisQueue({ redis, explain, isAvailable }: RedisConnection, log: Logger): Promise<Queue> {
  const shared = { connection: redis, prefix: PREFIX };
  const queue = new BullQueue(NAME, {
    ...shared,
    // Only the latest events matter: they wake the workers.
    streams: { events: { maxLen: 100 } },
    defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
  });
  // An outage is logged once, by the connection. These repeat at every retry.
  const onError = (error: Error): void => log[isAvailable() ? "warn" : "debug"]({ err: error }, "BullMQ error");
  queue.on("error", onError);
  function explained<Value>(attempt: Promise<Value>): Promise<Value> {
    return attempt.catch((error: unknown) => Promise.reject(explain(error)));
  }
  await explained(queue.waitUntilReady());

  function leaseOf(job: BullJob, token: string): Lease {
    const renewal = setInterval(() => void job.extendLock(token, LEASE_MS).catch(onError), LEASE_MS / 5);
    async function end(moving: Promise<unknown>): Promise<void> {
      clearInterval(renewal);
      await explained(moving);
    }
    return {
      ticket: ticketOf(job.id!),
      finish: () => end(job.moveToCompleted(null, token, false)),
      giveBack: () => end(job.moveToWait(token)),
    };
  }

  async function openTaker(onWaiting: () => void): Promise<Taker> {
    const worker = new Worker(NAME, null, { ...shared, ...STALLS }).on("error", onError);
    // This one only listens, so it waits out an outage.
    const connection = redis
      .duplicate({ enableOfflineQueue: true, maxRetriesPerRequest: null, socketTimeout: undefined })
      .on("error", onError);
    const events = new QueueEvents(NAME, { ...shared, connection }).on("error", onError).on("waiting", onWaiting);
    async function close(): Promise<void> {
      await Promise.allSettled([worker.close(true), events.close()]);
      connection.disconnect();
    }
    await Promise.all([worker.waitUntilReady(), events.waitUntilReady()]).catch(async (error: unknown) => {
      await close();
      throw explain(error);
    });
    await worker.startStalledCheckTimer();

    async function take(wanted: Ticket): Promise<Lease | undefined> {
      const token = randomUUID();
      try {
        await new BullJob(queue, prefixOf(wanted.id), {}, {}, jobIdOf(wanted)).changePriority({ lifo: true });
      } catch (error) {
        if ((error as { code?: unknown }).code !== ErrorCode.JobNotExist) throw error;
        // If only its hash is gone, as by eviction, the ID would block its lane. Housekeeping queues the job again.
        await queue.remove(jobIdOf(wanted));
        return undefined;
      }
      const job = await worker.getNextJob(token, { block: false });
      if (!job) return undefined;
      await redis.hset(SERVED, shareOf(ticketOf(job.id!)), Date.now()).catch(onError);
      return leaseOf(job, token);
    }
    return { take: (wanted) => explained(take(wanted)), close };
  }

  return {
    async add(ticket) {
      await explained(queue.add(prefixOf(ticket.id), {}, { jobId: jobIdOf(ticket) }));
    },
    async drop(ticket) {
      await explained(queue.remove(jobIdOf(ticket)));
    },
    async line() {
      const [waiting, running, served] = await explained(
        Promise.all([queue.getRanges(["wait"], 0, -1), queue.getRanges(["active"], 0, -1), redis.hgetall(SERVED)]),
      );
      const servedAt = new Map(Object.entries(served).map(([share, time]) => [share, Number(time)]));
      return { waiting: waiting.map(ticketOf), running: running.map(ticketOf), servedAt };
    },
    openTaker,
    close: () => queue.close(),
  };
}
