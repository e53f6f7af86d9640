import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Redis } from "ioredis";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as { port: number };
  await once(server.close(), "close");
  return port;
}

async function launch(program, port, folder) {
  const options = ["--bind", "127.0.0.1", "--port", String(port), "--dir", folder, "--save", "", "--appendonly", "yes"];
  const server = spawn(program, options, { stdio: ["ignore", "pipe", "inherit"] });
  let output = "";
  await new Promise((resolve, reject) => {
    server.on("error", (cause) => reject(new Error(`These tests need ${program} on PATH. Install it.`, { cause })));
    server.on("exit", () => reject(new Error(`${program} did not start:\n${output}`)));
    server.stdout.on("data", (chunk) => (output += chunk).includes("Ready to accept connections") && resolve(null));
  });
  return server;
}

/** A real Redis of the test's own, on a free loopback port. It is empty, or holds an append-only file. */
export async function startRedis(dump?, { program = "redis-server" } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "betarho-redis-"));
  if (dump) copyFileSync(dump, join(folder, "appendonly.aof"));
  const port = await freePort();
  let server = await launch(program, port, folder);
  async function halt() {
    if (server.kill("SIGKILL")) await once(server, "exit");
  }
  async function call(command, ...values) {
    const client = new Redis(port, "127.0.0.1");
    return client.call(command, ...values).finally(() => client.disconnect());
  }
  return {
    folder,
    call,
    async configure(...pairs) {
      while (pairs.length > 0) await call("config", "set", ...pairs.splice(0, 2));
    },
    url: `redis://127.0.0.1:${port}`,
    /** Kills it, leaving its files for `revive`. */
    halt,
    async revive() {
      server = await launch(program, port, folder);
    },
    async stop() {
      await halt();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
