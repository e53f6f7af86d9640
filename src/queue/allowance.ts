// How many unfinished jobs each owner has. Jobs are counted in as they come, and out only when an owner seems full.
import { Collection } from "../store/collection.ts";
import { ownerOf, prefixOf } from "../store/ids.ts";
import { isFinished, type Job } from "../store/job.ts";
import { unlessDamaged } from "../store/readers.ts";
import type { Storage } from "./storage.ts";

interface Account {
  stored: Set<string>;
  /** Admitted, but not stored yet. */
  arriving: number;
  /** Refusals that come together share one. */
  recount?: Promise<void>;
}

export class Allowance {
  readonly #storage: Storage;
  readonly #accounts = new Map<string, Account>();

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  count(id: string): void {
    this.#accountOf(id).stored.add(id);
  }

  /** Calls `submit` to store the job `id`. Gives `undefined` in its place if the owner has `limit` unfinished ones. */
  async admit<Stored>(id: string, limit: number, submit: () => Promise<Stored>): Promise<Stored | undefined> {
    const account = this.#accountOf(id);
    const isFull = (): boolean => account.stored.size + account.arriving >= limit;
    if (isFull()) await (account.recount ??= this.#recount(account).finally(() => (account.recount = undefined)));
    if (isFull()) return undefined;
    account.arriving++;
    try {
      const job = await submit();
      account.stored.add(id);
      return job;
    } finally {
      account.arriving--;
    }
  }

  #accountOf(id: string): Account {
    const account = this.#accounts.get(ownerOf(id)) ?? { stored: new Set(), arriving: 0 };
    this.#accounts.set(ownerOf(id), account);
    return account;
  }

  async #recount({ stored }: Account): Promise<void> {
    const { store, queue } = this.#storage;
    const waiting = new Set((await queue.line()).waiting.map(({ id }) => id));
    for (const id of [...stored].filter((each) => !waiting.has(each))) {
      const job = await new Collection<Job>(store, prefixOf(id)).get(id).catch(unlessDamaged);
      if (!job || isFinished(job)) stored.delete(id);
    }
  }
}
