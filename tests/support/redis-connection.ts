// Servers for the current test, and a connection with its log.
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { openRedis } from "../../src/queue/redis-connection.ts";
import { idFromText } from "../../src/store/ids.ts";
import { awaitSync, startRedis } from "./redis.ts";
import { forThisTest } from "./service.ts";

export const unreachable = { name: "OutageError", code: "redis_unreachable" };
export const idOf = (name) => idFromText("fit", String(name));

export async function connectTo(url, replyTimeout?) {
  const lines: string[] = [];
  const connection = await openRedis(url, pino({}, { write: (line) => lines.push(line) }), replyTimeout);
  onTestFinished(connection.close);
  const write = (name, more = {}) =>
    connection.store.swap(idOf(name), { expected: undefined, record: "kept", ...more });
  return {
    ...connection,
    write,
    /** Whether a write is accepted. It throws any error but an outage. */
    accepts: (name, more = {}) =>
      write(name, more).then(
        () => true,
        (error) => (error.name === "OutageError" ? false : Promise.reject(error)),
      ),
    logged: (text) => lines.filter((line) => line.includes(text)),
  };
}

export async function startPair() {
  const [primary, replica] = [await forThisTest(startRedis()), await forThisTest(startRedis())];
  await replica.call("replicaof", "127.0.0.1", primary.port);
  await awaitSync(primary, replica);
  return { primary, replica };
}
