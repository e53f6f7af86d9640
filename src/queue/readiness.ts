import type { Notice } from "../notices.ts";
import { encodeRecord } from "../store/format.ts";
import { idFromText } from "../store/ids.ts";
import { isStoreFull, OutageError, STORE_FULL } from "../store/store.ts";
import type { Storage } from "./storage.ts";

const PROBE = idFromText("probe", "");
/** Anyone may ask, and a probe is a write to disk. */
const REUSE_MS = 500;

async function probe({ store }: Storage): Promise<Notice | undefined> {
  try {
    await store.swap(PROBE, { expected: undefined, record: encodeRecord({}) });
    await store.remove(PROBE);
    await store.checkBlobs?.();
    return undefined;
  } catch (error) {
    if (error instanceof OutageError) return { code: error.code, message: error.message };
    if (isStoreFull(error)) return STORE_FULL;
    return { code: "storage_unwritable", message: "The service cannot write to its data folder, or to Redis." };
  }
}

/** Gives a function that says why nothing can be stored, if that is so. */
export function readinessOf(storage: Storage): () => Promise<Notice | undefined> {
  let latest: Promise<Notice | undefined> | undefined;
  return () => (latest ??= probe(storage).finally(() => setTimeout(() => (latest = undefined), REUSE_MS).unref()));
}
