// Goes through the store: puts unfinished jobs back on their way, and removes what has expired or was left behind.
// It mends whatever a crash between two writes can leave, so several may run on one store.
import type { Logger } from "pino";
import { CLAIM_PREFIX } from "../store/claims.ts";
import { Collection } from "../store/collection.ts";
import { FormatError } from "../store/format.ts";
import { prefixOf } from "../store/ids.ts";
import { isFinished, jobKinds, type Job } from "../store/job.ts";
import { Jobs } from "./jobs.ts";
import type { Storage } from "./storage.ts";

/** A dataset and a claim have no status. */
type Entry = Pick<Job, "id" | "createdAt"> &
  Partial<Pick<Job, "status" | "finishedAt" | "partOf" | "parts" | "waitsFor">>;

const DAY_MS = 86_400_000;
/** A job's parts are stored before it is. One that is still alone after this long will stay so. */
const ORPHAN_MS = 300_000;

const isPending = (entry: Entry): boolean => entry.status !== undefined && !isFinished(entry as Job);

export class Housekeeper {
  readonly #storage: Storage;
  readonly #log: Logger;
  readonly #retention: number;
  /** As last read. Only unfinished jobs are read again. */
  #entries = new Map<string, Entry | "unreadable">();
  #admitted = 0;

  constructor(storage: Storage, log: Logger, retentionDays = Infinity) {
    this.#storage = storage;
    this.#log = log;
    this.#retention = retentionDays * DAY_MS;
  }

  /** Every job, by kind and status. */
  async jobs(): Promise<{ kind: string; status: string }[]> {
    return (await this.#survey()).flatMap(({ id, status }) => (status ? [{ kind: prefixOf(id), status }] : []));
  }

  /** Counts one more unfinished job, if there are fewer than `limit`. Reads the store only when there seem not to be. */
  async admit(limit: number): Promise<boolean> {
    if (this.#admitted >= limit) await this.#survey();
    return this.#admitted++ < limit;
  }

  async sweep(now = Date.now()): Promise<void> {
    const jobs = new Jobs(this.#storage);
    const entries = await this.#survey();
    const pending = entries.filter(isPending);
    const needed = new Set(pending.flatMap(({ waitsFor }) => waitsFor ?? []));
    // Removals come first, as they work when the store is full.
    for (const entry of entries) {
      if (needed.has(entry.id) || !this.#isSpent(entry, now)) continue;
      await (entry.status ? jobs.remove(entry.id) : this.#storage.store.remove(entry.id));
      if (entry.status) this.#log.info({ job: entry.id }, entry.partOf ? "Stray part removed" : "Job expired");
    }
    for (const { id } of pending) {
      // One that waits for an unreadable job, which has been logged, must not hold up the rest.
      await jobs.resume(id).catch((error: unknown) => {
        if (!(error instanceof FormatError)) throw error;
      });
    }
  }

  #isSpent({ id, createdAt, finishedAt, partOf }: Entry, now: number): boolean {
    const age = now - Date.parse(createdAt);
    if (prefixOf(id) === CLAIM_PREFIX) return age > DAY_MS;
    if (!partOf) return finishedAt !== undefined && now - Date.parse(finishedAt) > this.#retention;
    const whole = this.#entries.get(partOf);
    if (whole === "unreadable") return false;
    return age > ORPHAN_MS && !whole?.parts?.fits.includes(id) && !whole?.parts?.datasets.includes(id);
  }

  async #survey(): Promise<Entry[]> {
    const entries = new Map<string, Entry | "unreadable">();
    for (const prefix of [...jobKinds, "ds", CLAIM_PREFIX]) {
      const records = new Collection<Entry>(this.#storage.store, prefix);
      for (const id of await records.allIds()) {
        const known = this.#entries.get(id);
        const entry = known === "unreadable" || (known && !isPending(known)) ? known : await this.#read(records, id);
        if (entry) entries.set(id, entry);
      }
    }
    this.#entries = entries;
    const readable = [...entries.values()].filter((entry) => entry !== "unreadable");
    this.#admitted = readable.filter((entry) => isPending(entry) && !entry.partOf).length;
    return readable;
  }

  async #read(records: Collection<Entry>, id: string): Promise<Entry | "unreadable" | undefined> {
    try {
      const record = await records.get(id);
      if (!record) return undefined;
      const { createdAt, status, finishedAt, partOf, parts, waitsFor } = record;
      return { id, createdAt, status, finishedAt, partOf, parts, waitsFor };
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      this.#log.error({ item: id }, error.message);
      return "unreadable";
    }
  }
}
