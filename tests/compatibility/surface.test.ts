import { expect, test } from "vitest";
import { lostFacts } from "./promises.js";
import { currentSurface, releasedSurface } from "./surface.js";

test("every released route, field, type and flag is still there, and every new one is recorded", async () => {
  const [released, current] = [releasedSurface(), await currentSurface()];
  expect(lostFacts(released, current), "A breaking change").toEqual([]);
  expect(lostFacts(current, released), "Record these with `npm run snapshot`").toEqual([]);
});

const json = ({ content }) => content["application/json"].schema;
const request = ({ openapi }) => json(openapi.paths["/v1/fits"].post.requestBody);
const reply = ({ openapi }) => json(openapi.paths["/v1/fits/{id}"].get.responses[200]);

test.each([
  ["a route goes", true, (surface) => delete surface.openapi.paths["/v1/models"]],
  ["a request field goes", true, (surface) => delete request(surface).properties.seed],
  ["a request field becomes required", true, (surface) => request(surface).required.push("seed")],
  ["a limit tightens", true, (surface) => (request(surface).properties.seed.maximum = 9)],
  ["an option goes", true, (surface) => request(surface).properties.engine.enum.pop()],
  ["a response field becomes optional", true, (surface) => reply(surface).required.pop()],
  ["a response field changes type", true, (surface) => (reply(surface).properties.id.type = "number")],
  ["an export goes", true, (surface) => surface.types.shift()],
  ["a request field is added", false, (surface) => (request(surface).properties.more = { type: "string" })],
  ["a response field is added", false, (surface) => reply(surface).required.push("more")],
])("when %s, a break is %s", (_, breaks, change) => {
  const changed = releasedSurface();
  change(changed);
  expect(lostFacts(releasedSurface(), changed).length > 0).toBe(breaks);
});
