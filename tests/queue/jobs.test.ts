import { describe, expect, test } from "vitest";
import { Jobs, MOST_VANISHINGS } from "../../src/queue/jobs.ts";
import { fitsIn } from "../../src/store/fits.ts";
import { newId } from "../../src/store/ids.ts";
import { freshStorage, modes } from "../support/storage.ts";

const progress = { stage: "sampling", fraction: 0.5 };
const results = (byte) => ({ summary: Uint8Array.of(byte) });

async function setUp(mode) {
  const { store, queue } = await freshStorage(mode);
  const queued = new Set<string>();
  const jobs = new Jobs({
    store,
    queue: { ...queue, add: async ({ id }) => void queued.add(id) },
  });
  const submit = async (...waitsFor) => (await jobs.submit({ kind: "fit", waitsFor })).id;
  return { jobs, submit, queued, fits: fitsIn(store), start: async (id) => (await jobs.start(id))! };
}

describe.each(modes)("jobs in the %s store", (mode) => {
  test.each(["cancel", "remove"])("no late write revives a job after %s", async (end) => {
    const { jobs, submit, start, fits } = await setUp(mode);
    const id = await submit();
    const run = await start(id);
    expect(await jobs.report(run, progress)).toBe(true);
    await jobs[end](id);

    expect(await jobs.report(run, progress)).toBe(false);
    expect(await jobs.succeed(run, results(1))).toBe(false);
    expect(await jobs.fail(run, { code: "late", message: "Late." })).toBe(false);
    await jobs.release(run);
    expect(await jobs.start(id)).toBeUndefined();
    expect((await fits.get(id))?.status).toBe(end === "cancel" ? "cancelled" : undefined);
    expect(await fits.getBlob(id, "summary")).toBeUndefined();
  });

  test("a job that runs twice stores one result", async () => {
    const { jobs, submit, start, fits } = await setUp(mode);
    const id = await submit();
    const [first, second] = [await start(id), await start(id)];
    expect(await Promise.all([jobs.succeed(first, results(1)), jobs.succeed(second, results(2))])).toEqual([
      false,
      true,
    ]);
    expect([...(await fits.getBlob(id, "summary"))!]).toEqual([2]);
    expect((await jobs.cancel(id))?.status).toBe("succeeded");
  });

  test("a job enters the queue only once all that it waits for have succeeded", async () => {
    const { jobs, submit, start, queued } = await setUp(mode);
    const [first, second] = [await submit(), await submit()];
    const waiter = await submit(first, second);
    await jobs.succeed(await start(second), {});
    expect(queued.has(waiter)).toBe(false);
    await jobs.succeed(await start(first), {});
    expect(queued.has(waiter)).toBe(true);
    expect(queued.has(await submit(first))).toBe(true);
  });

  test("no waiter is forgotten when it arrives just as the earlier job ends", async () => {
    const { jobs, submit, start, queued } = await setUp(mode);
    const run = await start(await submit());
    const waiters = Array.from({ length: 10 }, () => submit(run.id));
    await Promise.race(waiters);
    await jobs.succeed(run, {});
    expect(new Set([run.id, ...(await Promise.all(waiters))])).toEqual(queued);
  });

  test.each(["failed", "cancelled", "deleted"])("waiters fail in turn when the earlier job is %s", async (outcome) => {
    const { jobs, submit, start, fits, queued } = await setUp(mode);
    const first = await submit();
    const second = await submit(first);
    const third = await submit(second);
    if (outcome === "failed") await jobs.fail(await start(first), { code: "cause", message: "The root cause." });
    else await jobs[outcome === "deleted" ? "remove" : "cancel"](first);

    const error = { code: `earlier_fit_${outcome}`, message: expect.stringContaining(first) };
    expect(await fits.get(second)).toMatchObject({ status: "failed", error });
    expect(await fits.get(third)).toMatchObject({ status: "failed", error: { code: "earlier_fit_failed" } });
    expect([...queued]).toEqual([first]);
  });

  test("when one of a study's fits fails, the others are stopped", async () => {
    const { jobs, start, fits } = await setUp(mode);
    const partOf = newId("study");
    const parts: string[] = [];
    while (parts.length < 3) parts.push((await jobs.submit({ kind: "fit", waitsFor: [], partOf })).id);
    await jobs.submit({ kind: "study", waitsFor: parts, parts: { fits: parts, datasets: [] } }, { id: partOf });
    const running = await start(parts[0]);
    await jobs.fail(await start(parts[1]), { code: "cause", message: "The root cause." });
    const statuses = await Promise.all(parts.map(async (id) => (await fits.get(id))?.status));
    expect(statuses).toEqual(["cancelled", "failed", "cancelled"]);
    expect(await jobs.report(running, progress)).toBe(false);
  });

  test("a job that vanishes with its worker a hundred times fails, but clean shutdowns do not count", async () => {
    const { jobs, submit, start, fits } = await setUp(mode);
    const id = await submit();
    const waiter = await submit(id);
    for (let shutdowns = 0; shutdowns < 4; shutdowns++) await jobs.release(await start(id));
    for (let crashes = 0; crashes < MOST_VANISHINGS; crashes++) expect(await jobs.start(id)).toBeDefined();
    expect(await jobs.start(id)).toBeUndefined();
    expect(await fits.get(id)).toMatchObject({ status: "failed", error: { code: "worker_crashed" } });
    expect((await fits.get(waiter))?.status).toBe("failed");
  });
});
