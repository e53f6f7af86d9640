// Asks the sentinels whether a server is still the primary. In a manual failover the old one is not told for
// several seconds, and meanwhile looks just like a primary whose replica has died.
import { lookup } from "node:dns/promises";
import { Redis } from "ioredis";
import { FAIL_AT_ONCE, SENTINEL_REPLY_MS } from "./redis-client.ts";
import type { Sentinels } from "./redis-url.ts";

export interface SentinelWatch {
  /** False if a replica is being promoted, or has been. Sentinels that do not answer are passed over. */
  isStillPrimary: () => Promise<boolean>;
  close: () => void;
}

interface View {
  epoch: number;
  isPromoting: boolean;
  host: string;
  port: number;
}

async function viewOf(sentinel: Redis, name: string): Promise<View> {
  const [state, [host, port]] = (await Promise.all([
    sentinel.call("sentinel", "master", name),
    // Unlike the state, this names the new primary from the moment that it is promoted.
    sentinel.call("sentinel", "get-master-addr-by-name", name),
  ])) as string[][];
  const field = (key: string): string | undefined => state.find((_, at) => at % 2 === 1 && state[at - 1] === key);
  const isPromoting = ["send_slaveof_noone", "wait_promotion"].includes(field("failover-state") ?? "");
  return { epoch: Number(field("config-epoch")), isPromoting, host, port: Number(port) };
}

async function isAt({ remoteAddress, remotePort }: Redis["stream"], { host, port }: View): Promise<boolean> {
  const addresses = await lookup(host, { all: true }).catch(() => undefined);
  return port === remotePort && (addresses?.some(({ address }) => address === remoteAddress) ?? true);
}

export async function watchSentinels(redis: Redis, { addresses, name }: Sentinels): Promise<SentinelWatch> {
  const { sentinelUsername: username, sentinelPassword: password, sentinelTLS: tls, family } = redis.options;
  const timeouts = { connectTimeout: SENTINEL_REPLY_MS, socketTimeout: SENTINEL_REPLY_MS };
  const options = { ...FAIL_AT_ONCE, ...timeouts, username, password, tls, family, enableReadyCheck: false };
  const sentinels = addresses.map((address) => new Redis({ ...address, ...options }).on("error", () => undefined));
  await Promise.allSettled(sentinels.map((sentinel) => sentinel.connect()));
  return {
    async isStillPrimary() {
      // Only the sentinel that leads a failover knows of it, so all are asked.
      const answers = await Promise.allSettled(sentinels.map((sentinel) => viewOf(sentinel, name)));
      const views = answers.flatMap((answer) => (answer.status === "fulfilled" ? [answer.value] : []));
      const newest = views.toSorted((one, other) => other.epoch - one.epoch).at(0);
      return !newest || (!views.some(({ isPromoting }) => isPromoting) && isAt(redis.stream, newest));
    },
    close: () => sentinels.forEach((sentinel) => sentinel.disconnect()),
  };
}
