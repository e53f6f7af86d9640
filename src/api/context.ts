import type {
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { Logger } from "pino";
import type { Registry } from "prom-client";
import type { Pool } from "../../workers/pool.ts";
import type { Housekeeper } from "../queue/housekeeper.ts";
import type { Storage } from "../queue/storage.ts";
import type { Settings } from "../settings.ts";

export type Api = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyInstance["log"],
  ZodTypeProvider
>;

export interface ApiContext {
  storage: Storage;
  /** Runs an upload or a check of so many bytes, on a thread that neither a fit nor far larger work holds up. */
  runnerFor: (bytes: number) => Pool["run"];
  /** Runs brief work that needs TensorFlow, on a thread that starts when it is first needed. */
  runModel: Pool["run"];
  housekeeper: Housekeeper;
  settings: Settings;
  metrics: Registry;
  /** Aborts when the service begins to shut down. */
  closing: AbortSignal;
  log: Logger;
}

declare module "fastify" {
  interface FastifyRequest {
    /** Under /v1. Its store holds only what the caller may see. */
    context: ApiContext;
    /** The name of the key that came with it. Unset if there are keys and it has none of them. */
    caller?: string;
  }
}
