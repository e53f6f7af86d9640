// Keeps a second service out of a data folder. The holder touches the lock every second, so a killed one's goes stale.
import { access, constants, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import { InputError } from "../notices.ts";
import { PRIVATE_FOLDER } from "./files.ts";

const STALE_MS = 3000;
/** Outlasts a dead holder's lock, which proper-lockfile may have dated a second ahead. */
const retries = { retries: 20, factor: 1, minTimeout: 250 };

export function unusableFolder(error: Error): never {
  const remedy = "Set BETARHO_DATA_DIR to a folder that this user can write to.";
  throw new InputError("data_folder_unusable", `Cannot use the data folder: ${error.message}. ${remedy}`);
}

/** At once, since another service may be writing there by now. A kill at any moment loses nothing. */
function exitForLostLock(folder: string, { message }: Error): never {
  console.error(
    `betarho: Lost the lock on the data folder ${folder} (${message}). The folder has turned read-only, was removed, ` +
      "or was taken by another service. Mend that, and start again: unfinished jobs will then run.",
  );
  process.exit(1);
}

/** Gives the function that unlocks. If the lock is ever lost, the process says so and ends. */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  await mkdir(folder, PRIVATE_FOLDER).catch(unusableFolder);
  await access(folder, constants.W_OK).catch(unusableFolder);
  const unlock = await lock(folder, {
    lockfilePath: join(folder, "service.lock"),
    stale: STALE_MS,
    update: 1000,
    retries,
    onCompromised: (error) => exitForLostLock(folder, error),
  }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ELOCKED") unusableFolder(error);
    const remedy = "Stop it, or set another BETARHO_DATA_DIR. To share data between processes, use Redis.";
    throw new InputError("data_folder_in_use", `Another betarho service is using the data folder ${folder}. ${remedy}`);
  });
  // A lock that cannot be removed goes stale.
  return () => unlock().catch(() => undefined);
}
