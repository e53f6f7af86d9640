import { resolve } from "node:path";
import { expect, test } from "vitest";
import { readSettings } from "../../src/settings.ts";

test("unset and empty variables take their defaults", () => {
  expect(readSettings({ PORT: "", REDIS_URL: " ", BETARHO_THREADS: "10" })).toMatchObject({
    host: "127.0.0.1",
    port: 3000,
    dataFolder: resolve("betarho-data"),
    workers: 3,
    threads: 10,
    redisUrl: undefined,
    keys: [],
    allowNoKeys: false,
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
  ["BETARHO_API_KEYS", "0123456789abcdef", "give NAME:KEY pairs"],
  ["BETARHO_API_KEYS", "lab:short", "16 or more"],
  ["BETARHO_API_KEYS", ",", "give NAME:KEY pairs"],
  ["BETARHO_API_KEYS", "a:0123456789abcdef,b:0123456789abcdef", "give each key once"],
  ["BETARHO_API_KEY", "lab:0123456789abcdef", "Set BETARHO_API_KEYS"],
  ["BETARHO_ALLOW_NO_KEYS", "perhaps", "`BETARHO_ALLOW_NO_KEYS` must be"],
  ["BETARHO_RETENTION_DAYS", "0", "must be more than 0"],
  ["REDIS_URL", "localhost:6379", "`REDIS_URL`: give a URL such as redis://"],
])("%s=%s is refused", (name, value, message) => {
  expect(() => readSettings({ [name]: value })).toThrow(message);
});
