import { delimiter, join } from "node:path";
import { condaPrefix, fail, isOnPath, run, say } from "./programs.js";

function installFromDebian() {
  if (process.getuid?.() !== 0 || !isOnPath("apt-get")) return;
  say("installing redis-server with apt-get");
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  if (run("apt-get", ["update"])) run("apt-get", ["install", "--yes", "redis-server"], { env });
}

/** Leaves `redis-server` on this process's PATH, or exits. */
export function requireRedis() {
  if (isOnPath("redis-server")) return;
  const prefix = condaPrefix("redis", ["redis-server"]);
  if (prefix) process.env.PATH += delimiter + join(prefix, "bin");
  else installFromDebian();
  if (isOnPath("redis-server")) return;
  fail(
    "the tests need redis-server on PATH. Install it with `sudo apt-get install redis-server` (Debian, Ubuntu, WSL) " +
      "or `brew install redis` (macOS), or install micromamba, and run `npm test` again.",
  );
}
