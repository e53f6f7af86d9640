// Redis, an API and workers, by default of one thread each, as separate processes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { environment, withService } from "../examples/service.js";
import { requireRedis } from "../scripts/setup/test-programs.js";

const workerMain = join(import.meta.dirname, "../dist/workers/main.js");

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

/** Calls `use({client, addWorker, redisUrl})`, and then stops them all. */
export async function withCluster(use, apiSettings) {
  requireRedis();
  const children = [];
  function start(program, args, env, ready) {
    const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "inherit"] });
    children.push({ child, closed: once(child, "close") });
    return new Promise((resolve, reject) => {
      child.stdout.on("data", (text) => text.includes(ready) && resolve(child.pid));
      child.on("close", () => reject(new Error(`${program} ended before it was ready.`)));
    });
  }
  const [folder, port] = [mkdtempSync(join(tmpdir(), "betarho-redis-")), await freePort()];
  const REDIS_URL = `redis://127.0.0.1:${port}`;
  async function addWorker(settings = { BETARHO_THREADS: "1" }) {
    const BETARHO_METRICS_PORT = await freePort();
    const env = environment({ REDIS_URL, BETARHO_METRICS_PORT, ...settings });
    const pid = await start(process.execPath, [workerMain], env, "Worker ready");
    async function metric(name) {
      const text = await (await fetch(`http://127.0.0.1:${BETARHO_METRICS_PORT}/metrics`)).text();
      return Number(new RegExp(`^${name} (\\S+)`, "m").exec(text)[1]);
    }
    return { pid, metric };
  }
  try {
    const durable = ["--save", "", "--appendonly", "yes", "--appendfsync", "always", "--rdbcompression", "no"];
    await start(
      "redis-server",
      ["--bind", "127.0.0.1", "--port", port, "--dir", folder, ...durable],
      process.env,
      "Ready to accept",
    );
    return await withService(({ client }) => use({ client, addWorker, redisUrl: REDIS_URL }), {
      REDIS_URL,
      BETARHO_WORKERS: "0",
      ...apiSettings,
    });
  } finally {
    for (const { child, closed } of children.reverse()) {
      child.kill();
      await closed;
    }
    rmSync(folder, { recursive: true });
  }
}
