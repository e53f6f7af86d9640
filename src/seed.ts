import { randomInt } from "node:crypto";

/** Gives a request a random seed if it has none. These fit R's integers, with room to count on from them. */
export function seeded<Request extends { seed?: number }>(request: Request): Request & { seed: number } {
  return { ...request, seed: request.seed ?? randomInt(2 ** 30) };
}
