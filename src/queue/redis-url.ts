// Reads REDIS_URL. The settings import this, so it must not load ioredis.
import { z } from "zod";

export interface Sentinels {
  addresses: { host: string; port: number }[];
  /** The name under which they watch the primary. */
  name: string;
  username?: string;
  password?: string;
}

export interface RedisTarget {
  /** For ioredis, which reads the user, password, database and options from it. With sentinels its host is unused. */
  url: string;
  sentinels?: Sentinels;
  waitsForReplicas: boolean;
  /** Set if what was read as the host could be part of a password, and so must not be shown. */
  isAmbiguous: boolean;
}

const SENTINEL_PORT = 26_379;
const SCHEME = /^(?<scheme>rediss?)(?<sentinel>\+sentinel)?:\/\/(?<rest>.*)$/is;
const ADDRESS = /^(?<host>\[[\da-f:.]+\]|[^\s:@[\]]*)(?::(?<port>\d*))?$/i;
/** What follows the password. It may hold an `@` only in an option's value. */
const LOCATION = /^(?<hosts>[^/?#@]*)(?<path>\/[^?#@]*)?(?<query>\?[^#@=]*(?:=[^#]*)?)?(?:#[^@]*)?$/;

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // A bare `%`: it was never encoded.
  }
}

function encodeCredentials(text: string): string {
  const [user, ...password] = text.split(":");
  // No encoder leaves these characters, so a `%` beside them is meant as it stands.
  const read = /[/?#]/.test(text) ? String : decoded;
  return text && `${encodeURIComponent(read(user))}:${encodeURIComponent(read(password.join(":")))}@`;
}

/** Passwords are pasted unencoded, so the password ends at the first `@` that a whole location follows. */
function split(rest: string): { credentials: string; hosts: string; path: string; query: string } | undefined {
  for (const start of [0, ...[...rest.matchAll(/@/g)].map(({ index }) => index + 1)]) {
    const { hosts, path = "", query = "" } = LOCATION.exec(rest.slice(start))?.groups ?? {};
    if (hosts?.split(",").every((address) => ADDRESS.test(address) && !address.startsWith(":"))) {
      return { credentials: encodeCredentials(rest.slice(0, Math.max(start - 1, 0))), hosts, path, query };
    }
  }
  return undefined;
}

function readSentinels(hosts: string, name: string, options: URLSearchParams): Sentinels | undefined {
  const addresses = hosts.split(",").map((address) => {
    const { host, port } = ADDRESS.exec(address)!.groups!;
    return { host: host.replace(/^\[|\]$/g, ""), port: Number(port || SENTINEL_PORT) };
  });
  if (!name || addresses.some(({ host, port }) => !host || port > 65_535)) return undefined;
  const [username, password] = ["username", "password"].map((part) => options.get(`sentinel_${part}`) ?? undefined);
  return { addresses, name: decoded(name), username, password };
}

/** The form for Sentinel is that of Python's Redis-Sentinel-Url and of Prefect. Gives nothing for a bad URL. */
export function readRedisUrl(text: string): RedisTarget | undefined {
  // ioredis reads `redis:6379` as a host and a port.
  const { scheme, sentinel, rest } = SCHEME.exec(text.trim().replace(/^(?=rediss?:\d)/, "redis://"))?.groups ?? {};
  const parts = rest === undefined ? undefined : split(rest);
  if (!parts) return undefined;
  const { credentials, hosts, path, query } = parts;
  const options = new URLSearchParams(query);
  const start = `${scheme.toLowerCase()}://${credentials}`;
  const common = { waitsForReplicas: options.get("wait_for_replicas") !== "false", isAmbiguous: query.includes("@") };
  if (!sentinel) {
    const url = start + hosts + path + query;
    return URL.canParse(url) && !hosts.includes(",") ? { ...common, url } : undefined;
  }
  const [, name = "", database = ""] = /^\/([^/]+)(?:\/(\d*))?$/.exec(path) ?? [];
  const sentinels = readSentinels(hosts, name, options);
  return sentinels && { ...common, url: `${start}primary/${database}${query}`, sentinels };
}

export const redisUrlSchema = z
  .string()
  .refine(
    readRedisUrl,
    "give a URL such as redis://127.0.0.1:6379, or redis+sentinel://host:26379,host:26379/master-name",
  );
