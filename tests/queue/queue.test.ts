import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { consume } from "../../src/queue/consume.ts";
import { fairOrder, placesIn } from "../../src/queue/fair-order.ts";
import { newId, ownerNamed } from "../../src/store/ids.ts";
import { freshStorage, modes } from "../support/storage.ts";

const soon = { timeout: 20_000, interval: 5 };
const someIds = (length, name = "default") => Array.from({ length }, () => newId("fit", ownerNamed(name)));

async function setUp(mode) {
  const { queue, reopen, redis } = await freshStorage(mode);
  async function add(ids, lane: "long" | "short" = "long") {
    for (const id of ids) await queue.add({ id, lane });
  }
  async function serve(slots, handle, own = queue) {
    const consumer = await consume(own, { slots, handle, onError: (error) => expect.fail(String(error)) });
    onTestFinished(() => consumer.close());
    return consumer;
  }
  /** Each job runs until the test ends it. */
  async function serveHeld(slots) {
    const running = new Map<string, () => void>();
    const started: string[] = [];
    let isOver = false;
    await serve(slots, async (id) => {
      started.push(id);
      if (!isOver) await new Promise<void>((end) => running.set(id, end));
    });
    onTestFinished(() => {
      isOver = true;
      for (const end of running.values()) end();
    });
    return { started, end: (id) => running.get(id)!() };
  }
  return { queue, reopen, redis, add, serve, serveHeld };
}

describe.each(modes)("the %s queue", (mode) => {
  test("hands out IDs in order, once each, whether added before or after a consumer came", async () => {
    const { add, serve } = await setUp(mode);
    const ids = someIds(4);
    await add([ids[0], ids[1], ids[0], ids[2]]);
    const seen: string[] = [];
    await serve(1, async (id) => {
      await add([id]);
      seen.push(id);
    });
    await add([ids[3]]);
    await expect.poll(() => seen, soon).toEqual(ids);
  });

  test("fills its slots, and no more", async () => {
    const { add, serve } = await setUp(mode);
    await add(someIds(6));
    let [running, most, done] = [0, 0, 0];
    await serve(2, async () => {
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
    const { add, serve } = await setUp(mode);
    const seen: string[] = [];
    await serve(1, async (id) => {
      if (seen.push(id) === 1) throw new Error("Not now.");
    });
    const [id] = someIds(1);
    await add([id]);
    await expect.poll(() => seen, soon).toEqual([id, id]);
  });

  test("a closing consumer finishes what it holds, and leaves the rest to the next", async () => {
    const { add, serve } = await setUp(mode);
    const ids = someIds(2);
    await add(ids);
    const events: string[] = [];
    const first = await serve(1, async (id) => {
      events.push(`first took ${id}`);
      while (!events.includes("closing")) await delay(20);
      events.push("first finished");
    });
    await expect.poll(() => events.length, soon).toBe(1);
    events.push("closing");
    await first.close();
    await serve(1, async (id) => events.push(`second took ${id}`));
    await expect
      .poll(() => events, soon)
      .toEqual([`first took ${ids[0]}`, "closing", "first finished", `second took ${ids[1]}`]);
  });

  test("owners take turns, however many jobs came first, and a dropped job has none", async () => {
    const { queue, add, serve } = await setUp(mode);
    const [many, some, few] = [someIds(5, "many"), someIds(2, "some"), someIds(1, "few")];
    await add([...many, ...some, ...few]);
    await queue.drop({ id: many[1], lane: "long" });
    const order = [many[0], some[0], few[0], many[2], some[1], many[3], many[4]];
    const placeOf = placesIn(queue);
    const places = await Promise.all([...order, many[1]].map((id) => placeOf({ id, createdAt: "" })));
    expect(places).toEqual([1, 2, 3, 4, 5, 6, 7, undefined]);
    const seen: string[] = [];
    await serve(1, async (id) => void seen.push(id));
    await expect.poll(() => seen, soon).toEqual(order);
  });

  test("a short job, and another owner's first job, start beside an endless one, but no more do", async () => {
    const { queue, add, serveHeld } = await setUp(mode);
    const [long, short, other, third] = [someIds(3, "a"), someIds(1, "a"), someIds(2, "b"), someIds(1, "c")];
    const { started, end } = await serveHeld(1);
    await add(long);
    await add(short, "short");
    await expect.poll(() => started.length, soon).toBe(2);
    await add([...other, ...third]);
    await expect.poll(() => new Set(started), soon).toEqual(new Set([long[0], short[0], other[0]]));
    const waiting = fairOrder(await queue.line(), "long").map(({ ticket }) => ticket.id);
    expect(waiting).toEqual([third[0], long[1], other[1], long[2]]);
    end(long[0]);
    await expect.poll(() => started.slice(3), soon).toEqual(third);
  });

  test("an owner whose job got the spare slot cannot take the other one too", async () => {
    const { add, serveHeld } = await setUp(mode);
    const [first, second, later] = [someIds(1, "a"), someIds(2, "b"), someIds(1, "a")];
    const { started, end } = await serveHeld(1);
    await add([...first, ...second]);
    await expect.poll(() => started, soon).toEqual([first[0], second[0]]);
    end(first[0]);
    await delay(200);
    await add(later);
    await expect.poll(() => started.slice(2), soon).toEqual(later);
  });

  test("a job whose retry is put off holds no slot", async () => {
    const { queue, add } = await setUp(mode);
    const [ids, seen] = [someIds(2), [] as string[]];
    async function handle(id) {
      if (seen.push(id) === 1) throw new Error("Not now.");
    }
    const beforeRetry = () => expect.poll(() => seen, soon).toEqual(ids);
    const consumer = await consume(queue, { slots: 1, handle, beforeRetry, onError: () => undefined });
    onTestFinished(() => consumer.close());
    await add(ids);
    await expect.poll(() => seen, soon).toEqual([...ids, ids[0]]);
  });
});

test("an ID whose entry Redis has lost does not block its lane", async () => {
  const { redis, add, serve } = await setUp("redis");
  const [lost, next] = someIds(2);
  await add([lost, next]);
  await redis!.call("del", `betarho:jobs:${lost}.long`);
  const seen: string[] = [];
  await serve(1, async (id) => void seen.push(id));
  await expect.poll(() => seen, soon).toEqual([next]);
});

test("workers that race for the same jobs run each once", async () => {
  const { reopen, add, serve } = await setUp("redis");
  const seen: string[] = [];
  for (let worker = 0; worker < 4; worker++)
    await serve(2, async (id) => void seen.push(await delay(2, id)), (await reopen()).queue);
  const ids = [...someIds(30, "a"), ...someIds(30, "b")];
  await Promise.all([add(ids.slice(0, 40)), add(ids.slice(40), "short")]);
  await expect.poll(() => seen.toSorted(), soon).toEqual(ids.toSorted());
});
