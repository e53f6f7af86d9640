/** Each lane has its own slots and threads, so that a short job never waits behind a long one, nor a fit behind a study. */
export const lanes = ["short", "long", "batch"] as const;

export type Lane = (typeof lanes)[number];

/** A job's entry in the queue. All else about it is in the store. */
export interface Ticket {
  id: string;
  lane: Lane;
}

/** The whole queue, of all workers, at one moment. */
export interface Line {
  waiting: Ticket[];
  running: Ticket[];
  /** By `shareOf`: when a job was last taken. */
  servedAt: Map<string, number>;
}

/** A ticket that one worker holds. If the worker dies, the ticket waits again. */
export interface Lease {
  ticket: Ticket;
  finish(): Promise<void>;
  giveBack(): Promise<void>;
}

export interface Taker {
  /** In a race with another worker, it gives nothing, or another ticket than was wanted. */
  take(wanted: Ticket): Promise<Lease | undefined>;
  close(): Promise<void>;
}

/** Holds tickets until they are finished. Their order is that of fair-order.ts. */
export interface Queue {
  /** Does nothing if the ticket is already waiting or held. */
  add(ticket: Ticket): Promise<void>;
  /** Does nothing unless it is waiting. */
  drop(ticket: Ticket): Promise<void>;
  line(): Promise<Line>;
  /** `onWaiting` is called soon after a ticket begins to wait, unless an outage comes between. */
  openTaker(onWaiting: () => void): Promise<Taker>;
  close(): Promise<void>;
}
