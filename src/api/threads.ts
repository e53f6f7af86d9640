// Where the work of requests runs. No owner can take all the threads of any kind, or get ahead by asking more often.
import { createPool, type PoolRunner, type PoolRunOptions } from "../../workers/pool.ts";
import { backgroundPriority } from "../../workers/priority.ts";
import { SandboxEnded, type Sandbox } from "../../workers/sandbox.ts";
import { Sandboxes } from "../../workers/sandboxes.ts";
import type { ThreadTasks } from "../../workers/thread-tasks.ts";
import { Turns } from "../../workers/turns.ts";
import type { Settings } from "../settings.ts";
import type { Store } from "../store/store.ts";
import { Problem } from "./problems.ts";
import { RecentUse } from "./recent-use.ts";

/** One owner's. Each task is given up after the time that a request may take. */
export interface Runners {
  /** Runs an upload or a check of so many bytes, on a thread that neither a fit nor far larger work holds up. */
  runnerFor: (bytes: number) => PoolRunner;
  /** Runs brief work that needs TensorFlow or native code, in a sandbox that starts when it is first needed. */
  runModel: PoolRunner;
}

export interface Threads {
  runnersOf: (owner: string) => Runners;
  /** Has the threads load their modules before a request needs them. */
  wake: () => Promise<void>;
  close: () => Promise<void>;
}

type OwnedOptions = PoolRunOptions & { owner: string; signal: AbortSignal };
type Run = (name: keyof ThreadTasks, input: never, options: OwnedOptions) => Promise<unknown>;

const QUICK_THREADS = 3;
/** A task that gets no quick thread in this time goes to the slow ones, which give way to them. */
const PATIENCE_MS = 250;
const SLOW_IDLE_MS = 60_000;
/** Work on more than this takes a second or longer. It gets one thread, which also bounds the memory it needs. */
const MOST_QUICK_BYTES = 16_000_000;
/** Ending that thread gives its memory back. */
const BULK_IDLE_MS = 1000;

function timedOut(seconds: number): Problem {
  const remedy =
    "Ask for less at once, try again when the service is less busy, or have BETARHO_REQUEST_SECONDS raised.";
  return new Problem(503, "request_timeout", `This was not worked out within the limit of ${seconds} s. ${remedy}`);
}

export function createThreads({ backend, requestSeconds, keys }: Settings, store: Store): Threads {
  const [terminates, priority] = [true, backgroundPriority()];
  const quick = createPool({ threads: QUICK_THREADS, terminates });
  const quickTurns = new Turns(QUICK_THREADS, 1);
  const slow = createPool({ threads: 2, mostPerOwner: 1, terminates, priority, idleTimeout: SLOW_IDLE_MS });
  const bulk = createPool({ threads: 1, terminates, priority, idleTimeout: BULK_IDLE_MS });
  const sandboxes = new Sandboxes({ threads: 2, mostPerOwner: 1, backend }, store);
  const retryTurns = new Turns(1);

  const use = new RecentUse();

  const runQuick: Run = async (name, input, options) => {
    const { owner } = options;
    const givesWay = keys.length > 1 && use.isHeavy(owner);
    const endTurn = givesWay
      ? undefined
      : await quickTurns.take(owner, AbortSignal.timeout(PATIENCE_MS)).catch(() => undefined);
    const began = performance.now();
    try {
      return await (endTurn ? quick : slow).run(name, input, options);
    } finally {
      endTurn?.();
      use.add(owner, performance.now() - began);
    }
  };

  const runModel: Run = async (name, input, { owner, signal }) => {
    const work = ({ call }: Sandbox): Promise<unknown> => call("task", { name, input, owner }, { signal });
    for (let tries = 0; tries < 2; tries++) {
      try {
        return await sandboxes.use("requests", work);
      } catch (error) {
        if (!(error instanceof SandboxEnded)) throw error;
        if (error.reason !== "outside") break;
      }
    }
    // Another request may have been the cause. One at a time, as every request that was waiting comes here at once.
    const endTurn = await retryTurns.take(owner, signal);
    return sandboxes.useAlone(work).finally(endTurn);
  };

  function runnerOf(owner: string, run: Run): PoolRunner {
    return (async (name: keyof ThreadTasks, input: never, { signal, ...options }: PoolRunOptions = {}) => {
      signal?.throwIfAborted();
      const stop = new AbortController();
      signal?.addEventListener("abort", () => stop.abort(signal.reason));
      const deadline = setTimeout(() => stop.abort(timedOut(requestSeconds)), 1000 * requestSeconds);
      return run(name, input, { ...options, owner, signal: stop.signal }).finally(() => clearTimeout(deadline));
    }) as PoolRunner;
  }

  return {
    runnersOf: (owner) => ({
      runnerFor: (bytes) => runnerOf(owner, bytes > MOST_QUICK_BYTES ? bulk.run : runQuick),
      runModel: runnerOf(owner, runModel),
    }),
    async wake() {
      const owners = new Set(keys.map(({ name }) => name)).size;
      const length = Math.max(1, Math.min(owners, QUICK_THREADS));
      await Promise.all(Array.from({ length }, () => quick.run("wake", undefined)));
    },
    async close() {
      await Promise.all([quick, slow, bulk, sandboxes].map((each) => each.close()));
    },
  };
}
