// The programs that the tests drive.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cache, condaPrefix, fail, isOnPath, run, say } from "./programs.js";

const BROWSERS = ["chromium", "chromium-browser", "google-chrome"];

const R_PACKAGES = ["curl", "jsonlite", "processx", "posterior", "loo"];
const PYTHON_PACKAGES = ["arviz>=0.23,<1", "h5netcdf", "h5py", "pandas", "pip", "setuptools>=77"];

function installFromDebian(...names) {
  if (process.getuid?.() !== 0 || !isOnPath("apt-get")) return;
  say(`installing ${names.join(", ")} with apt-get`);
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  const install = ["install", "--yes", "--quiet=2", "--no-install-recommends", ...names];
  if (run("apt-get", ["update", "--quiet=2"])) run("apt-get", install, { env, stdio: ["ignore", "ignore", 2] });
}

/** Leaves `redis-server` on this process's PATH, or exits. */
export function requireRedis() {
  if (isOnPath("redis-server")) return;
  const prefix = condaPrefix("redis", ["redis-server"]);
  if (prefix) process.env.PATH += delimiter + join(prefix, "bin");
  else installFromDebian("redis-server");
  if (isOnPath("redis-server")) return;
  fail(
    "redis-server is needed on PATH. Install it with `sudo apt-get install redis-server` (Debian, Ubuntu, WSL) " +
      "or `brew install redis` (macOS), or install micromamba, and try again.",
  );
}

/** Gives the path of a program that comes from PATH, else from conda-forge; or exits. */
function requireFromConda(name, cacheName, condaPackage, versionFlag) {
  if (run(name, [versionFlag], { stdio: "ignore" })) return name;
  const prefix = condaPrefix(cacheName, [condaPackage]);
  if (prefix) return join(prefix, "bin", name);
  return fail(`the tests need ${name} on PATH. Install it, or micromamba, and try again.`);
}

export const requireValkey = () => requireFromConda("valkey-server", "valkey", "valkey-server", "--version");
/** SeaweedFS, a real S3-compatible store. */
export const requireSeaweed = () => requireFromConda("weed", "seaweedfs", "seaweedfs", "version");

export function requireCurl() {
  if (!isOnPath("curl")) installFromDebian("curl");
  if (!isOnPath("curl")) fail("the tests need curl on PATH. Install it (`sudo apt-get install curl`), and try again.");
}

export function requireCompiler() {
  if (process.env.CC) return;
  if (!isOnPath("cc")) installFromDebian("build-essential");
  if (!isOnPath("cc"))
    fail("the tests need a C compiler as `cc`. Install one (`sudo apt-get install build-essential`), and try again.");
}

function findBrowser() {
  const folders = process.env.PATH.split(delimiter);
  return BROWSERS.flatMap((name) => folders.map((folder) => join(folder, name))).find(isOnPath);
}

/** Gives the path of Chromium, or exits. */
export function requireChromium() {
  const known = process.env.CHROMIUM_PATH || findBrowser();
  if (known) return known;
  installFromDebian("chromium");
  return (
    findBrowser() ??
    fail(
      "the tests need Chromium. Install it (`sudo apt-get install chromium`), or set CHROMIUM_PATH to Chrome's path.",
    )
  );
}

function systemR() {
  const script = R_PACKAGES.map((name) => `library(${name})`).join(";");
  const isReady = () => run("Rscript", ["-e", script], { stdio: "ignore" });
  if (!isReady()) installFromDebian("r-base-core", ...R_PACKAGES.map((name) => `r-cran-${name}`));
  if (isReady()) return { R: "R", Rscript: "Rscript" };
  return fail(`the tests need R with ${R_PACKAGES.join(", ")}. Install those, or micromamba, and try again.`);
}

/** Debian has no ArviZ, so that comes through pip. */
function virtualPython() {
  const folder = join(cache, "clients-venv");
  const python = join(folder, "bin/python");
  if (run(python, ["-c", "import arviz, h5netcdf, h5py, setuptools"], { stdio: "ignore" })) return python;
  if (!run("python3", ["-c", "import ensurepip"], { stdio: "ignore" })) installFromDebian("python3-venv");
  say(`installing ${PYTHON_PACKAGES.join(", ")} with pip into ${folder}`);
  if (run("python3", ["-m", "venv", folder]) && run(python, ["-m", "pip", "install", "--quiet", ...PYTHON_PACKAGES]))
    return python;
  return fail("the tests need Python 3.10 or later with venv and pip. Install that, or micromamba, and try again.");
}

/** Gives the programs `R`, `Rscript` and `python`, with what the clients need, or exits. */
export function requireClientLanguages() {
  const packages = ["r-base", ...R_PACKAGES.map((name) => `r-${name}`), "python=3.11", ...PYTHON_PACKAGES];
  const prefix = condaPrefix("clients", packages);
  if (!prefix) return { ...systemR(), python: virtualPython() };
  return { R: join(prefix, "bin/R"), Rscript: join(prefix, "bin/Rscript"), python: join(prefix, "bin/python") };
}

/** Gives the first of these names that runs, installing Debian's package if none does; or exits. */
function requireFromDebian(names, debianPackage, versionFlag = "--version") {
  const find = () => names.find((name) => run(name, [versionFlag], { stdio: "ignore" }));
  if (!find()) installFromDebian(debianPackage);
  const name =
    find() ??
    fail(`the tests need ${names[0]}. Install it (\`sudo apt-get install ${debianPackage}\`), and try again.`);
  return process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

export const requireFirefox = () => requireFromDebian(["firefox", "firefox-esr"], "firefox-esr");
export const requirePdfReader = () => requireFromDebian(["pdftotext"], "poppler-utils", "-v");
