// A job's progress as server-sent events. They come from the store, so any API process can serve any job.
import { Readable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import type { FastifyReply } from "fastify";
import { isFinished } from "../store/job.ts";
import { Problem, problemDocument } from "./problems.ts";
import { showJob, type ShownJob } from "./shapes.ts";

export const EVENT_STREAM = "text/event-stream";

const LOOK_INTERVAL_MS = 200;
/** Proxies close a silent connection. */
const HEARTBEAT_MS = 15_000;
const LAST_EVENT = "end";

async function* eventsOf(
  first: ShownJob,
  look: () => Promise<ShownJob>,
  isOver: () => boolean,
): AsyncGenerator<string> {
  let [sent, sentAt] = ["", 0];
  for (let job = first; ;) {
    const data = JSON.stringify(showJob(job));
    if (data !== sent || performance.now() - sentAt > HEARTBEAT_MS) {
      yield data === sent ? ":\n\n" : `${isFinished(job) ? `id: ${LAST_EVENT}\n` : ""}data: ${data}\n\n`;
      [sent, sentAt] = [data, performance.now()];
    }
    if (isFinished(job)) return;
    await delay(LOOK_INTERVAL_MS);
    if (isOver()) return;
    try {
      job = await look();
    } catch (error) {
      // Anything but the job's deletion is taken for an outage, which the stream waits out.
      if (error instanceof Problem) return yield `event: problem\ndata: ${problemDocument(error)}\n\n`;
    }
  }
}

/** `look` rejects with a Problem if there is no such job. */
export async function sendEvents(reply: FastifyReply, look: () => Promise<ShownJob>): Promise<void> {
  const { headers, context } = reply.request;
  const job = await look();
  // An EventSource reconnects whenever a stream ends, until it gets a 204.
  if (headers["last-event-id"] === LAST_EVENT) return reply.code(204).send();
  const events = eventsOf(job, look, () => context.closing.aborted || reply.raw.destroyed);
  await reply
    .type(EVENT_STREAM)
    .headers({ "cache-control": "no-store", "x-accel-buffering": "no", connection: "close" })
    .send(Readable.from(events));
}
