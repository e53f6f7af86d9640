import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { S3 } from "@aws-sdk/client-s3";
import { Redis } from "ioredis";

const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");

async function itemsInFolder(folder) {
  const items = {};
  for (const path of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    const [, id, name, kind] = /([^/]+)\/([^/]+)\.(json|blob)$/.exec(path) ?? [];
    if (!id) continue;
    const bytes = readFileSync(join(folder, path));
    (items[id] ??= {})[kind === "json" ? "record" : `blob:${name}`] = kind === "json" ? String(bytes) : digest(bytes);
  }
  return items;
}

async function itemsInRedis(url) {
  const [redis, items] = [new Redis(url), {}];
  for (const key of await redis.keys("betarho:item:*")) {
    const fields = await redis.hgetallBuffer(key);
    const item = (items[key.split(":")[2]] = { record: String(fields.record) });
    for (const name of Object.keys(fields).filter((field) => /^blob:[^:]+$/.test(field)))
      item[name] = digest(Buffer.concat(Array.from({ length: +fields[name] }, (_, at) => fields[`${name}:${at}`])));
  }
  redis.disconnect();
  return items;
}

/**
 * Each item's record and the hashes of its blobs, read with none of the store's code. With `blobUrl`, only blobs that
 * are there count, and without it only those beside their records.
 */
export async function contentsOf(place: string, blobUrl?: string) {
  const items: Record<string, Record<string, string>> = await (
    place.startsWith("redis:") ? itemsInRedis : itemsInFolder
  )(place);
  if (!blobUrl) return items;
  const { host: Bucket, pathname } = new URL(blobUrl);
  const client = new S3({ region: "us-east-1" });
  for (const [id, item] of Object.entries(items)) {
    const { objects = {}, record = item.record } = JSON.parse(item.record);
    items[id] = { record };
    for (const name of Object.keys(item)) if (name !== "record") items[id][name] = "beside the record";
    for (const [name, { key }] of Object.entries<{ key: string }>(objects)) {
      const { Body } = await client.getObject({ Bucket, Key: `${pathname.slice(1)}/${key}` });
      items[id][`blob:${name}`] ??= digest(await Body!.transformToByteArray());
    }
  }
  client.destroy();
  return items;
}
