// Makes the client, and says in one line why it cannot be used, if that is so.
import { isIP } from "node:net";
import { Redis, type RedisOptions } from "ioredis";
import type { Logger } from "pino";
import { InputError } from "../notices.ts";
import { BAD_PASSWORD, DEMOTED, NOT_PERMITTED, reasonOf } from "./redis-errors.ts";
import type { RedisTarget, Sentinels } from "./redis-url.ts";

const RECONNECT_INTERVAL_MS = 250;
export const SENTINEL_REPLY_MS = 2000;

/** In an outage commands fail at once, while the connection keeps trying to come back. */
export const FAIL_AT_ONCE = {
  lazyConnect: true,
  enableOfflineQueue: false,
  maxRetriesPerRequest: 0,
  retryStrategy: () => RECONNECT_INTERVAL_MS,
} satisfies RedisOptions;

// Writes nothing, so it runs on a full Redis too. It asks only for what every process needs.
const CHECK_PERMISSIONS = `
redis.call("HGET", KEYS[1], "record")
local needs = {{"HSET", KEYS[1], "a", "a"}, {"ZADD", KEYS[1], "0", "a"}, {"EVALSHA", "a", "0"}}
for _, command in ipairs(redis.acl_check_cmd and needs or {}) do
  if not redis.acl_check_cmd(unpack(command)) then
    return redis.error_reply("NOPERM The user may not run " .. command[1])
  end
end`;

/** Node sends no server name unless it is told one, and RFC 6066 allows no IP address as one. */
const serverName = (host = ""): { servername?: string } => (isIP(host) ? {} : { servername: host });

function sentinelOptions({ addresses, name, username, password }: Sentinels, usesTls: boolean): RedisOptions {
  return {
    sentinels: addresses,
    name,
    sentinelUsername: username,
    sentinelPassword: password,
    // Listens for +switch-master, since an old primary may hang, or go on taking writes.
    failoverDetector: true,
    sentinelRetryStrategy: () => RECONNECT_INTERVAL_MS,
    sentinelReconnectStrategy: () => SENTINEL_REPLY_MS,
    sentinelCommandTimeout: SENTINEL_REPLY_MS,
    // The sentinels name a dead primary until they have replaced it.
    connectTimeout: 3000,
    ...(usesTls && {
      tls: {},
      sentinelTLS: {},
      enableTLSForSentinelMode: true,
      // ioredis hands what this gives to tls.connect, and has no other way to name each server.
      natMap(address: string) {
        const [host, port] = address.split(/:(?=\d+$)/);
        return { host, port: Number(port), ...serverName(host) };
      },
    }),
  };
}

/** All is set through options, since those are what `duplicate` copies. The URL's own options win. */
function createClient({ url, sentinels }: RedisTarget, more: RedisOptions): Redis {
  const redis = new Redis(url, {
    ...FAIL_AT_ONCE,
    // A host moves its address to the new primary, but leaves open connections with the old one.
    reconnectOnError: ({ message }) => DEMOTED.test(message),
    ...(sentinels && sentinelOptions(sentinels, url.startsWith("rediss:"))),
    ...more,
  });
  const { options } = redis;
  if (options.tls && !sentinels) options.tls = { ...serverName(options.host), ...Object(options.tls) };
  return redis;
}

function diagnose(error: NodeJS.ErrnoException): string {
  const reason = reasonOf(error);
  const fromSentinels = reason.startsWith("All sentinels");
  if (BAD_PASSWORD.test(reason)) {
    return fromSentinels
      ? "the sentinels' password is wrong or missing. Give it as ?sentinel_password= in REDIS_URL, percent-encoded."
      : "the user name or password is wrong or missing. Correct REDIS_URL, writing a % in the password as %25.";
  }
  if (NOT_PERMITTED.test(reason)) {
    const refusal = reason.replace(/^.*Last error: |\.? script: .*|\.$/g, "");
    return `its user lacks a permission (${refusal}). Grant the commands in docs/redis.md, and the keys betarho:*.`;
  }
  if (fromSentinels) {
    const cause = /Last error: (.*?)\.?$/.exec(reason)?.[1] ?? "none answered";
    return `no sentinel gave its address (${cause}). Start them, or correct REDIS_URL.`;
  }
  if (/CERT|UNABLE_TO_VERIFY/.test(error.code ?? "")) {
    return `its certificate is not trusted (${error.code}). Use the name that it holds, and set NODE_EXTRA_CA_CERTS for a private CA.`;
  }
  // A system error's message repeats the host.
  return `${error.code ?? reason.replace(/\.$/, "")}. Start it, or correct REDIS_URL.`;
}

function placeOf({ sentinels, isAmbiguous }: RedisTarget, { host, port, path }: RedisOptions): string {
  if (isAmbiguous) return "REDIS_URL (if its password holds a ?, write that as %3F)";
  return (sentinels?.addresses ?? [{ host, port }]).map((each) => path ?? `${each.host}:${each.port}`).join(",");
}

async function open(
  target: RedisTarget,
  options: RedisOptions,
  check: (redis: Redis) => Promise<unknown>,
): Promise<Redis> {
  const redis = createClient(target, options);
  try {
    await new Promise((resolve, reject) => {
      // The event holds the cause, and `connect` only that it closed. A database number that does not exist raises
      // only the event, and would leave us in database 0.
      redis.on("error", reject).connect().then(resolve, reject);
    });
    await check(redis);
    return redis;
  } catch (error) {
    redis.disconnect();
    const problem = diagnose(error as Error);
    throw new InputError("redis_unreachable", `Cannot use Redis at ${placeOf(target, redis.options)}: ${problem}`);
  }
}

/** Reads INFO, since hosted services often forbid CONFIG. */
async function warnOfDataLoss(redis: Redis, log: Logger): Promise<void> {
  const info = await redis.info();
  const policy = /^maxmemory_policy:(\S+)/m.exec(info)?.[1];
  if (policy !== "noeviction") {
    log.warn(`Redis may evict datasets and fits (maxmemory-policy is ${policy}). Set it to noeviction`);
  }
  if (!/^aof_enabled:1/m.test(info)) {
    log.warn("Redis does not persist each write, and loses datasets and fits if it is killed. Set appendonly yes");
  }
  if (/^role:slave/m.test(info)) log.warn("Redis is a replica. Point REDIS_URL at the primary, or at its sentinels");
}

/** With `socketTimeout`, a Redis that is silent for so many milliseconds counts as out of reach. */
export async function connect(target: RedisTarget, log: Logger, socketTimeout?: number): Promise<Redis> {
  // ioredis's ready check prints a warning of its own if INFO is forbidden, so that is tried without it first.
  const trial = await open(target, { socketTimeout, enableReadyCheck: false }, (redis) => warnOfDataLoss(redis, log));
  trial.disconnect();
  return open(target, { socketTimeout }, (redis) => redis.eval(CHECK_PERMISSIONS, 1, "betarho:item:probe"));
}

/** With sentinels, ioredis stops for good if it is told this while it looks for the primary. */
export function reconnect(redis: Redis): void {
  if (redis.status === "ready") redis.disconnect(true);
}
