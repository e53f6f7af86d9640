// A file that holds a little room on the disk, for the small writes that stop work or free more room.
import { randomBytes } from "node:crypto";
import { appendFile, stat, truncate } from "node:fs/promises";
import { unlessMissing } from "./files.ts";
import { isStoreFull } from "./store.ts";
import { createSequencer } from "./sequence.ts";

const RESERVE_BYTES = 2 ** 20;
/** Given up a step at a time, since another writer may take what is freed. */
const STEP_BYTES = 2 ** 16;

export interface Reserve {
  /** Takes as much as there is room for. */
  refill(): Promise<void>;
  /** Tries a write again for as long as the disk is full and there is some reserve left. */
  spendOn<Value>(write: () => Promise<Value>): Promise<Value>;
}

export function reserveAt(path: string): Reserve {
  const inSequence = createSequencer();
  const size = async (): Promise<number> => (await unlessMissing(stat(path)))?.size ?? 0;

  async function fill(): Promise<void> {
    const lacking = RESERVE_BYTES - (await size());
    // Random, or a file system that compresses would keep no room for it.
    if (lacking > 0) await appendFile(path, randomBytes(lacking));
  }
  // Whatever stops this also stops the next write, which reports it.
  const refill = (): Promise<void> => inSequence(path, fill).catch(() => undefined);

  async function release(): Promise<boolean> {
    const left = await size();
    if (left > 0) await truncate(path, Math.max(0, left - STEP_BYTES));
    return left > 0;
  }

  async function spendOn<Value>(write: () => Promise<Value>): Promise<Value> {
    try {
      return await write();
    } catch (error) {
      if (!isStoreFull(error)) throw error;
    }
    return inSequence(path, async () => {
      for (;;) {
        const hadSome = await release();
        try {
          return await write();
        } catch (error) {
          if (!hadSome || !isStoreFull(error)) throw error;
        }
      }
    }).finally(refill);
  }

  return { refill, spendOn };
}
