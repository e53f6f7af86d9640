// What each thread of a pool runs.
import { setPriority } from "node:os";
import { threadId } from "node:worker_threads";
import { move, transferableSymbol, valueSymbol, workerData } from "piscina";
import { liveTensors, loadBackend, type Backend } from "../src/engines/tensorflow/backend.ts";
import type { Task } from "../src/work/task-runner.ts";
import { controlOver, type Channel } from "./channel.ts";
import { failureOf, type Failure } from "./failure.ts";
import { hasThreadPriorities } from "./priority.ts";
import { threadTasks, type ThreadTasks } from "./thread-tasks.ts";
import { buffersIn } from "./transfer.ts";

export interface ThreadRequest {
  name: keyof ThreadTasks;
  input: unknown;
  channel: Channel;
  backend?: Backend["name"];
}

type Outcome = { output: unknown } | { failure: Failure };

export type ThreadReply = Outcome & { threadId: number; tensors: number };

const replyOf = (outcome: Outcome): ThreadReply => ({ ...outcome, threadId, tensors: liveTensors() });

const { priority } = workerData as { priority?: number };
if (priority !== undefined && hasThreadPriorities) setPriority(priority);

/** Their outputs are large, and are not used again on this thread. */
const MOVED = new Set<keyof ThreadTasks>(["readUpload", "simulateDataset", "drawsFrame", "drawsNetcdf", "fitArchive"]);

function moved(reply: ThreadReply): ThreadReply {
  return move({ [transferableSymbol]: [...buffersIn(reply)], [valueSymbol]: reply } as never) as unknown as ThreadReply;
}

export default async function runTask({ name, input, channel, backend }: ThreadRequest): Promise<ThreadReply> {
  const control = controlOver(channel);
  control.checkpoint(0);
  if (backend) await loadBackend(backend);
  const task: Task = threadTasks[name];
  try {
    const reply = replyOf({ output: await task(input as never, control) });
    return MOVED.has(name) ? moved(reply) : reply;
  } catch (error) {
    return replyOf({ failure: failureOf(error) });
  }
}
