import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { InputError } from "../../src/notices.ts";
import { Jobs } from "../../src/queue/jobs.ts";
import { fitsIn } from "../../src/store/fits.ts";
import { OutageError } from "../../src/store/store.ts";
import { runJob } from "../../workers/run-job.ts";
import { SandboxEnded } from "../../workers/sandbox.ts";
import { freshStorage, silent } from "../support/storage.ts";

const soon = { timeout: 20_000, interval: 10 };
const halfway = { stage: "sampling", fraction: 0.5 };

async function begin(compute, mode = "local", mostSeconds = 600) {
  const storage = await freshStorage(mode);
  const jobs = new Jobs(storage);
  const { id } = await jobs.submit({ kind: "fit", waitsFor: [] });
  const stopping = new AbortController();
  const context = { storage, compute, isOnlyJob: () => true, log: silent, shutdown: stopping.signal, mostSeconds };
  const ended = runJob(id, context);
  return { id, jobs, stopping, ended, storage, context, read: () => fitsIn(storage.store).get(id) };
}

async function endless(_job, { signal, onBegin, onProgress }) {
  onBegin();
  onProgress(halfway);
  await once(signal, "abort");
  throw signal.reason;
}

test("progress reaches the store, and cancelling reaches the processor", async () => {
  const { id, jobs, ended, read } = await begin(endless);
  await expect.poll(read, soon).toMatchObject({ status: "running", progress: halfway });
  await jobs.cancel(id);
  await ended;
  expect((await read())?.status).toBe("cancelled");
});

test("a shutdown gives the job back", async () => {
  const { stopping, ended, read } = await begin(endless);
  await expect.poll(read, soon).toMatchObject({ progress: halfway });
  stopping.abort(new Error("Shutting down."));
  await expect(ended).rejects.toThrow("Shutting down.");
  expect(await read()).toMatchObject({ status: "queued", progress: { fraction: 0 }, crashes: 0 });
});

test.each([
  [new InputError("mendable", "Mend it."), "mendable"],
  [new RangeError("Out of memory."), "internal_error"],
])("%s fails the job with its reason", async (error, code) => {
  const { ended, read } = await begin(() => Promise.reject(error));
  await ended;
  expect(await read()).toMatchObject({
    status: "failed",
    error: { code, message: expect.stringContaining(error.message) },
  });
});

test("a result that is ready during an outage of Redis is stored when it ends", async () => {
  let finish;
  const { ended, read, storage } = await begin(() => new Promise((resolve) => (finish = resolve)), "redis");
  await expect.poll(() => finish, soon).toBeDefined();
  await storage.redis!.halt();
  await expect.poll(storage.isAvailable, soon).toBe(false);
  finish({});
  await storage.redis!.revive();
  await ended;
  expect(await read()).toMatchObject({ status: "succeeded", attempt: 1 });
});

test("a result that finds no room is held until there is some", async () => {
  let finish;
  const { ended, read, storage } = await begin(() => new Promise((resolve) => (finish = resolve)), "redis");
  await expect.poll(() => finish, soon).toBeDefined();
  await storage.redis!.configure("maxmemory", "1");
  finish({ summary: Uint8Array.of(1) });
  await expect.poll(() => storage.redis!.call("info", "errorstats"), soon).toContain("errorstat_OOM");
  expect((await read())?.status).toBe("running");
  await storage.redis!.configure("maxmemory", "0");
  await ended;
  expect(await read()).toMatchObject({ status: "succeeded", attempt: 1 });
});

test("a job that passes its time is stopped, and fails with the limit", async () => {
  const { ended, read } = await begin(endless, "local", 0.05);
  await ended;
  expect(await read()).toMatchObject({ status: "failed", error: { code: "time_limit" } });
});

test("the wait for a sandbox is not the job's time", async () => {
  async function compute(_job, { signal }) {
    await delay(200, undefined, { signal });
    return {};
  }
  const { ended } = await begin(compute, "local", 0.05);
  expect((await ended)?.outcome).toBe("succeeded");
});

test("a job that runs out of memory fails only once it has done so with nothing beside it", async () => {
  const { id, ended, read, context } = await begin(() => Promise.reject(new SandboxEnded("memory", "SIGKILL")));
  await expect(ended).rejects.toThrow("memory");
  await expect(runJob(id, { ...context, isOnlyJob: () => false })).rejects.toThrow("memory");
  expect(await read()).toMatchObject({ status: "queued", isSuspect: true });
  await runJob(id, context);
  expect((await read())?.error).toMatchObject({ code: "worker_crashed", message: expect.stringMatching(/memory/) });
});

test("on a worker that is never free, a job may run out of memory five times in a process of its own", async () => {
  const { id, ended, read, context } = await begin(() => Promise.reject(new SandboxEnded("memory", "SIGKILL")));
  await expect(ended).rejects.toThrow("memory");
  const busy = { ...context, isOnlyJob: () => false };
  for (let run = 1; run < 5; run++) await expect(runJob(id, busy)).rejects.toThrow("memory");
  await runJob(id, busy);
  expect((await read())?.error?.code).toBe("worker_crashed");
});

test("a job whose blobs are out of reach is given back, and does not fail", async () => {
  const outage = new OutageError({ code: "blob_store_unreachable", message: "It is away." });
  const { ended, read } = await begin(() => Promise.reject(outage));
  await expect(ended).rejects.toBe(outage);
  expect(await read()).toMatchObject({ status: "queued", crashes: 0 });
});
