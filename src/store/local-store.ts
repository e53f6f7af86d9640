// A store in a folder: PREFIX/ID/record.json, with the blobs beside it. An item exists once its record does,
// so the record is written last and removed first. One process at a time may use it: see folder-lock.ts.
import { access, mkdir, open, readdir, readFile, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isId, prefixOf } from "./ids.ts";
import type { Store } from "./store.ts";

const RECORD = "record.json";
/** Participants' data is for the service's own user. */
export const PRIVATE_FOLDER = { recursive: true, mode: 0o700 };

async function unlessMissing<Value>(attempt: Promise<Value>): Promise<Value | undefined> {
  try {
    return await attempt;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

async function syncFolder(folder: string): Promise<void> {
  if (process.platform === "win32") return; // Windows cannot flush a folder.
  const handle = await open(folder, "r");
  await handle.sync().finally(() => handle.close());
}

async function writeAtomically(path: string, content: string | Uint8Array): Promise<void> {
  const draft = `${path}.tmp`;
  try {
    const handle = await open(draft, "w");
    try {
      await handle.writeFile(content);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}

export async function openLocalStore(root: string): Promise<Store> {
  const folderOf = (id: string): string => join(root, prefixOf(id), id);
  const read = (id: string): Promise<string | undefined> => unlessMissing(readFile(join(folderOf(id), RECORD), "utf8"));

  // Held in memory so that a half-made item is never listed, and paging reads no folder.
  const ids = new Set<string>();
  await mkdir(root, PRIVATE_FOLDER);
  for (const entry of await readdir(root, { withFileTypes: true })) {
    if (!entry.isDirectory() || !/^[a-z]+$/.test(entry.name)) continue;
    for (const id of await readdir(join(root, entry.name))) {
      if (!isId(id) || prefixOf(id) !== entry.name) continue;
      if (await unlessMissing(access(join(folderOf(id), RECORD)).then(() => true))) ids.add(id);
      else await rm(folderOf(id), { recursive: true }); // A crash cut its making or removal short.
    }
  }

  const lastWrite = new Map<string, Promise<unknown>>();
  function inTurn<Value>(id: string, write: () => Promise<Value>): Promise<Value> {
    const result = (lastWrite.get(id) ?? Promise.resolve()).then(write, write).finally(() => {
      if (lastWrite.get(id) === result) lastWrite.delete(id);
    });
    lastWrite.set(id, result);
    return result;
  }

  return {
    read,
    readBlob: (id, name) => unlessMissing(readFile(join(folderOf(id), `${name}.blob`))),

    swap: (id, { expected, record, blobs = {} }) =>
      inTurn(id, async () => {
        if ((await read(id)) !== expected) return false;
        const folder = folderOf(id);
        const files = Object.entries(blobs).map(([name, blob]) => ({ path: join(folder, `${name}.blob`), blob }));
        try {
          if (expected === undefined) {
            const firstMade = await mkdir(folder, PRIVATE_FOLDER);
            await Promise.all([syncFolder(dirname(folder)), firstMade !== folder && syncFolder(root)]);
          }
          const writes = files.map(({ path, blob }) => writeAtomically(path, blob));
          await Promise.allSettled(writes); // The turn must outlast every write, even if one fails.
          await Promise.all(writes);
          if (writes.length > 0) await syncFolder(folder);
          await writeAtomically(join(folder, RECORD), record);
        } catch (error) {
          const written = expected === undefined ? [folder] : files.map(({ path }) => path);
          await Promise.allSettled(written.map((path) => rm(path, { recursive: true, force: true })));
          throw error;
        }
        ids.add(id);
        await syncFolder(folder);
        return true;
      }),

    remove: (id) =>
      inTurn(id, async () => {
        const record = await read(id);
        if (record === undefined) return undefined;
        await rm(join(folderOf(id), RECORD));
        ids.delete(id);
        await syncFolder(folderOf(id));
        await rm(folderOf(id), { recursive: true });
        return record;
      }),

    async list(prefix, limit, cursor) {
      const older = [...ids].filter((id) => prefixOf(id) === prefix && (cursor === undefined || id < cursor));
      return older.sort().reverse().slice(0, limit);
    },
  };
}
