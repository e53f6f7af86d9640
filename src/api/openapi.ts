// The OpenAPI document and its page, generated from the routes' zod schemas.
import swagger from "@fastify/swagger";
import swaggerUi from "@fastify/swagger-ui";
import { createJsonSchemaTransform, type jsonSchemaTransform } from "fastify-type-provider-zod";
import { description, version } from "../version.ts";
import type { Api } from "./context.ts";

export const documentRoute: typeof jsonSchemaTransform = createJsonSchemaTransform({
  zodToJsonConfig: {
    override({ zodSchema, jsonSchema }) {
      const definition = zodSchema._zod.def;
      // Later releases add fields to responses, which a generated client must not refuse.
      if (definition.type === "object" && !definition.catchall) delete jsonSchema.additionalProperties;
      // @fastify/swagger reads this as "no body".
      if (definition.type === "undefined") jsonSchema.type = "null";
    },
  },
});

export async function addDocumentation(api: Api): Promise<void> {
  await api.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "betarho", version, description },
      components: {
        securitySchemes: { key: { type: "http", scheme: "bearer", description: "Where the service has keys." } },
      },
      security: [{ key: [] }, {}],
    },
    transform: documentRoute,
  });
  await api.register(swaggerUi, { routePrefix: "/docs", theme: { title: "betarho API" } });
  api.get("/openapi.json", { schema: { hide: true } }, async () => api.swagger());
}
