import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { newId } from "../../src/store/ids.ts";
import { freshStorage, modes } from "../support/storage.ts";

const soon = { timeout: 20_000, interval: 5 };
const someIds = (length) => Array.from({ length }, () => newId("fit"));

async function consume(queue, concurrency, handle) {
  const consumer = await queue.consume(concurrency, handle);
  onTestFinished(() => consumer.close());
  return consumer;
}

describe.each(modes)("the %s queue", (mode) => {
  test("hands out IDs in order, once each, whether added before or after a consumer came", async () => {
    const queue = (await freshStorage(mode)).queues.fits;
    const ids = someIds(4);
    for (const id of [ids[0], ids[1], ids[0], ids[2]]) await queue.add(id);
    const seen: string[] = [];
    await consume(queue, 1, async (id) => {
      await queue.add(id);
      seen.push(id);
    });
    await queue.add(ids[3]);
    await expect.poll(() => seen, soon).toEqual(ids);
  });

  test("fills its slots, and no more", async () => {
    const queue = (await freshStorage(mode)).queues.fits;
    for (const id of someIds(6)) await queue.add(id);
    let [running, most, done] = [0, 0, 0];
    await consume(queue, 2, async () => {
      most = Math.max(most, ++running);
      while (most < 2) await delay(1);
      await delay(10);
      running--;
      done++;
    });
    await expect.poll(() => done, soon).toBe(6);
    expect(most).toBe(2);
  });

  test("hands an ID out again if its handler rejects", async () => {
    const queue = (await freshStorage(mode)).queues.fits;
    const seen: string[] = [];
    await consume(queue, 1, async (id) => {
      if (seen.push(id) === 1) throw new Error("Not now.");
    });
    const id = newId("fit");
    await queue.add(id);
    await expect.poll(() => seen, soon).toEqual([id, id]);
  });

  test("a closing consumer finishes what it holds, and leaves the rest to the next", async () => {
    const queue = (await freshStorage(mode)).queues.fits;
    const ids = someIds(2);
    for (const id of ids) await queue.add(id);
    const events: string[] = [];
    const first = await consume(queue, 1, async (id) => {
      events.push(`first took ${id}`);
      while (!events.includes("closing")) await delay(20);
      events.push("first finished");
    });
    await expect.poll(() => events.length, soon).toBe(1);
    events.push("closing");
    await first.close();
    await consume(queue, 1, async (id) => events.push(`second took ${id}`));
    await expect
      .poll(() => events, soon)
      .toEqual([`first took ${ids[0]}`, "closing", "first finished", `second took ${ids[1]}`]);
  });
});
