import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { freePort, startRedis } from "../support/redis.ts";
import { fixturePath } from "../support/reference.ts";
import {
  clientFor,
  endlessMethod,
  forThisTest,
  isSampling,
  launch,
  startServiceProcess,
  startWorkerProcess,
} from "../support/service.ts";
import { temporaryFolder } from "../support/storage.ts";

const small = readFileSync(fixturePath("small.csv"));
const soon = { timeout: 60_000 };

test("after a kill, a local service takes up its running, queued and waiting fits", async () => {
  const settings = { BETARHO_DATA_DIR: temporaryFolder(), BETARHO_THREADS: "1" };
  const first = await forThisTest(startServiceProcess(settings));
  const dataset = await first.upload(small);
  const running = await first.submit({ dataset, model: "beta", method: endlessMethod });
  // Its warm-up puts it in the lane of the endless one.
  const fromFit = await first.submit({ dataset, model: "beta", where: { phase: 1 }, method: { warmup: 10_000 } });
  const waiting = await first.submit({ dataset, model: "rho", where: { phase: 2 }, fixed: { beta: { fromFit } } });
  const { startedAt } = await first.poll(running, isSampling);
  const intruder = launch("api", settings);
  expect(await intruder.exited).toBe(1);
  expect(intruder.stderr()).toMatch(/Another betarho service is using the data folder/);
  await first.stop("SIGKILL");

  const second = await forThisTest(startServiceProcess({ ...settings, BETARHO_BACKEND: "tfjs-wasm" }));
  expect((await second.poll(running, (fit) => fit.startedAt > startedAt)).status).toBe("running");
  expect((await second.send("DELETE", `/v1/fits/${running}`)).status).toBe(204);
  expect((await second.results(waiting)).summary.engine.backend).toBe("tfjs-wasm");
  expect(await second.logged(/^Running on tfjs-wasm/)).toMatchObject({ level: 40, reason: expect.any(String) });
  expect(await second.stop("SIGINT")).toBe(0);
});

test("on Redis, fits wait for a worker, outlast an outage, and go back to the queue at SIGTERM", async () => {
  const redis = await forThisTest(startRedis());
  const settings = { REDIS_URL: redis.url, BETARHO_WORKERS: "0", BETARHO_THREADS: "1" };
  const api = await forThisTest(startServiceProcess(settings));
  const dataset = await api.upload(small);
  const id = await api.submit({ dataset, model: "beta", method: endlessMethod });
  expect((await api.get(`/v1/fits/${id}`)).status).toBe("queued");
  const worker = await forThisTest(startWorkerProcess(settings));
  await api.poll(id, isSampling);

  const health = async () => (await api.send("GET", "/readyz")).status;
  await redis.halt();
  await expect.poll(health, soon).toBe(503);
  expect((await api.send("POST", "/v1/fits", { dataset, model: "beta" })).body).toMatchObject({
    status: 503,
    code: "redis_unreachable",
  });
  expect((await api.send("GET", "/healthz")).status).toBe(200);
  await redis.revive();
  await expect.poll(health, soon).toBe(200);
  await worker.logged(/^Redis is back/);

  expect(await worker.stop()).toBe(0);
  expect((await api.get(`/v1/fits/${id}`)).status).toBe("queued");
  const next = await forThisTest(startWorkerProcess(settings));
  expect((await api.poll(id, isSampling)).status).toBe("running");

  await redis.halt();
  await Promise.all([api, next].map((each) => each.logged(/^Lost the connection/)));
  expect(await Promise.all([api.stop(), next.stop()])).toEqual([0, 0]);
});

test("a process that cannot start says why in one line", async () => {
  const closed = `127.0.0.1:${await freePort()}`;
  const cases = [
    [launch("api", { PORT: "http" }), "`PORT` must be a number"],
    [launch("api", { HOST: "0.0.0.0" }), "Set BETARHO_API_KEYS"],
    [launch("api", { BETARHO_API_KEYS: "lab:secret" }), "give NAME:KEY pairs"],
    [launch("worker", {}), "Set REDIS_URL"],
    [launch("worker", { REDIS_URL: `redis://:secret@${closed}` }), `Cannot use Redis at ${closed}`],
  ] as const;
  for (const [child, cause] of cases) {
    expect(await child.exited).toBe(1);
    expect(child.stderr()).toMatch(/^betarho: .*\n$/);
    expect(child.stderr()).toContain(cause);
    expect(child.stderr()).not.toContain("secret");
  }
});

test("a worker warns of a Redis that can lose data, and a full Redis is refused and recovered from", async () => {
  const redis = await forThisTest(startRedis());
  await redis.configure("appendonly", "no", "maxmemory-policy", "allkeys-lru");
  const settings = { REDIS_URL: redis.url, BETARHO_WORKERS: "0", BETARHO_THREADS: "1", BETARHO_METRICS_PORT: "0" };
  const [api, worker] = await Promise.all([
    forThisTest(startServiceProcess(settings)),
    forThisTest(startWorkerProcess(settings)),
  ]);
  for (const warning of [/may evict/, /does not persist/]) expect((await worker.logged(warning)).level).toBe(40);
  const monitor = clientFor(`http://127.0.0.1:${(await worker.logged(/^Serving metrics/)).port}`);
  const [dataset, spare] = [await api.upload(small), await api.upload(small)];

  const unwanted = await api.submit({ dataset, model: "beta", method: endlessMethod });
  await api.poll(unwanted, isSampling);

  await redis.configure("maxmemory-policy", "noeviction", "maxmemory", "1");
  const full = { status: 507, code: "storage_full" };
  expect((await api.send("POST", "/v1/datasets", small, "text/csv")).body).toMatchObject(full);
  expect((await api.send("POST", "/v1/fits", { dataset, model: "beta" })).body).toMatchObject(full);
  expect((await api.send("GET", "/readyz")).body).toMatchObject({ status: 503, code: "storage_full" });
  expect((await monitor.send("GET", "/readyz")).status).toBe(503);
  expect((await api.send("POST", `/v1/fits/${unwanted}/cancel`)).body).toMatchObject({ status: "cancelled" });
  await worker.logged(/^Job stopped/);
  for (const path of [`fits/${unwanted}`, `datasets/${spare}`])
    expect((await api.send("DELETE", `/v1/${path}`)).status).toBe(204);

  await redis.configure("maxmemory", "0");
  await api.results(await api.submit({ dataset, model: "beta" }));
  for (const kind of ["datasets", "fits"]) expect((await api.get(`/v1/${kind}`)).items).toHaveLength(1);
  await expect
    .poll(() => monitor.get("/metrics"), soon)
    .toContain('betarho_job_seconds_count{kind="fit",outcome="succeeded"} 1');
});

test("a process whose start has failed exits, whatever a library has left open", async () => {
  const NODE_OPTIONS = "--import=data:text/javascript,setInterval(Date.now,1000)";
  const settings = { REDIS_URL: `redis://127.0.0.1:${await freePort()}`, NODE_OPTIONS };
  const worker = await forThisTest(Promise.resolve(launch("worker", settings)));
  expect(await worker.exited).toBe(1);
  expect(worker.stderr()).toMatch(/^betarho: Cannot use Redis/);
});
