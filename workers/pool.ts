// Runs CPU-bound tasks on worker threads. Cancelling is cooperative by default: terminating a thread
// while it is inside the TensorFlow addon can take the whole process down.
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { SHARE_ENV } from "node:worker_threads";
import { Piscina } from "piscina";
import type { Backend } from "../src/engines/tensorflow/backend.ts";
import type { RunOptions, TaskRunner } from "../src/work/task-runner.ts";
import { createChannel, readProgress, requestStop } from "./channel.ts";
import { errorOf } from "./failure.ts";
import type { ThreadTasks } from "./thread-tasks.ts";
import type { ThreadReply, ThreadRequest } from "./thread.ts";
import { Turns } from "./turns.ts";

export interface PoolOptions {
  /** The most threads to run. They start when needed, stay when idle, and never keep the process alive. */
  threads: number;
  /** Default: the addon if it loads, else wasm. */
  backend?: Backend["name"];
  /** Ends a thread that has been idle for so many milliseconds. Only for threads that load no TensorFlow. */
  idleTimeout?: number;
  /** The threads' priority once they have loaded, on Linux. */
  priority?: number;
  /** The most threads that one owner's tasks take at once. Default: all. */
  mostPerOwner?: number;
  /** Cancelling a task ends its thread. Only for threads that load no TensorFlow. */
  terminates?: boolean;
}

export interface PoolRunOptions extends RunOptions {
  /** Buffers of the input that move to the thread in place of a copy. The caller can use them no more. */
  transfer?: ArrayBuffer[];
  /** Owners take turns at the threads. */
  owner?: string;
}

export type PoolRunner = TaskRunner<ThreadTasks, PoolRunOptions>;

export interface Pool {
  run: PoolRunner;
  /** Starts every thread and loads TensorFlow in it. */
  warmUp: () => Promise<Backend>;
  /** Summed over the threads, as each finished its last task. */
  liveTensors: () => number;
  /** Cancels what is running, waits for it to stop, and ends the threads. */
  close: () => Promise<void>;
}

const PROGRESS_INTERVAL_MS = 50;

export function createPool(poolOptions: PoolOptions): Pool {
  const { threads, backend, idleTimeout = Infinity, priority, mostPerOwner, terminates } = poolOptions;
  // Named per task, not per pool, so that a module that fails to load rejects the task instead of stranding it.
  const filename = createRequire(import.meta.url).resolve("#thread");
  const piscina = new Piscina<ThreadRequest, ThreadReply>({
    minThreads: 0,
    maxThreads: threads,
    idleTimeout,
    workerData: { priority },
    stricterFIFO: true,
    recordTiming: false,
    // The backend sets TensorFlow's variables, which native code reads from the process, not from a thread's copy.
    env: SHARE_ENV,
    // With atomics an idle thread blocks, and so never frees the buffers of its last task.
    atomics: "disabled",
  });
  const turns = new Turns(threads, mostPerOwner);
  /** Each task that waits or holds a thread, by what cancels it, until its thread is free again. */
  const active = new Map<AbortController, Promise<ThreadReply>>();
  const spare = new Set<AbortController>();
  const tensorsByThread = new Map<number, number>();
  let closing: Promise<void> | undefined;

  async function inTurn(request: ThreadRequest, stop: AbortSignal, options: PoolRunOptions): Promise<ThreadReply> {
    const { owner = "", transfer, onProgress } = options;
    const endTurn = await turns.take(owner, stop);
    const timer =
      onProgress && setInterval(() => stop.aborted || onProgress(readProgress(request.channel)), PROGRESS_INTERVAL_MS);
    try {
      stop.throwIfAborted();
      return await piscina.run(request, {
        filename,
        transferList: transfer as never,
        signal: terminates ? stop : null,
      });
    } finally {
      clearInterval(timer);
      endTurn();
    }
  }

  async function run(name: keyof ThreadTasks, input: unknown, options: PoolRunOptions = {}): Promise<unknown> {
    const { signal, onProgress, isSpare } = options;
    signal?.throwIfAborted();
    if (closing) throw new Error("The thread pool is closed.");

    const [leaving] = spare;
    if (active.size >= threads && spare.delete(leaving)) leaving.abort(new Error("Its thread is needed."));
    const [channel, stop] = [createChannel(), new AbortController()];
    if (isSpare) spare.add(stop);
    const onAbort = (): void => stop.abort(signal?.reason);
    signal?.addEventListener("abort", onAbort);
    try {
      const reply = await new Promise<ThreadReply>((resolve, reject) => {
        stop.signal.addEventListener("abort", () => {
          requestStop(channel);
          reject(stop.signal.reason);
        });
        const pending = inTurn({ name, input, channel, backend }, stop.signal, options);
        active.set(stop, pending);
        void pending.finally(() => active.delete(stop)).then(resolve, reject);
      });
      if (idleTimeout === Infinity) tensorsByThread.set(reply.threadId, reply.tensors);
      if ("failure" in reply) throw errorOf(reply.failure);
      onProgress?.(1);
      return reply.output;
    } finally {
      spare.delete(stop);
      signal?.removeEventListener("abort", onAbort);
    }
  }

  async function stopThreads(): Promise<void> {
    for (const stop of active.keys()) stop.abort(new Error("The thread pool was closed."));
    await Promise.allSettled(active.values());
    await piscina.destroy();
  }

  const pool: Pool = {
    run: Object.assign(run, {
      idleThreads: () => Math.min(threads, availableParallelism()) - active.size,
    }) as PoolRunner,
    async warmUp() {
      const [loaded] = await Promise.all(Array.from({ length: threads }, () => pool.run("warmUp", undefined)));
      return loaded;
    },
    liveTensors: () => [...tensorsByThread.values()].reduce((sum, count) => sum + count, 0),
    close: () => (closing ??= stopThreads()),
  };
  return pool;
}

/** A runner whose tasks have these options, unless they give their own. */
export function runnerWith(run: PoolRunner, shared: PoolRunOptions): PoolRunner {
  const own: PoolRunner = (name, input, options) => run(name, input, { ...shared, ...options });
  return Object.assign(own, { idleThreads: run.idleThreads });
}
