import { expect, test } from "vitest";
import { connectTo, idOf, startPair, unreachable } from "../support/redis-connection.ts";
import { until } from "../support/redis.ts";
import { startSentinels } from "../support/sentinel.ts";
import { forThisTest } from "../support/service.ts";

const isWaiting = async (server) => (await server.call("client", "list")).match(/flags=b .* cmd=wait /);

test("a swap or a removal waits for the replica, and reads and progress do not", async () => {
  const { primary, replica } = await startPair();
  const { store, write } = await connectTo(primary.url);
  await write("old");
  for (const act of [() => write("new"), () => store.remove(idOf("old"))]) {
    replica.signal("SIGSTOP");
    let isDone = false;
    const acting = act().then(() => (isDone = true));
    await until(() => isWaiting(primary));
    await write("progress", { mayBeLost: true });
    expect(await store.read(idOf("progress"))).toBe("kept");
    expect(isDone).toBe(false);
    replica.signal("SIGCONT");
    await acting;
  }
  expect(await replica.call("exists", `betarho:item:${idOf("new")}`)).toBe(1);

  await primary.configure("maxmemory", "1");
  expect(await store.remove(idOf("new"))).toBe("kept");
  expect(await primary.call("info", "errorstats")).not.toContain("OOM");
});

test("a write whose primary dies before the replica answers is not accepted", async () => {
  const { primary, replica } = await startPair();
  const { accepts } = await connectTo(primary.url);
  replica.signal("SIGSTOP");
  const accepting = accepts("a");
  await until(() => isWaiting(primary));
  await primary.halt();
  expect(await accepting).toBe(false);
});

test("a primary whose replica hangs or dies goes on serving, unless it is set to need one", async () => {
  const { primary, replica } = await startPair();
  const { write, accepts } = await connectTo(primary.url);
  replica.signal("SIGSTOP");
  expect(await Promise.all(Array.from({ length: 50 }, (_, at) => write(at)))).not.toContain(false);
  // Redis itself still counts the silent replica, and so takes the write.
  await primary.configure("min-replicas-to-write", "1", "min-replicas-max-lag", "60");
  const accepting = accepts("unsafe");
  await until(() => isWaiting(primary));
  await replica.halt();
  expect(await accepting).toBe(false);
  await primary.configure("min-replicas-to-write", "0");
  expect(await write("alone")).toBe(true);
});

test("where WAIT is forbidden or turned off, writes go through", async () => {
  const { primary } = await startPair();
  await primary.call("acl", "setuser", "default", "-wait");
  for (const [query, warnings] of [["", 1] as const, ["?wait_for_replicas=false", 0] as const]) {
    const { write, logged } = await connectTo(primary.url + query);
    expect([await write(`a${query}`), await write(`b${query}`)]).toEqual([true, true]);
    expect(logged("a failover may lose writes")).toHaveLength(warnings);
  }
});

test(
  "with Sentinel, no accepted write is lost to a manual failover, a kill or a hang",
  { tags: ["slow"] },
  async () => {
    const group = await forThisTest(startSentinels({ password: "100%", sentinelPassword: "a#b" }));
    await expect(connectTo(group.url.replace("a%23b", "wrong"))).rejects.toThrow(/the sentinels' password is wrong/);
    await expect(connectTo(group.url.replace("/betarho", "/other"))).rejects.toThrow(/No such master/);
    const { redis, store, accepts } = await connectTo(group.url);
    const accepted: number[] = [];
    let count = 0;

    /** Keeps writing through a fault, until the other server has accepted a write. */
    async function writeThrough(fault) {
      const old = await group.primary();
      const writing = until(async () => {
        const name = count++;
        return (await accepts(name)) && accepted.push(name) && redis.stream.remotePort !== old.port;
      });
      await Promise.all([writing, fault(old)]);
      for (const name of accepted) expect(await store.read(idOf(name)), `write ${name}`).toBe("kept");
      return old;
    }

    await writeThrough(() => group.killPrimary());
    await group.revive();
    const replaced = await writeThrough(() => group.sentinels[2].call("sentinel", "failover", "betarho"));
    await replaced.call("replicaof", "127.0.0.1", (await group.primary()).port);
    await group.settle();
    // This connection has no timeout, so only the sentinels' announcement can free it.
    await writeThrough((old) => old.signal("SIGSTOP"));

    await Promise.all(group.sentinels.map((sentinel) => sentinel.halt()));
    await until(() => accepts("without sentinels"));
    await expect(connectTo(group.url)).rejects.toMatchObject({ ...unreachable, name: "InputError" });
  },
);
