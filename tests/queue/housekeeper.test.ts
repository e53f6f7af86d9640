import { describe, expect, test } from "vitest";
import { Housekeeper } from "../../src/queue/housekeeper.ts";
import { Jobs } from "../../src/queue/jobs.ts";
import { claimsIn } from "../../src/store/claims.ts";
import { Collection } from "../../src/store/collection.ts";
import { fitsIn } from "../../src/store/fits.ts";
import { newId } from "../../src/store/ids.ts";
import type { Job } from "../../src/store/job.ts";
import { freshStorage, modes, silent } from "../support/storage.ts";

const inDays = (days) => Date.now() + days * 86_400_000;

describe.each(modes)("housekeeping in the %s store", (mode) => {
  async function setUp(retentionDays?) {
    const storage = await freshStorage(mode);
    const jobs = new Jobs(storage);
    const submit = async (more = {}, id?) => (await jobs.submit({ kind: "fit", waitsFor: [], ...more }, { id })).id;
    const finish = async (id) => jobs.succeed((await jobs.start(id))!, {});
    const kept = (...ids) => Promise.all(ids.map(async (id) => (await storage.store.read(id)) !== undefined));
    return { storage, submit, finish, kept, housekeeper: new Housekeeper(storage, silent, retentionDays) };
  }

  test("results expire, but not while a job needs them, and claims last a day", async () => {
    const { storage, submit, finish, kept, housekeeper } = await setUp(7);
    const [old, needed] = [await submit(), await submit()];
    await Promise.all([old, needed].map(finish));
    const waiter = await submit({ waitsFor: [needed] });
    const claim = await claimsIn(storage.store).create({ createdAt: new Date().toISOString() } as never);
    await housekeeper.sweep(inDays(0.9));
    expect(await kept(old, claim.id)).toEqual([true, true]);
    await housekeeper.sweep(inDays(6.9));
    expect(await kept(old, claim.id)).toEqual([true, false]);
    await housekeeper.sweep(inDays(7.1));
    expect(await kept(old, needed, waiter)).toEqual([false, true, true]);
  });

  test("with no retention time, only parts that no study owns are removed", async () => {
    const { submit, finish, kept, housekeeper } = await setUp();
    const partOf = newId("study");
    const [plain, part, stray] = [await submit(), await submit({ partOf }), await submit({ partOf })];
    await housekeeper.sweep();
    await submit({ kind: "study", parts: { fits: [part], datasets: [] } }, partOf);
    await Promise.all([plain, part, partOf].map(finish));
    expect(await kept(stray)).toEqual([true]);
    await housekeeper.sweep(inDays(10_000));
    expect(await kept(plain, part, partOf, stray)).toEqual([true, true, true, false]);
  });

  test("a job that was stored but never queued is queued, past an unreadable record", async () => {
    const { storage, housekeeper } = await setUp();
    await storage.store.swap(newId("fit"), { expected: undefined, record: '{"format":999}' });
    const broken = { ...storage.queue, add: () => Promise.reject(new Error("Killed here.")) };
    const id = newId("fit");
    const jobs = new Jobs({ ...storage, queue: broken });
    await expect(jobs.submit({ kind: "fit", waitsFor: [] }, { id })).rejects.toThrow("Killed here.");
    await housekeeper.sweep();
    expect((await storage.queue.line()).waiting).toEqual([{ id, lane: "long" }]);
  });

  test("the fits of a study that ended without stopping them are stopped", async () => {
    const { storage, submit, housekeeper } = await setUp();
    const partOf = newId("study");
    const part = await submit({ partOf });
    await submit({ kind: "study", waitsFor: [part], parts: { fits: [part], datasets: [] } }, partOf);
    await new Collection<Job>(storage.store, "study").update(partOf, () => ({ status: "failed" }));
    await housekeeper.sweep();
    expect((await fitsIn(storage.store).get(part))?.status).toBe("cancelled");
    expect((await storage.queue.line()).waiting).toEqual([]);
  });
});
