// No image is built here, so the service is started from just the files that one would hold.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../support/storage.ts";
import { root } from "./support.ts";

test("the service starts with only the files that .dockerignore lets in", async () => {
  const app = temporaryFolder();
  const allowed = readFileSync(join(root, ".dockerignore"), "utf8").match(/(?<=^!).+/gm)!;
  for (const path of [...allowed, "dist"]) cpSync(join(root, path), join(app, path), { recursive: true });
  symlinkSync(join(root, "node_modules"), join(app, "node_modules"));
  const env = { PORT: "0", BETARHO_DATA_DIR: join(app, "data"), BETARHO_WORKERS: "0" };
  const service = spawn(process.execPath, ["dist/src/api/main.js"], { cwd: app, env });
  onTestFinished(async () => {
    if (service.kill("SIGKILL")) await once(service, "exit");
  });
  let output = "";
  service.stderr.on("data", (chunk) => (output += chunk));
  for await (const line of createInterface(service.stdout)) if ((output += line).includes("Listening at")) break;
  expect(output).toContain("Listening at");
});
