// A store in a folder: PREFIX/ID/record.json, with the blobs beside it. An item exists once its record does,
// so the record is written last and removed first. One process at a time may use it: see folder-lock.ts.
import { access, constants, mkdir, readdir, unlink } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { LRUCache } from "lru-cache";
import { allFinished } from "./all-finished.ts";
import {
  makeFolder,
  PRIVATE_FOLDER,
  readIfThere,
  removePath,
  syncFolder,
  unlessMissing,
  whenFree,
  writeAtomically,
} from "./files.ts";
import { isId, prefixOf } from "./ids.ts";
import { reserveAt } from "./reserve.ts";
import { OutageError, type Inventory, type Store, type Swap } from "./store.ts";
import { createSequencer } from "./sequence.ts";

const RECORD = "record.json";
const BLOB = ".blob";
/** In characters, of all records together. */
const MOST_REMEMBERED = 4_000_000;

function explainUnwritable(error: NodeJS.ErrnoException): never {
  if (!["EROFS", "EACCES", "EPERM"].includes(error.code ?? "")) throw error;
  const message =
    `The service cannot write to its data folder (${error.code}). ` +
    "Give its user write access to all of that folder, on a disk that is not read-only.";
  throw new OutageError({ code: "data_folder_unwritable", message }, error);
}

export function folderInventory(root: string): Inventory {
  return {
    async prefixes() {
      const entries = await readdir(root, { withFileTypes: true });
      return entries.filter((entry) => entry.isDirectory() && /^[a-z]+$/.test(entry.name)).map(({ name }) => name);
    },
    async blobNames(id) {
      const files = (await unlessMissing(readdir(join(root, prefixOf(id), id)))) ?? [];
      return files.filter((file) => file.endsWith(BLOB)).map((file) => basename(file, BLOB));
    },
  };
}

/** Gives the IDs of the whole items, removes the others, and fails if any could not be changed later. */
async function survey(root: string): Promise<Set<string>> {
  const ids = new Set<string>();
  await mkdir(root, PRIVATE_FOLDER);
  await access(root, constants.W_OK);
  for (const prefix of await folderInventory(root).prefixes()) {
    await access(join(root, prefix), constants.W_OK);
    for (const id of await readdir(join(root, prefix))) {
      if (!isId(id) || prefixOf(id) !== prefix) continue;
      const folder = join(root, prefix, id);
      await access(folder, constants.W_OK);
      if (await unlessMissing(access(join(folder, RECORD)).then(() => true))) ids.add(id);
      else await removePath(folder); // A crash cut its making or removal short.
    }
  }
  return ids;
}

export async function openLocalStore(root: string): Promise<Store> {
  const folderOf = (id: string): string => join(root, prefixOf(id), id);
  const blobPath = (id: string, name: string): string => join(folderOf(id), name + BLOB);
  // What is polled was written lately, and reading a file takes four turns of a busy thread pool. Only a write, in
  // sequence, puts a record here, so none can be out of date.
  const written = new LRUCache<string, string>({
    maxSize: MOST_REMEMBERED,
    sizeCalculation: (text) => text.length + 1,
  });
  const read = async (id: string): Promise<string | undefined> =>
    written.get(id) ?? (await readIfThere(join(folderOf(id), RECORD)))?.toString();

  // Held in memory so that a half-made item is never listed, and paging reads no folder.
  const ids = await survey(root);
  const reserve = reserveAt(join(root, "reserve.bin"));
  await reserve.refill();
  const inSequence = createSequencer();

  async function write(id: string, { expected, record, blobs = {} }: Swap): Promise<void> {
    const folder = folderOf(id);
    const files = Object.entries(blobs).map(([name, blob]) => ({ path: blobPath(id, name), blob }));
    try {
      if (expected === undefined) {
        const isFirstOfKind = await makeFolder(dirname(folder));
        await makeFolder(folder);
        await Promise.all([syncFolder(dirname(folder)), isFirstOfKind && syncFolder(root)]);
      }
      await allFinished(files.map(({ path, blob }) => writeAtomically(path, blob)));
      if (files.length > 0) await syncFolder(folder);
      await writeAtomically(join(folder, RECORD), record);
      written.set(id, record);
    } catch (error) {
      await Promise.allSettled((expected === undefined ? [folder] : files.map(({ path }) => path)).map(removePath));
      throw error;
    }
  }

  async function swap(id: string, change: Swap): Promise<boolean> {
    const { expected, requires, drops = [], mayUseReserve } = change;
    if ((await read(id)) !== expected || (requires && (await read(requires.id)) !== requires.record)) return false;
    await (mayUseReserve ? reserve.spendOn(() => write(id, change)) : write(id, change));
    ids.add(id);
    await syncFolder(folderOf(id));
    await allFinished(drops.map((name) => removePath(blobPath(id, name))));
    return true;
  }

  async function remove(id: string, expected?: string): Promise<string | undefined> {
    const record = await read(id);
    if (record === undefined || (expected !== undefined && record !== expected)) return undefined;
    const path = join(folderOf(id), RECORD);
    written.delete(id);
    await whenFree(path, () => unlink(path));
    ids.delete(id);
    await syncFolder(folderOf(id));
    await removePath(folderOf(id));
    await reserve.refill();
    return record;
  }

  return {
    read,
    readBlob: (id, name) => readIfThere(blobPath(id, name)),
    swap(id, change) {
      const run = (): Promise<boolean> => inSequence(id, () => swap(id, change));
      return (change.requires ? inSequence(change.requires.id, run) : run()).catch(explainUnwritable);
    },
    remove: (id, expected) => inSequence(id, () => remove(id, expected)).catch(explainUnwritable),
    async list(prefix, limit, cursor) {
      const older = [...ids].filter((id) => prefixOf(id) === prefix && (cursor === undefined || id < cursor));
      return older.sort().reverse().slice(0, limit);
    },
  };
}
