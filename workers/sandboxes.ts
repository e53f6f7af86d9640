// Lends out sandboxes. One that has worked before is quicker, as its code is compiled, so idle ones are used again.
import { setPriority } from "node:os";
import type { Store } from "../src/store/store.ts";
import { backgroundPriority } from "./priority.ts";
import { startSandbox, type Sandbox, type SandboxOptions } from "./sandbox.ts";

/** After this, an idle sandbox ends, unless it is the last to have worked. */
const IDLE_MS = 30_000;

export class Sandboxes {
  readonly #start: () => Sandbox;
  readonly #lent = new Map<string, { sandbox: Sandbox; users: number }>();
  /** The most recently used is last. */
  readonly #idle = new Map<Sandbox, NodeJS.Timeout>();
  #all: Sandbox[] = [];
  #isClosed = false;

  constructor(options: SandboxOptions, store: Store) {
    this.#start = () => startSandbox(options, store);
  }

  /** Work of one group shares a sandbox, and so its threads. */
  async use<Result>(group: string, work: (sandbox: Sandbox) => Promise<Result>): Promise<Result> {
    const known = this.#lent.get(group);
    const loan = known?.sandbox.pid ? known : { sandbox: this.#takeIdle() ?? this.#startOne(), users: 0 };
    this.#lent.set(group, loan);
    loan.users++;
    try {
      return await work(loan.sandbox);
    } finally {
      if (--loan.users === 0) {
        if (this.#lent.get(group) === loan) this.#lent.delete(group);
        this.#rest(loan.sandbox);
      }
    }
  }

  /** The work has a new sandbox to itself, so that a crash can only be its own. */
  async useAlone<Result>(work: (sandbox: Sandbox) => Promise<Result>): Promise<Result> {
    const sandbox = this.#startOne();
    return work(sandbox).finally(sandbox.close);
  }

  /** Warms a new sandbox up, unless one is idle. Under load, a cold one takes many seconds to begin its work. */
  async keepOneReady(): Promise<void> {
    if ([...this.#idle.keys()].some(({ pid }) => pid)) return;
    const sandbox = this.#startOne();
    this.#rest(sandbox);
    if (sandbox.pid) setPriority(sandbox.pid, backgroundPriority());
    await sandbox.call("warmUp", undefined);
  }

  running(): Sandbox[] {
    return this.#all.filter(({ pid }) => pid);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.running().map((sandbox) => sandbox.close()));
  }

  #startOne(): Sandbox {
    if (this.#isClosed) throw new Error("The service is shutting down.");
    const sandbox = this.#start();
    this.#all = [...this.running(), sandbox];
    return sandbox;
  }

  #takeIdle(): Sandbox | undefined {
    for (const [sandbox, timer] of [...this.#idle].reverse()) {
      clearTimeout(timer);
      this.#idle.delete(sandbox);
      if (sandbox.pid) return sandbox;
    }
    return undefined;
  }

  #rest(sandbox: Sandbox): void {
    if (!sandbox.pid) return;
    const timer = setTimeout(() => {
      if ([...this.#idle.keys()].at(-1) === sandbox) return void timer.refresh();
      this.#idle.delete(sandbox);
      void sandbox.close();
    }, IDLE_MS).unref();
    this.#idle.set(sandbox, timer);
  }
}
