// Tells the errors of an outage, and of a refused user, from the rest.
import type { Notice } from "../notices.ts";

export const UNREACHABLE: Notice = {
  code: "redis_unreachable",
  message: "The service cannot reach Redis. Try again when it is back.",
};

export const FORBIDDEN: Notice = {
  code: "redis_forbidden",
  message: "Redis refuses the service's password, or a command that it needs. The service's log says which.",
};

/** The server is now a replica, so only a new connection can reach the primary. */
export const DEMOTED = /\b(READONLY|MASTERDOWN) |^UNBLOCKED |WAIT cannot be used with replica/;
export const BAD_PASSWORD = /\b(WRONGPASS|NOAUTH) /;
/** Within a script, Redis 7.0 says the second and later versions the third. */
export const NOT_PERMITTED = /\bNOPERM |The user executing the script can't|ACL failure in script/;

// A script or a transaction may put words of its own before the code.
const PASSING = /\b(LOADING|NOREPLICAS|BUSY|TRYAGAIN) |max number of clients reached|Redis lost part of a write/;
// ioredis 6.2 gives most of these neither a class nor a code.
const DISCONNECTED = new RegExp(
  [
    "^Connection (is )?closed",
    "^Stream isn't writeable",
    "^Reached the max retries per request",
    "^Command (timed out|aborted due to connection close|cannot be queued)",
    "^Socket timeout",
    "^All sentinels are unreachable",
  ].join("|"),
);
const NETWORK_CODE = /^(ECONN(REFUSED|RESET|ABORTED)|EPIPE|ETIMEDOUT|E(HOST|NET)(UNREACH|DOWN)|ENOTFOUND|EAI_AGAIN)$/;

/** Why a command failed, in a line that holds no password. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return "";
  // A dropped transaction says only EXECABORT.
  const { previousErrors } = error as { previousErrors?: Error[] };
  // Redis quotes the arguments of a command that it does not know, and that can be AUTH.
  return (previousErrors?.[0] ?? error).message.replace(/, with args beginning with.*|\n.*/s, "");
}

export function isRefusal(error: unknown): boolean {
  return [BAD_PASSWORD, NOT_PERMITTED].some((pattern) => pattern.test(reasonOf(error)));
}

export function isDisconnection(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { name, code = "" } = error as NodeJS.ErrnoException;
  // The class is BullMQ's.
  return name === "ConnectionClosedError" || NETWORK_CODE.test(code) || DISCONNECTED.test(reasonOf(error));
}

export function isOutage(error: unknown): boolean {
  return isDisconnection(error) || [DEMOTED, PASSING].some((pattern) => pattern.test(reasonOf(error)));
}
