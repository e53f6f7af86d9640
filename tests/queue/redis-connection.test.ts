import { once } from "node:events";
import { connect, createServer, type AddressInfo } from "node:net";
import { pipeline } from "node:stream";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { isStoreFull } from "../../src/store/store.ts";
import { connectTo, idOf, unreachable } from "../support/redis-connection.ts";
import { freePort, startRedis, until } from "../support/redis.ts";
import { forThisTest } from "../support/service.ts";

const forbidden = { name: "OutageError", code: "redis_forbidden" };
const blobs = { draws: new Uint8Array(10) };
const failureOf = (promise) => promise.then(expect.unreachable, (error) => error);
const demote = async (server) => server.call("replicaof", "127.0.0.1", await freePort());

/** An address that can be moved, as a host's is. Open connections stay where they are. */
async function startEndpoint(server) {
  const endpoint = { server, url: "" };
  const front = createServer((socket) =>
    pipeline(socket, connect(endpoint.server.port, "127.0.0.1"), socket, () => {}),
  );
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void front.close());
  endpoint.url = `redis://127.0.0.1:${(front.address() as AddressInfo).port}`;
  return endpoint;
}

test.each([
  ["a command", (redis) => redis.set("betarho:a", 1)],
  ["a script", (redis) => redis.eval('return redis.call("SET", KEYS[1], 1)', 1, "betarho:a")],
  ["a script with flags", (redis) => redis.eval('#!lua\nreturn redis.call("SET", KEYS[1], 1)', 1, "betarho:a")],
  ["a transaction", (redis) => redis.multi().set("betarho:a", 1).exec()],
])("READONLY from %s heals, on a duplicate too", async (_, write) => {
  const [old, promoted] = [await forThisTest(startRedis()), await forThisTest(startRedis())];
  const endpoint = await startEndpoint(old);
  const { redis, explain } = await connectTo(endpoint.url);
  const duplicate = redis.duplicate({ enableOfflineQueue: true, maxRetriesPerRequest: null });
  onTestFinished(() => duplicate.disconnect());
  await duplicate.ping();
  await demote(old);
  endpoint.server = promoted;
  for (const client of [redis, duplicate]) {
    expect(explain(await failureOf(write(client)))).toMatchObject(unreachable);
    await once(client, "ready");
    await write(client);
    expect(await promoted.call("del", "betarho:a")).toBe(1);
  }
});

test("while the server stays a replica, each reconnection waits, and the outage is logged once", async () => {
  const server = await forThisTest(startRedis());
  const { redis, accepts, logged } = await connectTo(server.url);
  const pauses: number[] = [];
  redis.on("reconnecting", (pause) => pauses.push(pause));
  await demote(server);
  await until(async () => (await accepts("a", { blobs })) || pauses.length === 3);
  expect(pauses).toEqual([250, 250, 250]);
  expect(logged("Redis is back")).toEqual([]);
  await server.call("replicaof", "no", "one");
  await until(() => accepts("a"));
  await until(() => logged("Redis is back").length);
  expect(logged("Lost the connection")).toHaveLength(1);
});

test("a closed or silent connection is an outage, even once it is back", async () => {
  const server = await forThisTest(startRedis());
  const { redis, store, explain, isAvailable } = await connectTo(server.url, 1000);
  server.signal("SIGSTOP");
  const errors = [await failureOf(redis.ping()), await failureOf(redis.ping())];
  for (const call of [
    store.read(idOf("a")),
    store.readBlob(idOf("a"), "a"),
    store.list("fit", 1),
    store.remove(idOf("a")),
  ]) {
    await expect(call).rejects.toMatchObject(unreachable);
  }
  server.signal("SIGCONT");
  await until(isAvailable);
  const hasty = redis.duplicate({ commandTimeout: 50, enableOfflineQueue: true }).on("error", () => {});
  errors.push(await failureOf(hasty.blpop("betarho:none", 0)));
  hasty.disconnect();
  redis.disconnect();
  await once(redis, "end");
  errors.push(await failureOf(redis.ping()));
  expect(new Set(errors.map(({ message }) => message)).size).toBe(4);
  for (const error of errors) expect(explain(error)).toMatchObject({ ...unreachable, cause: error });
});

test("NOREPLICAS, BUSY, LOADING, MASTERDOWN and a lost draft are outages, and other errors are not", async () => {
  const settings = ["enable-debug-command yes", "busy-reply-threshold 10", "replica-serve-stale-data no"];
  const server = await forThisTest(startRedis(undefined, { settings }));
  const { redis, store, write, explain } = await connectTo(server.url);
  const other = new Redis(server.url);
  onTestFinished(() => other.disconnect());
  async function expectOutage(word, act) {
    let error;
    await until(() =>
      act().then(
        () => false,
        (thrown) => (error = thrown),
      ),
    );
    expect(error).toMatchObject({ ...unreachable, cause: { message: expect.stringContaining(word) } });
  }
  const read = () => store.read(idOf("a"));

  for (const error of [await failureOf(redis.call("nonsense")), new TypeError("A bug"), "text", undefined]) {
    expect(explain(error)).toBe(error);
  }
  await server.configure("maxmemory", "1");
  expect(isStoreFull(await failureOf(write("a", { blobs })))).toBe(true);
  await server.configure("maxmemory", "0", "min-replicas-to-write", "1");
  for (const more of [{}, { blobs }]) await expectOutage("NOREPLICAS", () => write("a", more));
  await server.configure("min-replicas-to-write", "0");

  // The flush comes just after the draft's first piece.
  await expectOutage("lost part of a write", () => Promise.all([write("a", { blobs }), redis.flushall()]));

  const endless = failureOf(other.eval("while true do end", 0));
  await expectOutage("BUSY", read);
  await redis.script("KILL");
  await endless;

  await other.call("debug", "populate", 500, "key", 1000);
  await server.configure(
    "rdbcompression",
    "no",
    "key-load-delay",
    "1000",
    "loading-process-events-interval-bytes",
    "1024",
  );
  await Promise.all([other.call("debug", "reload"), expectOutage("LOADING", read)]);

  await demote(server);
  await expectOutage("MASTERDOWN", read);
});

test("a permission or password that is withdrawn has a code of its own, is logged once, and heals", async () => {
  const server = await forThisTest(startRedis());
  const allow = (...rules) => server.call("acl", "setuser", "lab", ...rules);
  await allow("on", ">secret", "~*", "+@all");
  const { write, accepts, logged } = await connectTo(`redis://lab:secret@127.0.0.1:${server.port}`);
  for (const rule of ["-eval", "-hset", "resetkeys"]) {
    await allow(rule);
    for (const more of [{}, {}, { blobs }]) await expect(write("a", more)).rejects.toMatchObject(forbidden);
    await allow("~*", "+@all");
  }
  expect(logged("'eval'")).toHaveLength(1);

  await allow("resetpass", ">another");
  await server.call("client", "kill", "user", "lab");
  await until(() => logged("WRONGPASS").length);
  await expect(write("a")).rejects.toMatchObject(forbidden);
  await allow(">secret");
  await until(() => accepts("a"));
  expect(logged("secret")).toEqual([]);
});

test("a pasted password works, and one that may have been misread is not shown as a host", async () => {
  const password = "100%/a?b#c@d";
  const server = await forThisTest(startRedis(undefined, { password }));
  expect(await (await connectTo(`redis://:${password}@127.0.0.1:${server.port}/2`)).write("a")).toBe(true);
  expect(await server.call("info", "keyspace")).toContain("db2:");
  const { message } = await failureOf(connectTo(`redis://:a@127.0.0.1:${await freePort()}?b=c@localhost`));
  expect(message).toMatch(/^Cannot use Redis at REDIS_URL .*%3F.*ECONNREFUSED/);
  expect(message).not.toContain("127.0.0.1");
});

test.each([
  ["lab:wrong-secret@", [], /password is wrong or missing/],
  ["", [], /password is wrong or missing/],
  ["lab:secret@", ["-info"], /lacks a permission .*'info'/],
  ["lab:secret@", ["-eval"], /lacks a permission .*'eval'/],
  ["lab:secret@", ["-@write"], /lacks a permission .*HSET/],
  ["lab:secret@", ["resetkeys", "~other:*"], /lacks a permission .*key.*betarho:\*/],
])("at start, the login %j with %j is refused in one line", async (login, rules, expected) => {
  const server = await forThisTest(startRedis(undefined, { password: "the-owner's" }));
  await server.call("acl", "setuser", "lab", "on", ">secret", "~*", "+@all", ...rules);
  const { name, message } = await failureOf(connectTo(`redis://${login}127.0.0.1:${server.port}`));
  expect(name).toBe("InputError");
  expect(message).toMatch(expected);
  expect(message).not.toMatch(/secret|\n/);
});

test("a database that does not exist is refused", async () => {
  const server = await forThisTest(startRedis());
  await expect(connectTo(`${server.url}/99`)).rejects.toThrow(/^Cannot use Redis at .*out of range/);
});
