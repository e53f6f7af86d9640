// The built service and worker as child processes, and a small client for them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";

const entryPoints = { api: "../../dist/src/api/main.js", worker: "../../dist/workers/main.js" };
const inherited = Object.entries(process.env).filter(([name]) => !/^(BETARHO_|REDIS_URL$|HOST$|LOG_LEVEL$)/.test(name));

/** `exited` gives the exit code. `logged` waits for a log line whose message matches. */
export function launch(kind: keyof typeof entryPoints, settings) {
  const child = spawn(process.execPath, [fileURLToPath(new URL(entryPoints[kind], import.meta.url))], {
    env: { ...Object.fromEntries(inherited), PORT: "0", ...settings },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const logs: Record<string, string>[] = [];
  let errors = "";
  let over = false;
  createInterface(child.stdout).on("line", (line) => logs.push(JSON.parse(line)));
  child.stderr.on("data", (chunk) => (errors += chunk));
  const exited = once(child, "close").then(([code]) => {
    over = true;
    return code;
  });
  return {
    pid: child.pid,
    logs,
    exited,
    stderr: () => errors,
    async logged(pattern) {
      for (;;) {
        const line = logs.find(({ msg }) => pattern.test(msg));
        if (line) return line;
        if (over) throw new Error(`The ${kind} ended without logging ${pattern}:\n${errors}`);
        await delay(10);
      }
    },
    stop(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      return exited;
    },
  };
}

export function clientFor(url, headers = {}) {
  async function send(method, path, body?, type = "application/json") {
    const raw = typeof body === "string" || body instanceof Uint8Array;
    const init =
      body === undefined
        ? { headers }
        : { headers: { ...headers, "content-type": type }, body: raw ? body : JSON.stringify(body) };
    const response = await fetch(url + path, { method, ...init });
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.includes("json");
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }
  async function expecting(status, method, path, body?, type?) {
    const response = await send(method, path, body, type);
    expect(response.status, JSON.stringify(response.body)).toBe(status);
    return response.body;
  }
  const get = (path) => expecting(200, "GET", path);

  /** Polls a fit until it meets a condition or is finished. */
  async function poll(id, reached = (_fit) => false, path = "fits") {
    for (;;) {
      const fit = await get(`/v1/${path}/${id}`);
      if (reached(fit) || !["queued", "running"].includes(fit.status)) return fit;
      await delay(10);
    }
  }

  return {
    url,
    withHeaders: (more) => clientFor(url, { ...headers, ...more }),
    send,
    get,
    poll,
    upload: async (csv) => (await expecting(201, "POST", "/v1/datasets", csv, "text/csv")).id,
    submit: async (request) => (await expecting(202, "POST", "/v1/fits", request)).id,
    async analyse(path, request) {
      const { id } = await expecting(202, "POST", `/v1/${path}`, request);
      const { status, error } = await poll(id, undefined, path);
      expect(status, JSON.stringify(error)).toBe("succeeded");
      return { id, ...(await get(`/v1/${path}/${id}/result`)) };
    },
    async results(id) {
      const fit = await poll(id);
      expect(fit.status, JSON.stringify(fit.error)).toBe("succeeded");
      const loo = {
        trial: await get(`/v1/fits/${id}/loo`),
        participant: await get(`/v1/fits/${id}/loo?unit=participant`),
      };
      return { fit, summary: await get(`/v1/fits/${id}/summary`), loo };
    },
  };
}

export async function startServiceProcess(settings) {
  const service = launch("api", settings);
  const { msg } = await service.logged(/^Listening at /);
  return { ...service, ...clientFor(msg.replace("Listening at ", "")) };
}

export async function startWorkerProcess(settings) {
  const worker = launch("worker", settings);
  await worker.logged(/^Worker ready/);
  return worker;
}

/** A fit that runs for minutes, for tests that stop it. */
export const endlessMethod = { chains: 32, warmup: 100_000, draws: 10, targetAccept: 0.999 };

export async function forThisTest<Started extends { stop: (signal) => unknown }>(starting: Promise<Started>) {
  const started = await starting;
  onTestFinished(async () => {
    await started.stop("SIGKILL");
  });
  return started;
}

export const bearer = (key) => ({ authorization: `Bearer ${key}` });
export const isSampling = ({ progress }) => progress.stage === "sampling";

/** Linux only. One that has ended, but that nobody has reaped, is not. */
export function isRunning(pid) {
  try {
    return !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
}
