// Signals stand in for faults: SIGSEGV is what a fault in native code raises, and SIGKILL what an operator sends.
import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { childrenOf } from "../../bench/usage.js";
import { fixturePath } from "../support/reference.ts";
import { endlessMethod, forThisTest, isRunning, isSampling, launch, startServiceProcess } from "../support/service.ts";
import { temporaryFolder } from "../support/storage.ts";

const small = readFileSync(fixturePath("small.csv"));
const soon = { timeout: 60_000, interval: 10 };

async function start(settings = {}) {
  const service = await forThisTest(
    startServiceProcess({ BETARHO_DATA_DIR: temporaryFolder(), BETARHO_THREADS: "2", ...settings }),
  );
  /** The process ID of the sandbox of a job's so-manyth run. */
  async function sandboxOf(id, attempt) {
    const find = () => service.logs.find((line) => line.job === id && Number(line.attempt) === attempt)?.sandbox;
    await expect.poll(find, soon).toBeDefined();
    return Number(find());
  }
  return { ...service, sandboxOf };
}

test("after a crash each job runs alone, only one that crashes again fails, and the API stays up", async () => {
  const service = await start({ BETARHO_WORKERS: "2" });
  const request = { dataset: await service.upload(small), model: "beta", method: endlessMethod };
  const [guilty, innocent] = [await service.submit(request), await service.submit(request)];
  const shared = await service.sandboxOf(guilty, 1);
  expect(await service.sandboxOf(innocent, 1)).toBe(shared);
  process.kill(shared, "SIGSEGV");

  const [own, other] = [await service.sandboxOf(guilty, 2), await service.sandboxOf(innocent, 2)];
  expect(own).not.toBe(other);
  process.kill(own, "SIGSEGV");
  const error = { code: "worker_crashed", message: expect.stringContaining("SIGSEGV") };
  expect(await service.poll(guilty)).toMatchObject({ status: "failed", error });
  expect((await service.poll(innocent, isSampling)).status).toBe("running");
  expect(isRunning(other)).toBe(true);

  await service.stop("SIGKILL");
  await expect.poll(() => isRunning(other), soon).toBe(false);
});

test("kills from outside, of the service or of its sandbox, fail no job", { tags: ["slow"] }, async () => {
  const settings = { BETARHO_DATA_DIR: temporaryFolder() };
  let service = await start(settings);
  const id = await service.submit({ dataset: await service.upload(small), model: "beta", method: endlessMethod });
  for (let attempt = 1; attempt <= 6; attempt++) process.kill(await service.sandboxOf(id, attempt), "SIGKILL");
  await service.sandboxOf(id, 7);
  await service.stop("SIGKILL");
  service = await start(settings);
  await service.sandboxOf(id, 8);
  expect((await service.poll(id, isSampling)).status).toBe("running");
});

test("a sandbox that is killed during the start is replaced, and one that crashes then is explained", async () => {
  async function startWith(signal) {
    const service = await forThisTest(Promise.resolve(launch("api", { BETARHO_DATA_DIR: temporaryFolder() })));
    await expect.poll(() => childrenOf(service.pid), soon).toHaveLength(1);
    process.kill(childrenOf(service.pid)[0], signal);
    return service;
  }
  expect(await (await startWith("SIGKILL")).logged(/^Worker ready/)).toMatchObject({ level: 30 });
  const crashed = await startWith("SIGILL");
  expect(await crashed.exited).toBe(1);
  expect(crashed.stderr()).toMatch(/^betarho: The sandbox for jobs could not start.*SIGILL.*tfjs-wasm/);
});

test("the API's process loads none of the engines' native code, and a request outlives a crash", async () => {
  const service = await start();
  const dataset = await service.upload(small);
  const source = `data choice in 1:10
    data reward
    parameter beta in (0, inf)
    state value[10] = 1
    choice ~ categorical_logit(beta * value)
    value[choice] += 0.3 * (reward / 50 - value[choice])`;
  const requests = [
    { model: "beta" },
    { model: { source } },
    { model: { formula: "reward ~ trial + (1 | participant)", family: "gaussian" } },
  ];
  const method = { chains: 1, warmup: 50, draws: 50 };
  for (const request of requests) {
    const id = await service.submit({ dataset, method, ...request });
    await service.results(id);
    for (const name of ["report", "archive.zip", "trials.csv", "log-likelihood.csv"])
      await service.send("GET", `/v1/fits/${id}/${name}`);
  }
  const check = await service.send("POST", "/v1/models/check", { source, dataset });
  expect(check.status).toBe(200);
  const native = /koffi|tensorflow|tfjs/;
  expect(readFileSync(`/proc/${service.pid}/maps`, "utf8").match(native)).toBeNull();
  expect(childrenOf(service.pid).some((pid) => native.test(readFileSync(`/proc/${pid}/maps`, "utf8")))).toBe(true);

  // Stopped, the sandboxes cannot answer before they crash.
  const sandboxes = childrenOf(service.pid);
  for (const pid of sandboxes) process.kill(pid, "SIGSTOP");
  const simulating = service.send("POST", "/v1/simulations", {
    participants: 2,
    blocks: 1,
    trials: 10,
    agent: "thompson",
  });
  await delay(500);
  for (const signal of ["SIGSEGV", "SIGCONT"]) for (const pid of sandboxes) process.kill(pid, signal);
  expect((await simulating).status).toBe(201);
});
