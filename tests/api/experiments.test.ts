// A page on another origin, in Chromium, and the key that it holds.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchBrowser, small } from "../support/browser.ts";
import { serve } from "../support/in-process.ts";
import { bearer } from "../support/service.ts";
import { zip } from "../formats/support.ts";

const [LAB, EXPERIMENT] = ["lab-key-0123456789", "experiment-key-0123456789"];
const keys = { BETARHO_API_KEYS: `lab:${LAB}`, BETARHO_EXPERIMENT_KEYS: `lab:${EXPERIMENT}` };
const manual = readFileSync(new URL("../../docs/access.md", import.meta.url), "utf8");
const ADVICE = JSON.stringify({ adviser: { phi: 1.4 }, history: [] });

let browser;
beforeAll(async () => void (browser = await launchBrowser()));
afterAll(() => browser.close());

async function openSite() {
  const server = createServer((_, response) => response.setHeader("content-type", "text/html").end("<p>Slots</p>"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://localhost:${(server.address() as AddressInfo).port}`;
  const page = await browser.newPage();
  onTestFinished(async () => {
    await page.close();
    server.close().closeAllConnections();
  });
  await page.goto(origin);
  /** What the page can see of an answer. */
  const ask = (url, key, body?, method = "POST", more = {}) =>
    page.evaluate(
      ([address, init]) =>
        fetch(address, init).then(
          async (response) => ({
            status: response.status,
            code: (await response.json()).code,
            ...Object.fromEntries(response.headers),
          }),
          () => "blocked",
        ),
      [url, { method, body, headers: { ...(key && bearer(key)), "content-type": "application/json", ...more } }],
    );
  return { origin, page, ask };
}

/** Follows the advice for 12 trials, and logs them as jsPsych does. */
const SESSION = `
  const screen = (fields) => ({ ...fields, trial_index: rows.length, time_elapsed: 900 * rows.length, subject: "s01" });
  const [history, rows] = [[], []];
  rows.push(screen({ trial_type: "instructions", view_history: [{ page_index: 0, viewing_time: 800 }], rt: 800 }));
  for (let trial = 0; trial < 12; trial++) {
    const advice = await adviceAfter(history);
    const reward = 35 + 3 * advice + trial;
    history.push({ choice: advice, reward });
    const button = { trial_type: "html-button-response", stimulus: "<p>Pick</p>", response: advice - 1, rt: 500 };
    rows.push(screen({ ...button, task: "choice", arm: advice, advice, reward }));
    rows.push(screen({ trial_type: "html-keyboard-response", stimulus: "+", response: null, rt: null }));
  }
  return saveLog(rows);`;

test.each([
  ["with keys", keys],
  ["without keys", {}],
])("%s, the manual's script gets advice and posts its log, and a page can do no more", async (_, settings) => {
  const [site, stranger] = [await openSite(), await openSite()];
  const service = await serve({ ...settings, BETARHO_CORS_ORIGINS: `${site.origin}/` });
  const script = /```js\n([^]*?)```/.exec(manual)![1];
  const { id } = await site.page.evaluate(
    `(async (SERVICE, KEY) => {${script}${SESSION}})("${service.url}", "${EXPERIMENT}")`,
  );

  for (const [method, path] of [
    ["GET", "datasets"],
    ["DELETE", `datasets/${id}`],
    ["POST", "fits"],
  ])
    expect(await site.ask(`${service.url}/v1/${path}`, LAB, undefined, method), path).toBe("blocked");
  expect(await stranger.ask(`${service.url}/v1/advice`, LAB, ADVICE)).toBe("blocked");

  const lab = service.withHeaders(bearer(LAB));
  const check = await lab.send("POST", `/v1/datasets/${id}/advice-check`, {
    adviser: { phi: 1.4 },
    task: { arms: 10 },
  });
  expect(check.body).toMatchObject({ checked: 12 });
  expect(await lab.get(`/v1/datasets/${id}/trials.csv`)).toContain("\ns01,1,12,");
});

test("a page can read each refusal, and the headers that it needs", async () => {
  const { origin, ask } = await openSite();
  const { url } = await serve({ ...keys, BETARHO_CORS_ORIGINS: origin });
  const [advice, datasets] = [`${url}/v1/advice`, `${url}/v1/datasets`];
  expect(await ask(advice, undefined, ADVICE)).toMatchObject({ status: 401, "x-request-id": expect.any(String) });
  expect(await ask(advice, EXPERIMENT, "{}")).toMatchObject({ status: 400, code: "invalid_request" });
  expect(await ask(advice, EXPERIMENT, ADVICE.padEnd(1_000_001))).toMatchObject({ status: 413, code: "too_large" });
  expect(await ask(datasets, EXPERIMENT, " ".repeat(10_000_001))).toMatchObject({ status: 413, code: "too_large" });
  const post = () => ask(datasets, EXPERIMENT, small, "POST", { "content-type": "text/csv", "idempotency-key": "s01" });
  const { location } = await post();
  expect([location, (await post()).location]).toEqual([expect.stringMatching(/^\/v1\/datasets\/ds_/), location]);

  const slow = await serve({ ...keys, BETARHO_CORS_ORIGINS: origin, BETARHO_RATE_LIMIT: "1" });
  const answers = await Promise.all(Array.from({ length: 20 }, () => ask(`${slow.url}/v1/advice`, EXPERIMENT, ADVICE)));
  expect(answers).toContainEqual(expect.objectContaining({ status: 429, "retry-after": "1" }));
  expect((await slow.withHeaders(bearer(LAB)).send("GET", "/v1/fits")).status).toBe(200);
});

test("outside a browser too, an experiment's key opens no other route", async () => {
  const service = await serve(keys);
  const experiment = service.withHeaders(bearer(EXPERIMENT));
  const id = await experiment.upload(small);
  const { paths } = await service.get("/openapi.json");
  const open: string[] = [];
  for (const [path, methods] of Object.entries<object>(paths))
    for (const method of Object.keys(methods)) {
      const { body } = await experiment.send(method.toUpperCase(), path.replace("{id}", id));
      if (body.code !== "experiment_key") open.push(`${method} ${path}`);
    }
  expect(open.sort()).toEqual(["post /v1/advice", "post /v1/datasets"]);
  const packed = await experiment.send("POST", "/v1/datasets", zip({ "log.csv": small }), "text/csv");
  expect([packed.status, packed.body.code]).toEqual([403, "experiment_key"]);
});

test("an experiment's key cannot store far more than it sends", async () => {
  const service = await serve(keys);
  const wide = Object.fromEntries(Array.from({ length: 1000 }, (_, at) => [`c${at}`, 1]));
  const log = [wide, ...Array(10_000).fill({ c0: 2 })];
  const post = (key) => service.withHeaders(bearer(key)).send("POST", "/v1/datasets?kind=table", log);
  expect((await post(EXPERIMENT)).body).toMatchObject({ status: 413, detail: expect.stringContaining("cells") });
  expect((await post(LAB)).status).toBe(201);
});

test("without keys, a listed origin's requests that need no preflight are refused on other routes", async () => {
  const origin = "https://experiments.test";
  const service = await serve({ BETARHO_CORS_ORIGINS: origin });
  const { status, headers } = await service.withHeaders({ origin }).send("GET", "/v1/datasets");
  expect([status, headers.get("access-control-allow-origin")]).toEqual([403, null]);
  const unlisted = await service
    .withHeaders({ origin: `${origin}:8443` })
    .send("POST", "/v1/datasets", small, "text/plain");
  expect(unlisted.body.code).toBe("cross_site");
});

test.each([
  [{ ...keys, BETARHO_EXPERIMENT_KEYS: `lab:${LAB}` }, "A key is in both"],
  [{ ...keys, BETARHO_EXPERIMENT_KEYS: `other:${EXPERIMENT}` }, "nobody could read its logs"],
  [{ ...keys, BETARHO_API_KEYS: "" }, "nobody could read its logs"],
  [{ BETARHO_CORS_ORIGINS: "*" }, "with no *"],
  [{ BETARHO_CORS_ORIGINS: "https://*.lab.test" }, "with no *"],
])("the service does not start with %j", async (settings, message) => {
  await expect(serve(settings)).rejects.toThrow(message);
});
