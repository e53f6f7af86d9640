import { resolve } from "node:path";
import { expect, test } from "vitest";
import { readSettings } from "../../src/settings.ts";

test("unset and empty variables take their defaults", () => {
  expect(readSettings({ PORT: "", REDIS_URL: " ", BETARHO_THREADS: "10" })).toEqual({
    host: "127.0.0.1",
    port: 3000,
    dataFolder: resolve("betarho-data"),
    workers: 3,
    threads: 10,
    logLevel: "info",
  });
});

test("zero is a value", () => {
  expect(readSettings({ PORT: "0", BETARHO_WORKERS: "0" })).toMatchObject({ port: 0, workers: 0 });
});

test.each([
  ["PORT", "http", "`PORT` must be a number."],
  ["PORT", "70000", "`PORT` must be at most 65535."],
  ["BETARHO_THREADS", "0", "`BETARHO_THREADS` must be at least 1."],
  ["BETARHO_BACKEND", "gpu", '`BETARHO_BACKEND` must be "auto", "tfjs-node" or "tfjs-wasm".'],
  ["REDIS_URL", "localhost:6379", "`REDIS_URL`: give a URL such as redis://"],
])("%s=%s is refused", (name, value, message) => {
  expect(() => readSettings({ [name]: value })).toThrow(message);
});
