// A real disk that fills up or turns read-only: a tmpfs in a mount namespace that only one test's processes see.
// Linux alone has these, and not in every container.
import { execFile, spawnSync } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { temporaryFolder } from "../support/storage.ts";

const IN_NAMESPACE = ["--map-root-user", "--mount"];
const canMount =
  spawnSync("unshare", [...IN_NAMESPACE, "mount", "-t", "tmpfs", "tmpfs", import.meta.dirname]).status === 0;
const built = (file) => JSON.stringify(join(import.meta.dirname, "../../dist/src/store", file));

/** Runs a script that has a data folder of 2 MB, with one item. Gives what it passed to `say`, and how it ended. */
async function onSmallDisk(script) {
  const prelude = `
    import { execFileSync } from "node:child_process";
    import { appendFileSync, mkdirSync, statSync } from "node:fs";
    import { lockFolder, unusableFolder } from ${built("folder-lock.js")};
    import { newId } from ${built("ids.js")};
    import { openLocalStore } from ${built("local-store.js")};
    const [folder, id] = [process.argv[1], newId("fit")];
    const mount = (...flags) => execFileSync("mount", flags);
    const freeze = (path) => (mount("--bind", path, path), mount("-o", "remount,bind,ro", path));
    const say = async (outcome) => console.log(await Promise.resolve(outcome).catch((e) => e.code + ": " + e.message));
    mount("-t", "tmpfs", "-o", "size=2m", "tmpfs", folder);
    const store = await openLocalStore(folder);
    await store.swap(id, { expected: undefined, record: "0" });`;
  const command = [...IN_NAMESPACE, process.execPath, "--input-type=module", "-e", prelude + script, temporaryFolder()];
  const { stdout, stderr, code = 0 } = await promisify(execFile)("unshare", command).catch((error) => error);
  return { said: stdout.trim().split("\n"), stderr, code };
}

describe.runIf(canMount)("a data folder", () => {
  test("that is full takes any number of swaps that may use the reserve, and no other", async () => {
    const { said, stderr } = await onSmallDisk(`
      const fill = () => { try { appendFileSync(folder + "/filler", Buffer.alloc(3e6)); } catch {} };
      fill();
      await say(store.swap(id, { expected: "0", record: "1" }));
      for (let count = 0; count < 300; count++) {
        await store.swap(id, { expected: String(count), record: String(count + 1), mayUseReserve: true });
        fill();
      }
      await say(store.swap(id, { expected: "300", record: "more" }));
      await say(store.remove(id));
      await say(statSync(folder + "/reserve.bin").size);`);
    const full = expect.stringMatching(/^ENOSPC/);
    expect(said, stderr).toEqual([full, full, "300", String(2 ** 20)]);
  });

  test("that is read-only in any part is refused at the start", async () => {
    const { said, stderr } = await onSmallDisk(`
      for (const part of ["/fit/" + id, "/fit", ""]) {
        freeze(folder + part);
        await say(openLocalStore(folder).catch(unusableFolder));
      }
      await say(lockFolder(folder));`);
    const refusal = expect.stringMatching(/^data_folder_unusable: .*read-only file system.*Set BETARHO_DATA_DIR/);
    expect(said, stderr).toEqual([refusal, refusal, refusal, refusal]);
  });

  test("that turns read-only refuses writes, and the process ends with a message once its lock is lost", async () => {
    const { said, stderr, code } = await onSmallDisk(`
      await lockFolder(folder);
      freeze(folder);
      await say(store.swap(id, { expected: "0", record: "1" }));
      await say(store.swap(newId("ds"), { expected: undefined, record: "1" }));
      await say(store.remove(id));
      await say(store.read(id));
      setInterval(() => {}, 1000);`);
    const refusal = expect.stringMatching(/^data_folder_unwritable: .*EROFS.*write access/);
    expect([said, code]).toEqual([[refusal, refusal, refusal, "0"], 1]);
    expect(stderr).toMatch(/^betarho: Lost the lock on the data folder .*start again.*\n$/);
  });
});
