// Retries, events, limits, lanes and deletion, in both modes.
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { serve } from "../support/in-process.ts";
import { fixturePath } from "../support/reference.ts";
import { bearer, endlessMethod, isSampling } from "../support/service.ts";
import { modes } from "../support/storage.ts";

const small = readFileSync(fixturePath("small.csv"));

describe.each(modes)("in %s mode", (mode) => {
  test("an Idempotency-Key makes one item, however often and closely it is sent", async () => {
    const service = await serve({}, mode);
    const post = (key, path, body, type?) =>
      service.withHeaders({ "idempotency-key": key }).send("POST", `/v1/${path}`, body, type);
    async function once(key, path, body, type?) {
      const replies = await Promise.all([1, 2, 3].map(() => post(key, path, body, type)));
      replies.push(await post(key, path, body, type));
      expect(replies.map(({ status }) => status < 300)).toEqual([true, true, true, true]);
      expect(new Set(replies.map((reply) => JSON.stringify([reply.body.id, reply.body.request]))).size).toBe(1);
      return replies[0].body;
    }
    const { id: dataset } = await once("upload", "datasets", small, "text/csv");
    expect((await post("fit", "fits", { dataset, model: "beta", where: { phase: 9 } })).status).toBe(422);
    const { id } = await once("fit", "fits", { dataset, model: "beta" });
    const study = await once("study", "studies", { dataset });
    expect((await service.get("/v1/fits")).items).toHaveLength(1 + study.fits.length);

    const reused = [
      await post("fit", "fits", { dataset, model: "rho" }),
      await post("upload", "datasets", `${String(small)}\n`, "text/csv"),
    ];
    expect(reused.map(({ body }) => body.code)).toEqual(["idempotency_key_reused", "idempotency_key_reused"]);
    await service.send("DELETE", `/v1/fits/${id}`);
    expect((await post("fit", "fits", { dataset, model: "beta" })).status).toBe(410);
  });

  test("a full queue refuses until a job ends, and a cascade leaves nothing", async () => {
    const service = await serve({ BETARHO_QUEUE_LIMIT: "3" }, mode);
    const dataset = await service.upload(small);
    const request = { dataset, model: "beta" };
    const [fit, spare] = [await service.submit(request), await service.submit(request)];
    expect((await service.send("POST", "/v1/studies", { dataset })).status).toBe(202);
    expect((await service.send("POST", "/v1/checks", { fit })).body).toMatchObject({ status: 429, code: "queue_full" });
    await service.send("POST", `/v1/fits/${spare}/cancel`);
    expect((await service.send("POST", "/v1/checks", { fit })).status).toBe(202);

    expect((await service.send("DELETE", `/v1/datasets/${dataset}?cascade=true`)).status).toBe(204);
    const left = service.redis
      ? await service.redis.call("keys", "betarho:i[tn]*")
      : readdirSync(service.folder, { recursive: true }).filter((name) => name.includes("_"));
    expect(left).toEqual([]);
  });

  test("a cascade that races with new jobs leaves none behind", async () => {
    const service = await serve({}, mode);
    const dataset = await service.upload(small);
    const fit = await service.submit({ dataset, model: "beta" });
    const posts = Array.from({ length: 30 }, (_, at) =>
      at % 5
        ? service.send("POST", "/v1/fits", { dataset, model: "beta" })
        : service.send("POST", "/v1/checks", { fit }),
    );
    await Promise.race(posts);
    expect((await service.send("DELETE", `/v1/datasets/${dataset}?cascade=true`)).status).toBe(204);
    const refusals = (await Promise.all(posts)).filter(({ status }) => status !== 202);
    expect(refusals.length).toBeGreaterThan(0);
    for (const { body } of refusals) expect(body.code).toMatch(/^(dataset_deleted|(dataset|fit)_not_found)$/);
    for (const path of ["fits", "checks"]) expect((await service.get(`/v1/${path}`)).items).toEqual([]);
  });

  test("a cascade that answers 404 has deleted nothing", async () => {
    const service = await serve({}, mode);
    const dataset = await service.upload(small);
    const fit = await service.submit({ dataset, model: "beta" });
    await service.send("POST", "/v1/checks", { fit });
    const remove = async (path) => (await service.send("DELETE", `/v1/datasets/${path}`)).status;
    expect(await remove(`${fit}?cascade=true`)).toBe(404);
    expect((await service.get("/v1/checks")).items).toHaveLength(1);
    expect(await remove(dataset)).toBe(204);
    expect([await remove(`${dataset}?cascade=true`), await remove(`${dataset}?cascade=true`)]).toEqual([204, 404]);
    expect((await service.get("/v1/fits")).items).toEqual([]);
  });

  test("each key has its own limit, and sees its jobs' places among all keys' jobs", async () => {
    const keys = ["busy-0123456789abcdef", "calm-0123456789abcdef"];
    const service = await serve(
      { BETARHO_QUEUE_LIMIT: "3", BETARHO_API_KEYS: `busy:${keys[0]},calm:${keys[1]}` },
      mode,
    );
    const [busy, calm] = keys.map((key) => service.withHeaders(bearer(key)));
    const request = { dataset: await busy.upload(small), model: "beta" };
    const replies = await Promise.all([1, 2, 3, 4, 5].map(() => busy.send("POST", "/v1/fits", request)));
    expect(replies.filter(({ status }) => status === 202)).toHaveLength(3);

    const { body } = await calm.send("POST", "/v1/fits", { dataset: await calm.upload(small), model: "beta" });
    expect(body).toMatchObject({ status: "queued", queuePosition: 2 });
    const places = async () => (await busy.get("/v1/fits")).items.map(({ queuePosition }) => queuePosition);
    expect(await places()).toEqual([4, 3, 1]);
    expect((await calm.send("POST", `/v1/fits/${body.id}/cancel`)).body).not.toHaveProperty("queuePosition");
    await expect.poll(places, { timeout: 20_000 }).toEqual([3, 2, 1]);
  });

  test("a short fit passes the same key's long one", { tags: ["slow"] }, async () => {
    const service = await serve({ BETARHO_WORKERS: "1" }, mode);
    const request = { dataset: await service.upload(small), model: "beta" };
    const long = await service.submit({ ...request, method: endlessMethod });
    await service.poll(long, isSampling);
    await service.results(await service.submit(request));
    expect((await service.get(`/v1/fits/${long}`)).status).toBe("running");
  });

  test("a fit passes a running study, and events follow jobs to their end", { tags: ["slow"] }, async () => {
    const service = await serve({ BETARHO_WORKERS: "1" }, mode);
    const dataset = await service.upload(small);
    const study = (await service.send("POST", "/v1/studies", { dataset, method: endlessMethod })).body;
    await service.poll(study.fits[0], isSampling);
    const follow = (path, headers = {}) => fetch(`${service.url}/v1/${path}/events`, { headers });
    const [ofStudy, ofPart] = [await follow(`studies/${study.id}`), await follow(`fits/${study.fits[0]}`)];

    const id = await service.submit({ dataset, model: "beta" });
    const stream = await follow(`fits/${id}`);
    expect(stream.headers.get("content-type")).toBe("text/event-stream");
    const events = [...(await stream.text()).matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data));
    expect(events.at(-1)).toMatchObject({ id, status: "succeeded", progress: { fraction: 1 } });
    expect((await follow(`fits/${id}`, { "last-event-id": "end" })).status).toBe(204);
    expect((await service.get(`/v1/studies/${study.id}`)).status).toBe("running");

    await service.send("DELETE", `/v1/fits/${study.fits[0]}`);
    expect(await ofPart.text()).toMatch(/"running"[^]*event: problem\ndata: .*fit_not_found/);
    expect(await ofStudy.text()).toMatch(/id: end\ndata: .*"failed".*earlier_fit_deleted/);
    const open = await follow(`fits/${await service.submit({ dataset, model: "beta", method: endlessMethod })}`);
    await service.close();
    expect(await open.text()).toMatch(/^data: /);
  });
});
