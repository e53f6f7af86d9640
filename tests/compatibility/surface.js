import { readFileSync } from "node:fs";
import { createProgram } from "../../dist/src/cli/program.js";
import { withService } from "../../examples/service.js";
import { commandFacts, typeFacts, withoutProse } from "./promises.js";

export const snapshotFile = new URL("../fixtures/released-surface.json", import.meta.url);

export const releasedSurface = () => JSON.parse(readFileSync(snapshotFile, "utf8"));

export async function currentSurface() {
  const document = await withService(async ({ client }) => (await fetch(`${client.address}/openapi.json`)).json());
  return { types: typeFacts(), commands: commandFacts(createProgram()), openapi: withoutProse(document) };
}
