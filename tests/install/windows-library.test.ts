// The files are laid out as tfjs-node's installer leaves them on Windows. That Windows then loads them is not tested.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { placeWindowsLibrary } from "../../scripts/setup/addon.js";
import { temporaryFolder } from "../support/storage.ts";

function folderWith(...files) {
  const folder = temporaryFolder();
  for (const file of files) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), file);
  }
  return folder;
}

test("tensorflow.dll is copied beside the addon, once", () => {
  const folder = folderWith("deps/lib/tensorflow.dll", "lib/napi-v9/tensorflow.dll", "lib/napi-v8/tfjs_binding.node");
  expect([placeWindowsLibrary(folder), placeWindowsLibrary(folder)]).toEqual([true, false]);
  expect(readFileSync(join(folder, "lib/napi-v8/tensorflow.dll"), "utf8")).toBe("deps/lib/tensorflow.dll");
});

test("other systems' files are left alone", () => {
  const folder = folderWith("deps/lib/libtensorflow.so", "lib/napi-v8/tfjs_binding.node");
  expect(placeWindowsLibrary(folder)).toBe(false);
  expect(readdirSync(join(folder, "lib/napi-v8"))).toEqual(["tfjs_binding.node"]);
});
