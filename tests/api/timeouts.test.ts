import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { createThreads } from "../../src/api/threads.ts";
import { readSettings } from "../../src/settings.ts";
import { serve } from "../support/in-process.ts";
import { fixturePath } from "../support/reference.ts";

test("a request that never finishes arriving gets a 408, and an event stream outlasts the limit", async () => {
  const service = await serve({ BETARHO_REQUEST_SECONDS: "5" });
  const fit = await service.submit({
    dataset: await service.upload(readFileSync(fixturePath("small.csv"))),
    model: "beta",
  });
  const events = await fetch(`${service.url}/v1/fits/${fit}/events`);
  const socket = connect(Number(new URL(service.url).port), "127.0.0.1");
  socket.write(
    "POST /v1/fits HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n{",
  );
  const [head, body] = (await text(socket)).split("\r\n\r\n");
  expect(head).toMatch(/^HTTP\/1.1 408 [^]*application\/problem\+json/);
  expect(JSON.parse(body)).toMatchObject({ status: 408, code: "request_timeout" });
  await service.send("POST", `/v1/fits/${fit}/cancel`);
  expect(await events.text()).toContain('"cancelled"');
});

/** Reading this takes several seconds, with no pause at which it could be cancelled. */
function slowUpload() {
  const rows = Array.from({ length: 1_000_000 }, (_, row) => `p${row % 1000},${1 + (row % 7 > 2 ? 1 : 0)},${row % 50}`);
  return {
    files: [{ name: "log.csv", bytes: Buffer.from(`participant,choice,reward\n${rows.join("\n")}`) }],
    options: {},
  };
}

test("work past its time is given up, and one owner's work leaves threads for others", async () => {
  const settings = readSettings({ BETARHO_API_KEYS: "a:0123456789abcdef,b:fedcba9876543210" });
  const threads = createThreads(settings, undefined as never);
  const hasty = createThreads({ ...settings, requestSeconds: 0.05 }, undefined as never);
  for (const { close } of [threads, hasty]) onTestFinished(close);
  const upload = slowUpload();
  const late = hasty.runnersOf("a").runnerFor(0)("readUpload", upload);
  await expect(late).rejects.toMatchObject({ status: 503, code: "request_timeout" });

  await threads.wake();
  const [busy, calm] = [threads.runnersOf("a"), threads.runnersOf("b")];
  const reads = Array.from({ length: 6 }, () =>
    busy
      .runnerFor(0)("readUpload", upload)
      .then(
        () => "busy",
        () => "closed",
      ),
  );
  const others = calm.runnerFor(0)("wake", undefined);
  expect(await Promise.race([...reads, others.then(() => "others")])).toBe("others");
});
