import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, onTestFinished, vi } from "vitest";
import { withBlobsAt } from "../../src/store/blob-store.ts";
import { startSeaweed } from "./seaweed-server.js";
import { silent } from "./storage.ts";

export { startSeaweed };

/**
 * One SeaweedFS for a whole file of tests, with this process's AWS settings aimed at it. It takes 15 idle seconds to
 * start, so only a test that asks for it waits.
 */
export function seaweedForThisFile() {
  let starting: ReturnType<typeof startSeaweed>;
  beforeAll(() => {
    starting = startSeaweed();
    starting.catch(() => undefined); // Each test that asks fails.
  });
  afterAll(async () => (await starting).stop());
  return async () => {
    const seaweed = await starting;
    for (const [name, value] of Object.entries(seaweed.environment))
      if (name.startsWith("AWS_")) vi.stubEnv(name, value);
    return seaweed;
  };
}

/** A prefix that no other test uses. */
export const freshBlobUrl = () => `s3://betarho/${randomUUID()}`;

/** A store with its blobs at a URL, for the current test. */
export async function blobsAt(records, url) {
  const { store, close } = await withBlobsAt(records, url, silent);
  onTestFinished(close);
  return store;
}
