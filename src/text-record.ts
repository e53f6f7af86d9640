import { z } from "zod";

const PROTO = /^_*__proto__$/;

function renameProtoKeys<Fields>(fields: Fields, rename: (key: string) => string): Fields {
  if (typeof fields !== "object" || fields === null || !Object.keys(fields).some((key) => PROTO.test(key)))
    return fields;
  const entries = Object.entries(fields).map(([key, value]) => [PROTO.test(key) ? rename(key) : key, value]);
  return Object.fromEntries(entries) as Fields;
}

/**
 * A record whose keys are users' text, such as IDs or column names. zod's own drops the key `__proto__` without a
 * word, so that key has one more underscore while it is checked.
 */
export function textRecord<Value extends z.ZodType>(
  value: Value,
): z.ZodType<Record<string, z.output<Value>>, Record<string, z.input<Value>>> {
  return z.preprocess(
    (fields: Record<string, z.input<Value>>) => renameProtoKeys(fields, (key) => `_${key}`),
    z.record(z.string(), value).overwrite((fields) => renameProtoKeys(fields, (key) => key.slice(1))),
  );
}
