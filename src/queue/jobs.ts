// The life of a job of any kind. Every change of status is one atomic update of its record, which checks the status
// it leaves: so a late write cannot revive a job that was cancelled or deleted.
import { InputError, type Notice } from "../notices.ts";
import { Collection } from "../store/collection.ts";
import { prefixOf } from "../store/ids.ts";
import { isFinished, type Job } from "../store/job.ts";
import { isStoreFull, type Blobs, type Store, type Swap } from "../store/store.ts";
import { version } from "../version.ts";
import type { Progress } from "../work/task-runner.ts";
import type { Lane, Queue, Ticket } from "./queue.ts";

/** A job's own fields, and the jobs it waits for. */
export type NewJob<Kind extends Job> = Omit<Kind, keyof Job> &
  Pick<Kind, "kind" | "waitsFor" | "parts" | "partOf" | "isShort">;

/** A kill from outside is no job's fault. But a job that takes its whole machine down looks the same, and must end. */
export const MOST_VANISHINGS = 100;
/** Each makes many fits, and so must not hold up a single one. */
const BATCHES = new Set(["recovery", "power", "analysis"]);
const QUEUED = { status: "queued", progress: { stage: "queued", fraction: 0 } } as const;

/** Stopping work must be possible when the store is full. */
const STOPPING = { mayUseReserve: true };

const isUnfinished = (job: Job): boolean => !isFinished(job);
const now = (): string => new Date().toISOString();

/** Why a job cannot use an earlier one, which is `undefined` if it was deleted. */
export function earlierJobError(id: string, earlier: Job | undefined): InputError {
  const kind = prefixOf(id);
  const outcome = earlier?.status ?? "deleted";
  const happened = outcome === "failed" ? `failed (${earlier?.error?.message})` : `was ${outcome}`;
  return new InputError(
    `earlier_${kind}_${outcome}`,
    `This needs the ${kind} ${id}, which ${happened}. Run that ${kind} again, and give its new ID.`,
  );
}

function laneOf({ kind, partOf, isShort }: Job): Lane {
  if (partOf || BATCHES.has(kind)) return "batch";
  return isShort ? "short" : "long";
}

const ticketOf = (job: Job): Ticket => ({ id: job.id, lane: laneOf(job) });

export class Jobs {
  readonly #store: Store;
  readonly #queue: Queue;

  constructor({ store, queue }: { store: Store; queue: Queue }) {
    this.#store = store;
    this.#queue = queue;
  }

  async submit<Kind extends Job>(
    fields: NewJob<Kind>,
    { id, blobs }: { id?: string; blobs?: Blobs } = {},
  ): Promise<Kind> {
    const job = await new Collection<Job>(this.#store, fields.kind).create(
      { ...fields, ...QUEUED, version, createdAt: now(), waiters: [], attempt: 0, crashes: 0 },
      blobs,
      id,
    );
    await this.#advance(job);
    return job as Kind;
  }

  /** Gives the job as it now is, which may be finished in another way. */
  async cancel(id: string): Promise<Job | undefined> {
    const cancelled = await this.#end(id, isUnfinished, { status: "cancelled" });
    return cancelled ?? this.#records(id).get(id);
  }

  /** A run of the job stops at its next `report`. */
  async remove(id: string): Promise<boolean> {
    const job = await this.#records(id).remove(id);
    if (!job) return false;
    await this.#leaveQueue(job);
    if (job.parts) await this.removeParts(job.parts);
    // Failing a waiter is a write, which must not stop a deletion from making room. Housekeeping does it later.
    await this.#wakeWaiters(job).catch((error: unknown) => {
      if (!isStoreFull(error)) throw error;
    });
    return true;
  }

  async removeParts({ fits, datasets }: NonNullable<Job["parts"]>): Promise<void> {
    for (const part of fits) await this.remove(part);
    for (const part of datasets) await this.#store.remove(part);
  }

  /** Puts a job, or those that waited for it, back on their way. Harmless if they are on it already. */
  async resume(id: string): Promise<void> {
    const job = await this.#records(id).get(id);
    if (job) await (isFinished(job) ? this.#wakeWaiters(job) : this.#advance(job));
  }

  /** Begins a run, which the methods below take. Gives `undefined` if there is nothing to run. */
  async start(id: string): Promise<Job | undefined> {
    const job = await this.#records(id).update(id, (current) => {
      if (isFinished(current)) return {};
      const crashes = current.crashes + (current.status === "running" ? 1 : 0);
      if (crashes >= MOST_VANISHINGS) {
        const message = `The worker was killed ${crashes} times while running this. It may need more memory.`;
        return { status: "failed", error: { code: "worker_crashed", message }, finishedAt: now(), crashes };
      }
      const progress = { stage: "starting", fraction: 0 };
      return { status: "running", progress, version, startedAt: now(), attempt: current.attempt + 1, crashes };
    });
    if (!job || !isFinished(job)) return job;
    // The last run may have died between storing its result and waking these.
    await this.#wakeWaiters(job);
    return undefined;
  }

  /** Gives false once the run should stop: the job was cancelled, deleted, or started again elsewhere. */
  async report(run: Job, progress: Progress): Promise<boolean> {
    return (await this.#change(run, { progress }, { mayBeLost: true })) !== undefined;
  }

  async succeed(run: Job, results: Blobs): Promise<boolean> {
    const outcome = { status: "succeeded", progress: { stage: "done", fraction: 1 } } as const;
    return (await this.#end(run.id, (job) => isCurrent(run, job), outcome, results)) !== undefined;
  }

  async fail(run: Job, error: Notice): Promise<boolean> {
    return (await this.#end(run.id, (job) => isCurrent(run, job), { status: "failed", error })) !== undefined;
  }

  /** Gives a run up, by default without blame, as when its worker shuts down. */
  async release(run: Job, marks: Partial<Pick<Job, "crashes" | "memoryKills" | "isSuspect">> = {}): Promise<void> {
    await this.#change(run, { ...QUEUED, startedAt: undefined, ...marks }, STOPPING);
  }

  #records(id: string): Collection<Job> {
    return new Collection(this.#store, prefixOf(id));
  }

  #change(run: Job, changes: Partial<Job>, how: Pick<Swap, "mayUseReserve" | "mayBeLost">): Promise<Job | undefined> {
    return this.#records(run.id).update(run.id, (job) => (isCurrent(run, job) ? changes : undefined), undefined, how);
  }

  async #end(id: string, may: (job: Job) => boolean, outcome: Partial<Job>, blobs?: Blobs): Promise<Job | undefined> {
    const changes = { ...outcome, finishedAt: now() };
    const isSuccess = outcome.status === "succeeded";
    const change = (current: Job): Partial<Job> | undefined => (may(current) ? changes : undefined);
    const job = await this.#records(id).update(id, change, blobs, isSuccess ? {} : STOPPING);
    if (!job) return undefined;
    if (!isSuccess) {
      await this.#leaveQueue(job);
      for (const part of job.parts?.fits ?? []) await this.cancel(part);
    }
    await this.#wakeWaiters(job);
    return job;
  }

  /** If this fails, a worker finds in its turn that there is nothing to run. */
  async #leaveQueue(job: Job): Promise<void> {
    await this.#queue.drop(ticketOf(job)).catch(() => undefined);
  }

  async #wakeWaiters(job: Job): Promise<void> {
    for (const waiter of job.waiters) await this.resume(waiter);
  }

  /** Queues a job, fails it, or leaves it with the jobs it waits for. While it waits, it holds no worker. */
  async #advance(job: Job): Promise<void> {
    const { id, waitsFor } = job;
    let ready = true;
    for (const earlierId of waitsFor) {
      // Checking and signing up are one update, so the earlier job cannot end in between.
      const earlier = await this.#records(earlierId).update(earlierId, ({ waiters }) =>
        waiters.includes(id) ? {} : { waiters: [...waiters, id] },
      );
      if (earlier?.status === "succeeded") continue;
      ready = false;
      if (earlier && !isFinished(earlier)) continue;
      const { code, message } = earlierJobError(earlierId, earlier);
      await this.#end(id, isUnfinished, { status: "failed", error: { code, message } });
      return;
    }
    if (ready) await this.#queue.add(ticketOf(job));
  }
}

function isCurrent(run: Job, job: Job): boolean {
  return job.status === "running" && job.attempt === run.attempt;
}
