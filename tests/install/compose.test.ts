// Reads docker-compose.yml with Compose itself, and runs its server as a plain process. No container is started.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { Redis } from "ioredis";
import { describe, expect, onTestFinished, test } from "vitest";
import { requireValkey } from "../../scripts/setup/test-programs.js";
import { readSettings } from "../../src/settings.ts";
import { freePort, startRedis } from "../support/redis.ts";
import { forThisTest } from "../support/service.ts";
import { temporaryFolder } from "../support/storage.ts";
import { attempt, condaProgram, hasConda, root, succeed } from "./support.ts";

const required = { REDIS_PASSWORD: "secret", BETARHO_API_KEYS: "lab:0123456789abcdef" };

async function servicesWith(settings) {
  const file = join(temporaryFolder(), ".env");
  const lines = Object.entries<string>({ ...required, ...settings }).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(file, lines.join(""));
  const words = ["--env-file", file, "config", "--format", "json"];
  return JSON.parse(await succeed(condaProgram("docker-compose", "5.5.1"), words, { cwd: root, env: {} })).services;
}

const READS = {
  string: ["get"],
  hash: ["hgetall"],
  list: ["lrange", 0, -1],
  set: ["smembers"],
  zset: ["zrange", 0, -1, "withscores"],
  stream: ["xrange", "-", "+"],
};

async function contentsAt(url) {
  const client = new Redis(url, { protocol: 2 });
  const contents = {};
  for (const key of await client.keys("*")) {
    const type = await client.type(key);
    const [command, ...rest] = READS[type];
    const reply: unknown = await client.callBuffer(command.toUpperCase(), key, ...rest);
    const parts = [reply].flat(3).map((part) => (part as Buffer).toString("base64"));
    contents[key] = ["hash", "set"].includes(type) ? parts.sort() : parts;
  }
  client.disconnect();
  return contents;
}

/** The last release's data, as redis:7-alpine keeps it: a snapshot, and a log of later writes. */
async function oldVolume() {
  const dump = join(temporaryFolder(), "dump");
  writeFileSync(dump, unzipSync(readFileSync(join(root, "tests/compatibility/dccf431/redis.zip")))["appendonly.aof"]);
  const redis = await forThisTest(startRedis(dump, { program: condaProgram("redis-server", "7.4.7") }));
  await redis.configure("appendfsync", "always");
  await redis.call("bgrewriteaof");
  await expect
    .poll(() => redis.call("info", "persistence"), { timeout: 60_000 })
    .toMatch(/aof_rewrite_in_progress:0\s+aof_rewrite_scheduled:0/);
  await redis.call("set", "later", "than the snapshot");
  return redis;
}

describe.runIf(hasConda)("docker-compose.yml", { tags: ["slow"] }, () => {
  test("passes on the settings in .env", async () => {
    const shared = {
      BETARHO_BLOB_URL: "s3://bucket/prefix",
      AWS_ACCESS_KEY_ID: "id",
      AWS_SECRET_ACCESS_KEY: "secret",
      AWS_REGION: "eu-west-1",
      AWS_ENDPOINT_URL: "http://127.0.0.1:8333",
    };
    const own = {
      BETARHO_CORS_ORIGINS: "https://lab.example",
      BETARHO_EXPERIMENT_KEYS: "lab:fedcba9876543210",
      BETARHO_REQUEST_SECONDS: "60",
    };
    const { api, worker } = await servicesWith({ ...shared, ...own });
    expect(api).toMatchObject({ init: true, environment: { ...shared, ...own } });
    expect(worker).toMatchObject({ init: true, environment: shared });
  });

  test("leaves unset what .env does not set", async () => {
    const { api, worker } = await servicesWith({});
    for (const { environment } of [api, worker]) {
      expect(Object.entries(environment).filter(([name, value]) => name.startsWith("AWS_") && value !== null)).toEqual(
        [],
      );
      expect(readSettings(environment)).toMatchObject({ blobUrl: undefined, corsOrigins: [], experimentKeys: [] });
    }
  });

  test("its Valkey opens a volume that Redis 7.4 wrote, and passes its health check", async () => {
    const old = await oldVolume();
    const before = await contentsAt(old.url);
    expect(Object.keys(before).length).toBeGreaterThan(10);
    await old.halt();

    const { command, healthcheck, environment } = (await servicesWith({})).redis;
    const port = String(await freePort());
    const env = { ...environment, PATH: dirname(requireValkey()) + delimiter + process.env.PATH };
    const words = [...command.slice(1), "--bind", "127.0.0.1", "--port", port];
    const server = spawn(command[0], words, { cwd: old.folder, env, stdio: "ignore" });
    onTestFinished(async () => {
      if (server.kill("SIGKILL")) await once(server, "exit");
    });
    const check = healthcheck.test[1].replace("valkey-cli", `valkey-cli -p ${port}`);
    const health = async () => (await attempt("sh", ["-c", check], { env })).status;
    await expect.poll(health, { timeout: 30_000 }).toBe(0);
    expect(await contentsAt(`redis://:${required.REDIS_PASSWORD}@127.0.0.1:${port}`)).toEqual(before);
  });
});
