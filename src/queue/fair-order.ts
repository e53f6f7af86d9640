// Whose turn it is. Workers take jobs in this order, and the API tells places by it.
import { ownerOf } from "../store/ids.ts";
import { lanes, type Lane, type Line, type Queue, type Ticket } from "./queue.ts";

const PLACES_REUSE_MS = 250;

/** One owner's part in one lane. */
export const shareOf = ({ id, lane }: Ticket): string => `${lane} ${ownerOf(id)}`;

export interface Turn {
  ticket: Ticket;
  /** How many jobs of its owner run in its lane, or wait before it. */
  ownAhead: number;
}

const byAge = (first: Ticket, second: Ticket): number =>
  first.id.slice(first.id.indexOf("_")) < second.id.slice(second.id.indexOf("_")) ? -1 : 1;

/** The owner with the fewest jobs running goes first, and of equals the one served longest ago. Its oldest job goes. */
export function fairOrder({ waiting, running, servedAt }: Line, lane: Lane): Turn[] {
  const counts = new Map<string, number>();
  function count(ticket: Ticket): Turn & { served: number } {
    const share = shareOf(ticket);
    const ownAhead = counts.get(share) ?? 0;
    counts.set(share, ownAhead + 1);
    return { ticket, ownAhead, served: servedAt.get(share) ?? 0 };
  }
  running.forEach(count);
  return waiting
    .filter((ticket) => ticket.lane === lane)
    .sort(byAge)
    .map(count)
    .sort((first, second) => first.ownAhead - second.ownAhead || first.served - second.served);
}

/** Gives a waiting job's place in its lane, from 1. Polls share one look at the queue. */
export type PlaceFinder = (job: { id: string; createdAt: string }) => Promise<number | undefined>;

export function placesIn(queue: Queue): PlaceFinder {
  let latest: { at: number; places: Promise<Map<string, number>> } | undefined;
  async function look(): Promise<Map<string, number>> {
    const line = await queue.line();
    return new Map(lanes.flatMap((lane) => fairOrder(line, lane).map(({ ticket }, at) => [ticket.id, at + 1])));
  }
  return async ({ id, createdAt }) => {
    const now = Date.now();
    const isNew = now - Date.parse(createdAt) < PLACES_REUSE_MS;
    if (!latest || now - latest.at > PLACES_REUSE_MS || (isNew && !(await latest.places).has(id)))
      latest = { at: now, places: look() };
    return (await latest.places).get(id);
  };
}
