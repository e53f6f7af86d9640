// A queue in memory. It needs no file of its own: the housekeeper refills it from the store after a restart.
import { shareOf } from "./fair-order.ts";
import type { Queue, Ticket } from "./queue.ts";

export function createLocalQueue(): Queue {
  const [waiting, running] = [new Map<string, Ticket>(), new Map<string, Ticket>()];
  const servedAt = new Map<string, number>();
  const listeners = new Set<() => void>();

  async function add(ticket: Ticket): Promise<void> {
    if (waiting.has(ticket.id) || running.has(ticket.id)) return;
    waiting.set(ticket.id, ticket);
    for (const listener of listeners) listener();
  }

  return {
    add,
    drop: async ({ id }) => void waiting.delete(id),
    line: async () => ({ waiting: [...waiting.values()], running: [...running.values()], servedAt }),

    async openTaker(onWaiting) {
      listeners.add(onWaiting);
      return {
        async take(ticket) {
          if (!waiting.delete(ticket.id)) return undefined;
          running.set(ticket.id, ticket);
          servedAt.set(shareOf(ticket), performance.now());
          const finish = async (): Promise<void> => void running.delete(ticket.id);
          return { ticket, finish, giveBack: () => finish().then(() => add(ticket)) };
        },
        close: async () => void listeners.delete(onWaiting),
      };
    },

    close: async () => listeners.clear(),
  };
}
