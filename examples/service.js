// A throwaway service, for the demo and the benchmarks.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client } from "./client.js";

const entryPoint = join(import.meta.dirname, "../dist/src/api/main.js");

/** Default settings, so that the caller's own REDIS_URL or data folder is never touched. */
export function environment(settings) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(BETARHO_|REDIS_URL$|LOG_LEVEL$)/.test(name));
  return { ...Object.fromEntries(inherited), HOST: "127.0.0.1", PORT: "0", ...settings };
}

/** Reads the address from the service's log, and goes on to show the errors logged after it. */
function addressOf(child) {
  return new Promise((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      const address = /http:\/\/127\.0\.0\.1:\d+/.exec(line);
      if (address) resolve(address[0]);
      if (/^\{"level":[56]0\b/.test(line)) console.error(line);
    });
    child.on("close", (code, signal) => reject(new Error(`The service ended (${signal ?? code}) before it listened.`)));
  });
}

/** Calls `use({client, pid})` with a service on a free port, then stops it and removes its data. */
export async function withService(use, settings = {}) {
  const dataFolder = await mkdtemp(join(tmpdir(), "betarho-"));
  const child = spawn(process.execPath, [entryPoint], {
    env: environment({ BETARHO_DATA_DIR: dataFolder, ...settings }),
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(child, "close");

  let interruption;
  const interrupt = (signal) => {
    interruption = signal;
    child.kill();
  };
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);

  try {
    return await use({ client: new Client(await addressOf(child)), pid: child.pid });
  } finally {
    child.kill();
    await closed;
    await rm(dataFolder, { recursive: true, force: true });
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    if (interruption) process.kill(process.pid, interruption);
  }
}
