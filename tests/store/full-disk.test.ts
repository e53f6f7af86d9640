import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newId } from "../../src/store/ids.ts";
import { isStoreFull } from "../../src/store/store.ts";
import { freshStorage } from "../support/storage.ts";

// Linux fails every write to /dev/full as a full disk would.
test.runIf(existsSync("/dev/full"))("a write that fills the disk leaves nothing of itself", async () => {
  const { store, folder } = await freshStorage("local");
  const id = newId("fit");
  const own = join(folder, "fit", id);
  await store.swap(id, { expected: undefined, record: "old" });
  const change = { expected: "old", record: "new", blobs: { a: Uint8Array.of(1), b: Uint8Array.of(2) } };
  for (const draft of ["b.blob.tmp", "record.json.tmp"]) {
    symlinkSync("/dev/full", join(own, draft));
    expect(await store.swap(id, change).catch(isStoreFull)).toBe(true);
    expect([readdirSync(own), await store.read(id)]).toEqual([["record.json"], "old"]);
  }
  await store.swap(id, change);
  expect(await store.read(id)).toBe("new");
});
