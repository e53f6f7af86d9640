import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { Redis } from "ioredis";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as { port: number };
  await once(server.close(), "close");
  return port;
}

async function launch(program, options) {
  const server = spawn(program, options, { stdio: ["ignore", "pipe", "inherit"] });
  let output = "";
  await new Promise((resolve, reject) => {
    server.on("error", (cause) => reject(new Error(`These tests need ${program} on PATH. Install it.`, { cause })));
    server.on("exit", () => reject(new Error(`${program} did not start:\n${output}`)));
    server.stdout.on(
      "data",
      (chunk) => /Ready to accept connections|\+monitor/.test((output += chunk)) && resolve(null),
    );
  });
  server.stdout.removeAllListeners("data");
  return server;
}

interface ServerOptions {
  program?: string;
  /** Lines of its configuration file. */
  settings?: string[];
  password?: string;
  isSentinel?: boolean;
  /** The files of its certificate, which is its own CA, and of its key. It then speaks only TLS. */
  tls?: { certificate: string; key: string };
}

function listening(port, tls) {
  if (!tls) return [`port ${port}`];
  const files = [`tls-cert-file ${tls.certificate}`, `tls-ca-cert-file ${tls.certificate}`, `tls-key-file ${tls.key}`];
  return ["port 0", `tls-port ${port}`, "tls-auth-clients no", "tls-replication yes", ...files];
}

/** A real Redis of the test's own, on a free loopback port. It is empty, or holds an append-only file. */
export async function startRedis(dump?, options: ServerOptions = {}) {
  const { program = "redis-server", settings = [], password, isSentinel, tls } = options;
  const folder = mkdtempSync(join(tmpdir(), "betarho-redis-"));
  if (dump) copyFileSync(dump, join(folder, "appendonly.aof"));
  const port = await freePort();
  function start(more: string[] = []) {
    const file = join(folder, "server.conf");
    // By default Redis puts a write off while a sync is under way, so a kill could lose one that it had answered.
    const storing = isSentinel ? [] : ['save ""', "appendonly yes", "appendfsync always", "repl-diskless-sync-delay 0"];
    const access = password ? [`requirepass ${JSON.stringify(password)}`] : [];
    const lines = ["bind 127.0.0.1", `dir "${folder}"`, ...listening(port, tls), ...storing, ...access, ...settings];
    writeFileSync(file, [...lines, ...more, ""].join("\n"));
    return launch(program, isSentinel ? [file, "--sentinel"] : [file]);
  }
  let server = await start();
  async function halt() {
    if (server.kill("SIGKILL")) await once(server, "exit");
  }
  async function call(command, ...values) {
    const client = new Redis(port, "127.0.0.1", { password, tls: tls && { ca: readFileSync(tls.certificate) } });
    return client.call(command, ...values).finally(() => client.disconnect());
  }
  return {
    folder,
    port,
    call,
    async configure(...pairs) {
      while (pairs.length > 0) await call("config", "set", ...pairs.splice(0, 2));
    },
    url: `redis://127.0.0.1:${port}`,
    /** Kills it, leaving its files for `revive`. */
    halt,
    /** SIGSTOP makes it hang with its connections open. */
    signal: (signal: NodeJS.Signals) => server.kill(signal),
    /** Takes further lines of configuration. */
    async revive(more?: string[]) {
      server = await start(more);
    },
    async stop() {
      await halt();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Waits for a condition, and throws after a minute. */
export async function until(isSo: () => unknown) {
  for (const end = Date.now() + 60_000; !(await isSo()); await delay(25)) {
    if (Date.now() > end) throw new Error(`This never came true: ${String(isSo)}`);
  }
}

/** Waits until a replica has all that its primary has now. */
export async function awaitSync(primary, replica) {
  const offsetOf = (info) => Number(/^master_repl_offset:(\d+)/m.exec(info)![1]);
  const offset = offsetOf(await primary.call("info", "replication"));
  await until(async () => {
    const [ofPrimary, ofReplica] = await Promise.all(
      [primary, replica].map((each) => each.call("info", "replication")),
    );
    const isLinked = ofPrimary.includes(`port=${replica.port},state=online`) && ofReplica.includes("link_status:up");
    return isLinked && offsetOf(ofReplica) >= offset;
  });
}
