// Who may ask, and how often.
import { createHash, timingSafeEqual } from "node:crypto";
import { BlockList, isIP } from "node:net";
import rateLimit from "@fastify/rate-limit";
import type { FastifyRequest } from "fastify";
import { InputError } from "../notices.ts";
import type { ApiKey, Settings } from "../settings.ts";
import { DEFAULT_NAME } from "../store/ids.ts";
import type { Api } from "./context.ts";
import { addExperimentRules, EXPERIMENT_ROUTES, isForExperiments } from "./experiments.ts";
import { Problem } from "./problems.ts";

const loopback = new BlockList();
loopback.addSubnet("127.0.0.0", 8);
loopback.addAddress("::1", "ipv6");

// No message may quote a key.
function checkExperimentKeys({ keys, experimentKeys }: Settings): void {
  const fault = experimentKeys.some(({ key }) => keys.some((each) => each.key === key))
    ? "A key is in both BETARHO_API_KEYS and BETARHO_EXPERIMENT_KEYS. Participants can read an experiment's key, so make a new one for each."
    : experimentKeys.some(({ name }) => !keys.some((each) => each.name === name)) &&
      "A name in BETARHO_EXPERIMENT_KEYS is not in BETARHO_API_KEYS, so nobody could read its logs. Give that name a key there too.";
  if (fault) throw new InputError("invalid_settings", fault);
}

export function refuseOpenService(settings: Settings): void {
  checkExperimentKeys(settings);
  const { host, keys, allowNoKeys } = settings;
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
function refuseOtherSites(request: FastifyRequest, { allowedHosts, corsOrigins }: Settings): void {
  const { headers, method, host } = request;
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
  const isListed = corsOrigins.includes(headers.origin ?? "");
  if (isListed && isForExperiments(request)) return;
  const rule = isListed ? `may only use ${EXPERIMENT_ROUTES}` : "may not use this service";
  throw new Problem(403, "cross_site", `A page from another site ${rule}. Call it from a server or a script.`);
}

export async function addAccessRules(api: Api, settings: Settings): Promise<void> {
  const { keys, experimentKeys, corsOrigins, requestsPerSecond } = settings;
  // First, so that a preflight needs no key, and a page can read every refusal.
  await addExperimentRules(api, corsOrigins);
  await api.register(rateLimit, {
    global: false,
    max: requestsPerSecond,
    timeWindow: 1000,
    keyGenerator({ caller, hasExperimentKey, ip }) {
      // One participant must not use up the others' share, or the lab's.
      if (hasExperimentKey) return `experiment ${caller} ${ip}`;
      return keys.length > 0 && caller ? `key ${caller}` : ip;
    },
  });
  const countRequest = api.createRateLimit();
  const [nameOfKey, nameOfExperimentKey] = [keyFinder(keys), keyFinder(experimentKeys)];
  api.decorateRequest("caller");
  api.decorateRequest("hasExperimentKey", false);
  api.addHook("onRequest", async (request) => {
    if (keys.length === 0) refuseOtherSites(request, settings);
    const { authorization } = request.headers;
    const lab = nameOfExperimentKey(authorization);
    request.hasExperimentKey = lab !== undefined;
    request.caller = keys.length === 0 ? DEFAULT_NAME : (nameOfKey(authorization) ?? lab);
    const rate = await countRequest(request);
    if (!rate.isAllowed && rate.isExceeded) {
      const detail = `That is more than ${requestsPerSecond} requests in a second. Wait a second, and poll less often.`;
      throw new Problem(429, "rate_limited", detail);
    }
    if (request.hasExperimentKey && !isForExperiments(request)) {
      const detail = `An experiment's key is only for ${EXPERIMENT_ROUTES}. Use one of BETARHO_API_KEYS.`;
      throw new Problem(403, "experiment_key", detail);
    }
  });
}

export function requireCaller({ caller }: FastifyRequest): string {
  if (caller !== undefined) return caller;
  throw new Problem(401, "unauthorized", "This needs a known API key, sent as the header `Authorization: Bearer KEY`.");
}
