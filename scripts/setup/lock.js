import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { cache, say } from "./programs.js";

function tryLock(lockFile) {
  try {
    writeFileSync(lockFile, String(process.pid), { flag: "wx" });
    return true;
  } catch (error) {
    if (error.code !== "EEXIST") throw error;
    return false;
  }
}

function removeIfAbandoned(lockFile) {
  try {
    process.kill(Number(readFileSync(lockFile, "utf8")), 0);
  } catch (error) {
    if (error.code === "ESRCH") rmSync(lockFile, { force: true });
  }
}

/** Keeps `npm start` and `npm run worker`, started together on a fresh clone, from installing over each other. */
export async function withSetupLock(work, folder = cache) {
  const lockFile = join(folder, "setup.pid");
  mkdirSync(folder, { recursive: true });
  for (let attempt = 0; !tryLock(lockFile); attempt++) {
    if (attempt === 1) say(`waiting for another set-up to finish (if there is none, delete ${lockFile})`);
    removeIfAbandoned(lockFile);
    await setTimeout(250);
  }
  const unlock = () => rmSync(lockFile, { force: true });
  process.once("exit", unlock);
  await work();
  process.off("exit", unlock);
  unlock();
}
