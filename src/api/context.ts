import type {
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { Logger } from "pino";
import type { Pool } from "../../workers/pool.ts";
import type { Storage } from "../queue/storage.ts";

export type Api = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyInstance["log"],
  ZodTypeProvider
>;

export interface ApiContext {
  storage: Storage;
  /** Runs uploads and checks, on threads that no fit uses. */
  run: Pool["run"];
  log: Logger;
}
