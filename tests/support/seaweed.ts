import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, onTestFinished, vi } from "vitest";
import { withBlobsAt } from "../../src/store/blob-store.ts";
import { startSeaweed } from "./seaweed-server.js";
import { silent } from "./storage.ts";

export { startSeaweed };

/** One SeaweedFS for a whole file of tests, with this process's AWS settings aimed at it. Its fields fill in at the start. */
export function seaweedForThisFile() {
  const seaweed = {} as Awaited<ReturnType<typeof startSeaweed>>;
  beforeAll(async () => {
    Object.assign(seaweed, await startSeaweed());
    for (const [name, value] of Object.entries(seaweed.environment)) if (/^AWS_/.test(name)) vi.stubEnv(name, value);
  });
  afterAll(() => seaweed.stop());
  return seaweed;
}

/** A prefix that no other test uses. */
export const freshBlobUrl = () => `s3://betarho/${randomUUID()}`;

/** A store with its blobs at a URL, for the current test. */
export async function blobsAt(records, url) {
  const { store, close } = await withBlobsAt(records, url, silent);
  onTestFinished(close);
  return store;
}
