// What a sandbox runs: a pool of threads, and whole jobs over it. It reads the store through its parent.
import { setPriority } from "node:os";
import { ownerOf } from "../src/store/ids.ts";
import type { Job } from "../src/store/job.ts";
import { ownedBy } from "../src/store/owned-store.ts";
import type { Blobs, Store } from "../src/store/store.ts";
import type { Progress } from "../src/work/task-runner.ts";
import { openCalls, type Call, type Message } from "./calls.ts";
import { piecesOf } from "./pieces.ts";
import { createPool, runnerWith, type PoolOptions } from "./pool.ts";
import { hasThreadPriorities, lowerHelperThreads } from "./priority.ts";
import { processors } from "./processors/index.ts";
import type { ThreadTasks } from "./thread-tasks.ts";

/** What the parent answers. */
export type StoreCalls = {
  [Name in "read" | "readBlob" | "list"]: (input: Parameters<Store[Name]>) => ReturnType<Store[Name]>;
};

const PROGRESS_INTERVAL_MS = 50;

const options = JSON.parse(process.argv[2]) as PoolOptions & { priority: number };
const pool = createPool(options);
// The main thread keeps its priority where it can, and the pool's load with it, so that work begins promptly.
if (hasThreadPriorities) lowerHelperThreads(options.priority);
else setPriority(options.priority);

const refuseWrite = (): Promise<never> => Promise.reject(new Error("A job may run twice, so it must not write."));

const store: Store = {
  read: (...input) => calls.call("read", input),
  readBlob: (...input) => calls.call("readBlob", input),
  list: (...input) => calls.call("list", input),
  swap: refuseWrite,
  remove: refuseWrite,
};

const handlers = {
  async job(job: Job, { signal, onProgress }: Call<Progress>): Promise<Blobs> {
    const owner = ownerOf(job.id);
    let latest: Progress | undefined;
    const reporting = setInterval(() => {
      if (latest) onProgress(latest);
      latest = undefined;
    }, PROGRESS_INTERVAL_MS);
    try {
      const context = { store: ownedBy(owner, store), run: runnerWith(pool.run, { owner }), signal };
      return await processors[job.kind]!(job, { ...context, onProgress: (progress) => void (latest = progress) });
    } finally {
      clearInterval(reporting);
    }
  },
  task: (
    { name, input, owner }: { name: keyof ThreadTasks; input: unknown; owner?: string },
    { signal }: Call,
  ): Promise<unknown> => pool.run(name, input as never, { owner, signal }),
  warmUp: pool.warmUp,
  usage: (_: undefined): { tensors: number; bytes: number } => ({
    tensors: pool.liveTensors(),
    bytes: process.memoryUsage.rss(),
  }),
};

export type SandboxCalls = typeof handlers;

/** process.exit would wait for threads that are busy in native code. */
const die = (): void => void process.kill(process.pid, "SIGKILL");

const calls = openCalls<StoreCalls>((message) => {
  for (const piece of piecesOf(message)) process.send!(piece, (error: Error | null) => error && die());
}, handlers);
process.on("message", (message) => calls.receive(message as Message)).on("disconnect", die);
// A terminal and systemd signal every process of the service. The parent first puts its jobs back, and then ends this.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => undefined);
if (!process.connected) die();
