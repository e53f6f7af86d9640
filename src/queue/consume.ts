// Fills one worker's slots from the queue. Each lane also has one spare slot, for an owner with nothing running there:
// jobs cannot be paused, so without it an owner's first job could wait for hours behind another's.
import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { fairOrder } from "./fair-order.ts";
import { lanes, type Lane, type Lease, type Line, type Queue, type Ticket } from "./queue.ts";

export interface Slot {
  lane: Lane;
  isSpare: boolean;
}

export interface ConsumerOptions {
  /** In each lane, besides the spare one. */
  slots: number;
  /** If it rejects, the job is handed out again after RETRY_DELAY_MS. */
  handle: (id: string, slot: Slot) => Promise<void>;
  /** Puts off the retry after this error, for up to LONGEST_RETRY_DELAY_MS. The job holds no slot meanwhile. */
  beforeRetry?: (error: unknown) => Promise<unknown> | undefined;
  onError: (error: unknown) => void;
}

interface Choice {
  ticket: Ticket;
  slot: Slot;
  /** The lane is full but for the slot that is kept for this ticket's owner. */
  isReserved: boolean;
}

export interface Consumer {
  /** Takes no more jobs, and waits for the handlers that are running. */
  close(): Promise<void>;
}

const RETRY_DELAY_MS = 1000;
const LONGEST_RETRY_DELAY_MS = 600_000;
/** Long enough for another worker to take the job into a usual slot. */
const SPARE_DELAY_MS = 300;
const RACE_PAUSE_MS = 20;
/** In case an outage swallowed the news of a job. */
const LOOK_INTERVAL_MS = 1000;

export async function consume(queue: Queue, options: ConsumerOptions): Promise<Consumer> {
  const { slots, handle, beforeRetry, onError } = options;
  const held = new Map<string, Slot>();
  const settling = new Set<Promise<void>>();
  const spareCandidates = new Map<Lane, { id: string; since: number }>();
  const closing = new AbortController();
  setMaxListeners(Infinity, closing.signal);
  let news = new AbortController();
  const wake = (): void => news.abort();
  const taker = await queue.openTaker(wake);

  function choose(line: Line, lane: Lane): Choice | undefined {
    // A lease can lapse in an outage, while its job goes on here.
    const next = fairOrder(line, lane).find(({ ticket }) => !held.has(ticket.id));
    const earlier = spareCandidates.get(lane);
    spareCandidates.delete(lane);
    if (!next) return undefined;
    const { ticket, ownAhead } = next;
    const taken = [...held.values()].filter((slot) => slot.lane === lane);
    const isSpare = taken.filter((slot) => !slot.isSpare).length === slots;
    const choice = { ticket, slot: { lane, isSpare }, isReserved: taken.length >= slots };
    if (taken.length > slots || (choice.isReserved && ownAhead > 0)) return undefined;
    const since = earlier?.id === ticket.id ? earlier.since : performance.now();
    if (!isSpare || performance.now() - since >= SPARE_DELAY_MS) return choice;
    spareCandidates.set(lane, { id: ticket.id, since });
    return undefined;
  }

  const pause = (milliseconds: number): Promise<void> =>
    delay(milliseconds, undefined, { signal: closing.signal }).catch(() => undefined);

  async function work(lease: Lease, slot: Slot): Promise<void> {
    const { id } = lease.ticket;
    held.set(id, slot);
    const [outcome] = await Promise.allSettled([handle(id, slot)]);
    if (outcome.status === "fulfilled") await lease.finish().catch(onError);
    held.delete(id);
    wake();
    if (outcome.status === "fulfilled") return;
    const readiness = beforeRetry?.(outcome.reason);
    if (readiness) await Promise.race([readiness, pause(LONGEST_RETRY_DELAY_MS)]);
    await pause(RETRY_DELAY_MS);
    await lease.giveBack().catch(onError);
  }

  /** Gives false if another worker was quicker. */
  async function begin({ ticket: wanted, slot, isReserved }: Choice): Promise<boolean> {
    const lease = await taker.take(wanted);
    if (!lease) return false;
    const { id, lane } = lease.ticket;
    const fits = id === wanted.id || (lane === slot.lane && !isReserved && !held.has(id));
    if (!fits) return lease.giveBack().then(() => false);
    const working = work(lease, slot).finally(() => settling.delete(working));
    settling.add(working);
    return true;
  }

  async function fill(): Promise<void> {
    const line = await queue.line();
    for (const choice of lanes.map((lane) => choose(line, lane))) {
      if (!choice || closing.signal.aborted) continue;
      if (!(await begin(choice))) await delay(RACE_PAUSE_MS);
      wake();
    }
  }

  async function keepFilling(): Promise<void> {
    while (!closing.signal.aborted) {
      news = new AbortController();
      await fill().catch(onError);
      const interval = spareCandidates.size > 0 ? SPARE_DELAY_MS : LOOK_INTERVAL_MS;
      await delay(interval, undefined, { signal: news.signal }).catch(() => undefined);
    }
  }
  const filling = keepFilling();

  return {
    async close() {
      closing.abort();
      wake();
      await filling;
      await Promise.all(settling);
      await taker.close();
    },
  };
}
