// Who may ask, and how often.
import { createHash, timingSafeEqual } from "node:crypto";
import { BlockList, isIP } from "node:net";
import rateLimit from "@fastify/rate-limit";
import type { FastifyRequest } from "fastify";
import { InputError } from "../notices.ts";
import type { ApiKey, Settings } from "../settings.ts";
import { DEFAULT_NAME } from "../store/ids.ts";
import type { Api } from "./context.ts";
import { Problem } from "./problems.ts";

const loopback = new BlockList();
loopback.addSubnet("127.0.0.0", 8);
loopback.addAddress("::1", "ipv6");

export function refuseOpenService({ host, keys, allowNoKeys }: Settings): void {
  const isLoopback = host === "localhost" || loopback.check(host, isIP(host) === 6 ? "ipv6" : "ipv4");
  if (isLoopback || keys.length > 0 || allowNoKeys) return;
  throw new InputError(
    "invalid_settings",
    `With HOST=${host} and no keys, anyone on the network could read participants' data. ` +
      "Set BETARHO_API_KEYS, or BETARHO_ALLOW_NO_KEYS=true if something else keeps strangers out.",
  );
}

/** Every key is compared, as a hash, so that the time tells neither its length nor its place. */
function keyFinder(keys: ApiKey[]): (authorization?: string) => string | undefined {
  const hash = (key: string): Buffer => createHash("sha256").update(key).digest();
  const known = keys.map(({ name, key }) => ({ name, digest: hash(key) }));
  return (authorization = "") => {
    const given = hash(/^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? "");
    return known.filter(({ digest }) => timingSafeEqual(digest, given))[0]?.name;
  };
}

/** Without keys, being on this machine is the only credential, and any page in its browser has that. */
function refuseOtherSites({ headers, method, host }: FastifyRequest, allowedHosts: string[]): void {
  // A stranger can point a public name at this machine (DNS rebinding), but not an address or a name without dots.
  const name = URL.parse(`http://${host}`)?.hostname ?? "";
  if (name.includes(".") && !isIP(name) && !name.endsWith(".localhost") && !allowedHosts.includes(name)) {
    const detail = "Without keys, the service does not answer to this host name. Add it to BETARHO_ALLOWED_HOSTS.";
    throw new Problem(403, "host_not_allowed", detail);
  }
  const origin = headers.origin === undefined ? undefined : URL.parse(headers.origin);
  const isOwnOrigin = origin === undefined || origin?.host === host || allowedHosts.includes(origin?.hostname ?? "");
  const isOwnSite = [undefined, "same-origin", "none"].includes(headers["sec-fetch-site"]);
  // Following a link shows the other site nothing.
  const isLink = method === "GET" && headers["sec-fetch-dest"] === "document";
  if (isOwnOrigin && (isOwnSite || isLink)) return;
  throw new Problem(
    403,
    "cross_site",
    "A page from another site may not use this service. Call it from a server or a script.",
  );
}

export async function addAccessRules(api: Api, { keys, allowedHosts, requestsPerSecond }: Settings): Promise<void> {
  await api.register(rateLimit, {
    global: false,
    max: requestsPerSecond,
    timeWindow: 1000,
    keyGenerator: ({ caller, ip }) => (keys.length > 0 && caller ? `key ${caller}` : ip),
  });
  const countRequest = api.createRateLimit();
  const nameOfKey = keyFinder(keys);
  api.decorateRequest("caller");
  api.addHook("onRequest", async (request) => {
    if (keys.length === 0) refuseOtherSites(request, allowedHosts);
    request.caller = keys.length === 0 ? DEFAULT_NAME : nameOfKey(request.headers.authorization);
    const rate = await countRequest(request);
    if (rate.isAllowed || !rate.isExceeded) return;
    const detail = `That is more than ${requestsPerSecond} requests in a second. Wait a second, and poll less often.`;
    throw new Problem(429, "rate_limited", detail);
  });
}

export function requireCaller({ caller }: FastifyRequest): string {
  if (caller !== undefined) return caller;
  throw new Problem(401, "unauthorized", "This needs a known API key, sent as the header `Authorization: Bearer KEY`.");
}
