// Goes through the store: puts unfinished jobs back on their way, and removes what has expired or was left behind.
// It mends whatever a crash between two writes can leave, so several may run on one store.
import type { Logger } from "pino";
import { CLAIM_PREFIX } from "../store/claims.ts";
import { Collection } from "../store/collection.ts";
import { FormatError } from "../store/format.ts";
import { prefixOf } from "../store/ids.ts";
import { isFinished, jobKinds, type Job } from "../store/job.ts";
import { unlessDamaged } from "../store/readers.ts";
import { Allowance } from "./allowance.ts";
import { Jobs } from "./jobs.ts";
import type { Line } from "./queue.ts";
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
  /** As last read. Only jobs that may have changed are read again. */
  #entries = new Map<string, Entry | "unreadable">();
  /** It learns here of the jobs that other processes accepted. */
  readonly allowance: Allowance;

  constructor(storage: Storage, log: Logger, retentionDays = Infinity) {
    this.#storage = storage;
    this.#log = log;
    this.allowance = new Allowance(storage);
    this.#retention = retentionDays * DAY_MS;
  }

  /** Every job, by kind and status. */
  async jobs(): Promise<{ kind: string; status: string }[]> {
    return (await this.#survey(await this.#storage.queue.line())).flatMap(({ id, status }) =>
      status ? [{ kind: prefixOf(id), status }] : [],
    );
  }

  async sweep(now = Date.now()): Promise<void> {
    const jobs = new Jobs(this.#storage);
    const line = await this.#storage.queue.line();
    const entries = await this.#survey(line);
    const pending = entries.filter(isPending);
    const needed = new Set(pending.flatMap(({ waitsFor }) => waitsFor ?? []));
    // Removals come first, as they work when the store is full.
    for (const entry of entries) {
      if (needed.has(entry.id) || !this.#isSpent(entry, now)) continue;
      await (entry.status ? jobs.remove(entry.id) : this.#storage.store.remove(entry.id));
      if (entry.status) this.#log.info({ job: entry.id }, entry.partOf ? "Stray part removed" : "Job expired");
    }
    const inLine = new Set([...line.waiting, ...line.running].map(({ id }) => id));
    for (const { id, partOf } of pending) {
      const whole = this.#entries.get(partOf ?? "");
      if (whole && whole !== "unreadable" && !isPending(whole)) await jobs.cancel(id);
      if (inLine.has(id)) continue;
      // One that waits for an unreadable job, which has been logged, must not hold up the rest.
      await jobs.resume(id).catch(unlessDamaged);
    }
    await this.#storage.store.tidy?.();
  }

  #isSpent({ id, createdAt, finishedAt, partOf }: Entry, now: number): boolean {
    const age = now - Date.parse(createdAt);
    if (prefixOf(id) === CLAIM_PREFIX) return age > DAY_MS;
    if (!partOf) return finishedAt !== undefined && now - Date.parse(finishedAt) > this.#retention;
    const whole = this.#entries.get(partOf);
    if (whole === "unreadable") return false;
    return age > ORPHAN_MS && !whole?.parts?.fits.includes(id) && !whole?.parts?.datasets.includes(id);
  }

  async #survey(line: Line): Promise<Entry[]> {
    const waiting = new Set(line.waiting.map(({ id }) => id));
    const isAsKnown = (entry: Entry): boolean =>
      !isPending(entry) || (entry.status === "queued" && waiting.has(entry.id));
    const entries = new Map<string, Entry | "unreadable">();
    for (const prefix of [...jobKinds, "ds", CLAIM_PREFIX]) {
      const records = new Collection<Entry>(this.#storage.store, prefix);
      for (const id of await records.allIds()) {
        const known = this.#entries.get(id);
        const entry = known === "unreadable" || (known && isAsKnown(known)) ? known : await this.#read(records, id);
        if (entry) entries.set(id, entry);
      }
    }
    this.#entries = entries;
    const readable = [...entries.values()].filter((entry) => entry !== "unreadable");
    for (const entry of readable) if (isPending(entry) && !entry.partOf) this.allowance.count(entry.id);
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
