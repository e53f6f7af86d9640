// A child process that computes, so that a fault in native code, or want of memory, ends neither the API nor a worker.
import { fork, type ChildProcess } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Store } from "../src/store/store.ts";
import { openCalls, type Calls } from "./calls.ts";
import { joinPieces } from "./pieces.ts";
import type { PoolOptions } from "./pool.ts";
import { backgroundPriority } from "./priority.ts";
import type { SandboxCalls, StoreCalls } from "./sandbox-main.ts";

export type SandboxOptions = Pick<PoolOptions, "threads" | "backend" | "mostPerOwner">;

export interface Sandbox {
  call: Calls<SandboxCalls>["call"];
  /** Unset once it has ended. */
  pid?: number;
  close: () => Promise<void>;
}

/** The calls that a sandbox had open reject with this. */
export class SandboxEnded extends Error {
  /** `outside` is no fault of its work: somebody killed it, or it could not be started. */
  readonly reason: "fault" | "memory" | "outside";

  constructor(reason: SandboxEnded["reason"], how: string) {
    super(reason === "memory" ? "The system ended its process for want of memory" : `Its process ended (${how})`);
    this.reason = reason;
  }
}

/** What a process's own faults raise. Node aborts when its heap is full. */
const FAULTS = new Set(["SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT", "SIGTRAP", "SIGSYS"]);

/** Linux ends a process for want of memory with SIGKILL, as a person might, but counts it, in a container too. */
function memoryKills(): string | undefined {
  try {
    return /^oom_kill (\d+)/m.exec(readFileSync("/proc/vmstat", "utf8"))?.[1];
  } catch {
    return undefined;
  }
}

/** Node throws if the system has no memory for a process, and emits `error` for most other wants. */
function forkSandbox(options: SandboxOptions): ChildProcess {
  const entry = join(dirname(createRequire(import.meta.url).resolve("#thread")), "sandbox-main.js");
  try {
    return fork(entry, [JSON.stringify({ ...options, priority: backgroundPriority() })], {
      serialization: "advanced",
      stdio: ["ignore", "inherit", "inherit", "ipc"],
    });
  } catch (error) {
    throw new SandboxEnded("outside", (error as Error).message);
  }
}

export function startSandbox(options: SandboxOptions, store: Store): Sandbox {
  const child = forkSandbox(options);
  const handlers: StoreCalls = {
    read: (input) => store.read(...input),
    readBlob: (input) => store.readBlob(...input),
    list: (input) => store.list(...input),
  };
  // A message to a dead child is lost, and its end is told below. One that found no file descriptor has no `send`.
  const calls = openCalls<SandboxCalls>((message) => child.send?.(message, () => undefined), handlers);
  let killsBefore = memoryKills();
  child.on("message", joinPieces(calls.receive));

  const ended = new Promise<SandboxEnded>((resolve) => {
    child.on("error", ({ message }) => resolve(new SandboxEnded("outside", message)));
    child.on("exit", (code, signal) => {
      if (signal === null || FAULTS.has(signal)) resolve(new SandboxEnded("fault", signal ?? `exit code ${code}`));
      else
        resolve(new SandboxEnded(signal === "SIGKILL" && memoryKills() !== killsBefore ? "memory" : "outside", signal));
    });
  }).then((reason) => {
    sandbox.pid = undefined;
    calls.end(reason);
  });

  const sandbox: Sandbox = {
    pid: child.pid,
    call(name, input, callOptions) {
      killsBefore = memoryKills();
      return calls.call(name, input, callOptions);
    },
    close() {
      child.kill("SIGKILL");
      return ended;
    },
  };
  return sandbox;
}
