import fc from "fast-check";
import { Redis } from "ioredis";
import { expect, test } from "vitest";
import { readRedisUrl, redisUrlSchema } from "../../src/queue/redis-url.ts";

const optionsOf = (url) => new Redis(url, { lazyConnect: true }).options;
const read = (url) => optionsOf(readRedisUrl(url)!.url);

test.each([
  "redis://127.0.0.1:6379",
  "redis://",
  "redis:6380",
  "redis://[::1]:6380/2",
  "rediss://user:p%40ss%25@cache.example:6380/1?family=6&connectionName=lab",
  "redis://:p@ss:word@cache.example/",
  "redis://user@cache.example#note",
  "redis://cache.example:6380?password=a@b&db=3",
  "redis://:secret@cache.example?connectionName=a@b",
  "redis:///?path=/run/redis.sock",
  "redis://cache.example?tls=true",
])("%s means what it means to ioredis", (url) => {
  expect(read(url)).toEqual(optionsOf(url));
});

test.each([
  "100%",
  "a%zz",
  "%E0",
  "a#b",
  "12#b",
  "a/b",
  "12/b",
  "a?b",
  "12?b",
  "a?b=c",
  "a@b/c",
  "a@b#c",
  "a/%41",
  "a b",
])("the password %s may be pasted as it is", (password) => {
  for (const username of ["", "lab"]) {
    const expected = { username, password, host: "cache.example", port: 6380, db: 2, family: 4 };
    expect(read(`redis://${username}:${password}@cache.example:6380/2?family=4`)).toMatchObject(expected);
  }
});

test("any password works when it is percent-encoded", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme", minLength: 1 }), (password) => {
      expect(read(`redis://:${encodeURIComponent(password)}@cache.example`).password).toBe(password);
    }),
  );
});

test("a URL for Sentinel gives the sentinels, their login and Redis's", () => {
  const url = "rediss+sentinel://lab:a/b@one.example,[::1]:5000/main/3?sentinel_username=eye&sentinel_password=c%23d";
  const addresses = [
    { host: "one.example", port: 26_379 },
    { host: "::1", port: 5000 },
  ];
  expect(readRedisUrl(url)!.sentinels).toEqual({ addresses, name: "main", username: "eye", password: "c#d" });
  expect(read(url)).toMatchObject({ username: "lab", password: "a/b", db: 3, tls: true });
});

test.each([
  "http://:secret@cache.example",
  "redis://:secret",
  "redis://:secret@cache.example:99999",
  "redis://:secret@one:1,two:2",
  "redis+sentinel://:secret@one:1",
  "redis+sentinel://:secret@one:1,/main",
  "redis+sentinel://:secret@one:1/main/first",
])("%s is refused without being quoted", (url) => {
  const { message } = redisUrlSchema.safeParse(url).error!;
  expect(message).toContain("give a URL such as");
  expect(message).not.toContain("secret");
});
