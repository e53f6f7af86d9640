// A queue in memory. It needs no file of its own: Jobs.resume refills it from the store after a restart.
import { RETRY_DELAY_MS, type Queue } from "./queue.ts";

export function createLocalQueue(): Queue {
  const known = new Set<string>();
  const waiting: string[] = [];
  const consumers = new Set<() => void>();

  function offer(id: string): void {
    waiting.push(id);
    for (const take of consumers) take();
  }

  return {
    async add(id) {
      if (known.has(id)) return;
      known.add(id);
      offer(id);
    },

    async consume(concurrency, handle) {
      const running = new Set<Promise<unknown>>();
      function take(): void {
        if (!consumers.has(take)) return;
        for (const id of waiting.splice(0, concurrency - running.size)) {
          const handled = Promise.resolve(id)
            .then(handle)
            .then(
              () => known.delete(id),
              () => setTimeout(offer, RETRY_DELAY_MS, id).unref(),
            )
            .finally(() => {
              running.delete(handled);
              take();
            });
          running.add(handled);
        }
      }
      consumers.add(take);
      take();
      return {
        async close() {
          consumers.delete(take);
          await Promise.all(running);
        },
      };
    },

    close: async () => consumers.clear(),
  };
}
