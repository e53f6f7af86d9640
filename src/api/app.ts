import { randomUUID } from "node:crypto";
import { fastify, LogController, type FastifyBaseLogger, type FastifyReply, type FastifyRequest } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import { z } from "zod";
import { ownerNamed } from "../store/ids.ts";
import { ownedBy } from "../store/owned-store.ts";
import { addAccessRules, requireCaller } from "./access.ts";
import { addAnalysisRoutes } from "./analyses.ts";
import { addComparisonRoutes } from "./comparisons.ts";
import type { Api, ServiceContext } from "./context.ts";
import { addDatasetRoutes } from "./datasets.ts";
import { addExportRoutes } from "./exports.ts";
import { addFitRoutes } from "./fits.ts";
import { parseJsonBody } from "./json-body.ts";
import { addModelRoutes } from "./models.ts";
import { addMonitoringRoutes, recordRequests } from "./monitoring.ts";
import { addDocumentation } from "./openapi.ts";
import { Problem, problemOf, refuseConnection, sendProblem } from "./problems.ts";
import { addResultRoutes } from "./results.ts";
import { addSimulationRoutes } from "./simulations.ts";
import { addReadAgainRoutes } from "./upload/read-again.ts";
import { addUploadRoutes } from "./upload/route.ts";
import { LARGEST_REQUEST, validatorOf } from "./validator.ts";
import { addWebPage } from "./web-page.ts";

function createServer({ log, settings }: ServiceContext): Api {
  function handleError(error: Error, request: FastifyRequest, reply: FastifyReply): void {
    const problem = problemOf(error, request);
    if (problem) return sendProblem(reply, problem);
    request.log.error({ err: error }, "Unexpected error in a request");
    const detail = `The service could not answer. Its log has the cause, under the request ID ${request.id}.`;
    sendProblem(reply, new Problem(500, "internal_error", detail));
  }

  const api = fastify({
    loggerInstance: log as FastifyBaseLogger,
    logController: new LogController({ disableRequestLogging: true }),
    genReqId: () => randomUUID(),
    bodyLimit: LARGEST_REQUEST,
    // Fastify's handlerTimeout would also cut off event streams and long downloads, so threads.ts limits the work.
    requestTimeout: 1000 * settings.requestSeconds,
    http: { requestTimeout: 1000 * settings.requestSeconds, connectionsCheckingInterval: 1000 },
    clientErrorHandler: (error, socket) => refuseConnection(error, socket, settings.requestSeconds),
    frameworkErrors: handleError,
    // Fastify's own 503 is no problem document, and all that a request needs closes after the server does.
    return503OnClosing: false,
  }).withTypeProvider<ZodTypeProvider>();

  api.setErrorHandler(handleError);
  api.setNotFoundHandler(({ method, url }, reply) => {
    const detail = `There is no route ${method} ${url.slice(0, 200)}. The page /docs lists those there are.`;
    sendProblem(reply, new Problem(404, "route_not_found", detail));
  });

  api.removeAllContentTypeParsers();
  api.addContentTypeParser("application/json", { parseAs: "buffer" }, async (_: FastifyRequest, bytes: Buffer) =>
    parseJsonBody(bytes),
  );
  api.setValidatorCompiler<z.ZodType>(({ schema }) => validatorOf(schema));
  // Responses are not checked at run time: what an earlier release stored must still be served.
  api.setSerializerCompiler(() => (response) => JSON.stringify(response));
  return api;
}

async function addVersionOne(api: Api, context: ServiceContext): Promise<void> {
  // An option that a route does not have is refused, not ignored.
  api.addHook("onRoute", ({ schema }) => {
    if (schema) schema.querystring ??= z.strictObject({});
  });
  api.decorateRequest("context");
  api.addHook("onRequest", async (request) => {
    const owner = ownerNamed(requireCaller(request));
    const storage = { ...context.storage, store: ownedBy(owner, context.storage.store) };
    request.context = { ...context, ...context.threads.runnersOf(owner), storage };
  });
  void api.register(addUploadRoutes);
  addDatasetRoutes(api);
  addReadAgainRoutes(api);
  addModelRoutes(api);
  addFitRoutes(api);
  addResultRoutes(api);
  addExportRoutes(api);
  addComparisonRoutes(api);
  addSimulationRoutes(api);
  addAnalysisRoutes(api);
}

export async function createApi(context: ServiceContext): Promise<Api> {
  const api = createServer(context);
  recordRequests(api, context);
  await addAccessRules(api, context.settings);
  await addDocumentation(api);
  await addWebPage(api);
  await api.register((scope) => addVersionOne(scope, context), { prefix: "/v1" });
  addMonitoringRoutes(api, context);
  return api;
}
