// Reading, replacing and removing files so that a crash leaves each whole, on Windows too.
import { mkdir, open, readFile, rename, rm } from "node:fs/promises";
import { setTimeout as delay } from "node:timers/promises";
import { createSequencer } from "./sequence.ts";

/** Participants' data is for the service's own user. */
export const PRIVATE_FOLDER = { recursive: true, mode: 0o700 };

/** What Windows answers while a file is open, as graceful-fs lists them. That retries only if the target is absent. */
const BUSY = ["EPERM", "EACCES", "EBUSY"];
/** The waits grow by a step each time, as those of `fs.rm` do, and come to 10 s. */
const RETRIES = { maxRetries: 44, retryDelay: 10 };

const isWindows = (): boolean => process.platform === "win32";
const inSequence = createSequencer();

/**
 * Windows cannot rename over a file that is open. Our own readers take turns with the rename. A virus scanner or a
 * backup program is waited for.
 */
export async function whenFree<Value>(path: string, use: () => Promise<Value>): Promise<Value> {
  if (!isWindows()) return use();
  for (let retry = 1; ; retry++) {
    try {
      return await inSequence(path, use);
    } catch (error) {
      if (retry > RETRIES.maxRetries || !BUSY.includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
      await delay(retry * RETRIES.retryDelay);
    }
  }
}

export async function unlessMissing<Value>(attempt: Promise<Value>): Promise<Value | undefined> {
  try {
    return await attempt;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

export function readIfThere(path: string): Promise<Buffer | undefined> {
  return unlessMissing(whenFree(path, () => readFile(path)));
}

/** Gives false if it was there. It is not recursive, as Node would then report a read-only disk as ENOENT. */
export async function makeFolder(path: string): Promise<boolean> {
  try {
    await mkdir(path, PRIVATE_FOLDER.mode);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  }
}

/** A file or a folder, which need not exist. Node retries only a recursive removal. */
export function removePath(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, ...(isWindows() && RETRIES) });
}

export async function syncFolder(folder: string): Promise<void> {
  if (isWindows()) return; // Windows cannot flush a folder.
  const handle = await open(folder, "r");
  await handle.sync().finally(() => handle.close());
}

export async function writeAtomically(path: string, content: string | Uint8Array): Promise<void> {
  const draft = `${path}.tmp`;
  try {
    const handle = await open(draft, "w");
    try {
      await handle.writeFile(content);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await whenFree(path, () => rename(draft, path));
  } catch (error) {
    await removePath(draft);
    throw error;
  }
}
