// Installs betarho outside the checkout, as a user would. Everything is made from a copy, so the checkout is only read.
// CI installs a tarball at the lock file's versions. FULL_INSTALL=1 adds the slow ways, at the registry's latest.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { clientFor } from "../support/service.ts";
import { attempt, hasConda, root, succeed } from "./support.ts";

const INSTALL_MILLISECONDS = 15 * 60_000;
const method = { chains: 1, warmup: 100, draws: 100, maxDraws: 100 };
const quickly = "--chains 1 --warmup 100 --draws 100 --threads 1 --seed 1 --json".split(" ");

/** Stands where tfjs-node downloads libtensorflow from, and hangs up, as a firewall would. */
const blockedDownloads = createServer((socket) => socket.destroy());
beforeAll(() => once(blockedDownloads.listen(0, "127.0.0.1"), "listening"));
afterAll(() => void blockedDownloads.close());

async function copySources(source) {
  const listed = await succeed("git", ["ls-files", "--cached", "--others", "--exclude-standard", "-z"], { cwd: root });
  for (const file of listed.split("\0"))
    if (!/^($|tests\/|node_modules|\.cache)/.test(file) && existsSync(join(root, file)))
      cpSync(join(root, file), join(source, file));
}

/** Of the checkout's build. Some versions of npm run `prepare` despite --ignore-scripts, so it is taken out. */
async function pack(source) {
  cpSync(join(root, "dist"), join(source, "dist"), { recursive: true });
  await succeed("npm", ["pkg", "delete", "scripts.prepare"], { cwd: source });
  return join(source, (await succeed("npm", ["pack", "--silent"], { cwd: source })).trim());
}

async function commit(source) {
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  for (const words of [["init"], ["add", "."], [...author, "commit", "--message", "All"]])
    await succeed("git", words, { cwd: source });
  return `git+file://${source}`;
}

const ways = [
  // Without scripts, tfjs-node is there but has no addon. With them, npm removes it as its download fails.
  { way: "a tarball", prepare: pack, flags: ["--ignore-scripts"], isLocked: true },
  { way: "a tarball, globally and read-only", prepare: pack, flags: ["--global"], isReadOnly: true },
  { way: "a git URL", prepare: commit, flags: [] },
].slice(0, process.env.FULL_INSTALL ? undefined : 1);

describe.each(ways)("installed from $way", { tags: ["slow"] }, ({ prepare, flags, isLocked, isReadOnly }) => {
  let folder, project, installed, command, env;
  const inProject = (more = {}) => ({ cwd: project, env: { ...env, ...more } });
  const example = (name) => join(installed, "examples", name);

  async function fit(log, model, more = {}, words: string[] = []) {
    const all = ["fit", example(log), "--model", model, ...words, ...quickly];
    return JSON.parse(await succeed(command, all, inProject(more))).summary;
  }
  const fitBeta = () => fit("advice-study.csv", "beta", {}, ["--where", "phase=1"]);

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "betarho-installed-"));
    project = join(folder, "project");
    const isGlobal = flags.includes("--global");
    installed = join(project, isGlobal ? "lib" : "", "node_modules/betarho");
    command = join(project, isGlobal ? "bin" : "node_modules/.bin", "betarho");
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(BETARHO_|REDIS_URL$|HOST$|LOG_LEVEL$|NODE_PATH$)/.test(name),
    );
    env = {
      ...Object.fromEntries(inherited),
      XDG_CACHE_HOME: join(folder, "cache"),
      TFJS_NODE_CDN_STORAGE: `http://127.0.0.1:${(blockedDownloads.address() as AddressInfo).port}/`,
    };
    mkdirSync(project);
    writeFileSync(join(project, "package.json"), "{}");
    if (isLocked) {
      const lock = JSON.parse(readFileSync(join(root, "package-lock.json"), "utf8"));
      writeFileSync(
        join(project, "package-lock.json"),
        JSON.stringify({ ...lock, packages: { ...lock.packages, "": {} } }),
      );
    }
    const source = join(folder, "source");
    await copySources(source);
    const words = ["install", "--prefix", project, "--prefer-offline", "--no-audit", ...flags, await prepare(source)];
    await succeed("npm", words, inProject());
    rmSync(source, { recursive: true });
    // Permissions do not stop root, but a file in the folder's place does.
    if (isReadOnly) writeFileSync(join(installed, ".cache"), "");
  }, INSTALL_MILLISECONDS);
  afterAll(() => rmSync(folder, { recursive: true, force: true }));

  test.each(["models/reversal.model", "prl_fictitious"])(
    "fits %s with a C compiler, and alike without",
    async (name) => {
      const model = name.endsWith(".model") ? example(name) : name;
      const [native, simd] = await Promise.all([
        fit("reversal.csv", model),
        fit("reversal.csv", model, { CC: join(folder, "absent") }),
      ]);
      expect(native.engine).toMatchObject({ name: "native", backend: "c" });
      expect(simd.engine).toMatchObject({ name: "simd", whyNotNative: expect.stringContaining("no C compiler") });
      expect(native.population).not.toHaveLength(0);
      expect(simd.population).toEqual(native.population);
    },
  );

  test("`betarho serve` fits a model, and serves its page", async () => {
    const service = spawn(command, ["serve", "--port", "0"], { ...inProject(), stdio: ["ignore", "pipe", "inherit"] });
    onTestFinished(async () => {
      if (service.kill()) await once(service, "exit");
    });
    const url = await new Promise((resolve, reject) => {
      service.on("exit", () => reject(new Error("The service ended.")));
      createInterface(service.stdout).on("line", (line) => {
        const [, address] = /"Listening at (.*?)"/.exec(line) ?? [];
        if (address) resolve(address);
      });
    });
    const api = clientFor(url);
    const dataset = await api.upload(readFileSync(example("reversal.csv")));
    const { summary } = await api.results(await api.submit({ dataset, model: "prl_fictitious", method }));
    expect(summary.engine.name).toBe("native");
    expect(await api.get("/")).toContain("<html");
  });

  test("on wasm, a fit's warning names `betarho setup`", async () => {
    const { engine, warnings } = await fitBeta();
    expect(engine.backend).toBe("tfjs-wasm");
    expect(warnings).toContainEqual({ code: "wasm_backend", message: expect.stringContaining("`betarho setup`") });
  });

  test.runIf(hasConda)("after `betarho setup`, fits use tfjs-node", { timeout: INSTALL_MILLISECONDS }, async () => {
    const first = await attempt(command, ["setup"], inProject());
    expect(first.status, first.stderr).toBe(0);
    expect(first.stderr).toContain(`the native addon is ready, in ${isReadOnly ? env.XDG_CACHE_HOME : installed}`);
    expect(first.stdout).toMatch(/C compiler .* was found[^]*native engine[^]*tfjs-node/);
    expect((await fitBeta()).engine.backend).toBe("tfjs-node");

    const second = await attempt(command, ["setup"], inProject({ CC: join(folder, "absent") }));
    expect(second).toMatchObject({ status: 0, stderr: expect.stringContaining("already works") });
    expect(second.stdout).toMatch(/no C compiler[^]*simd engine[^]*tfjs-node/);
  });
});
