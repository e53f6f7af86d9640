// Records and lists of any size. zod's own describe every faulty entry, which takes a kilobyte and microseconds for each.
// These are subclasses, so that JSON Schema and the methods of zod's own hold for them.
import { z } from "zod";

/** More than a message shows. */
const MOST_FAULTS = 6;

type Entries = Record<string | number, unknown>;
type Parse = z.core.$ZodType["_zod"]["parse"];

/** Replaces each entry by its parsed value, until there are enough faults to report. */
function parseEntries(
  schema: z.core.$ZodType,
  keys: Iterable<string | number>,
  set: (key: string | number, value: unknown) => void,
  ...[payload, context]: Parameters<Parse>
): void {
  const entries = payload.value as Entries;
  const earlier = payload.issues.length;
  for (const key of keys) {
    const { value, issues } = schema._zod.run({ value: entries[key], issues: [] }, context) as z.core.ParsePayload;
    set(key, value);
    if (issues.length === 0) continue;
    payload.issues.push(...z.core.util.prefixIssues(key, issues));
    if (payload.issues.length - earlier >= MOST_FAULTS) return;
  }
}

const TextRecord = z.core.$constructor<z.ZodRecord>("TextRecord", (schema, definition) => {
  z.ZodRecord.init(schema, definition);
  const refuse = schema._zod.parse.bind(schema._zod);
  schema._zod.parse = (payload, context) => {
    if (!z.core.util.isPlainObject(payload.value)) return refuse(payload, context);
    const parsed: Entries = {};
    const set = (key: string | number, value: unknown): unknown =>
      key === "__proto__"
        ? Object.defineProperty(parsed, key, { value, enumerable: true, writable: true, configurable: true })
        : (parsed[key] = value);
    parseEntries(definition.valueType, Object.keys(payload.value), set, payload, context);
    return Object.assign(payload, { value: parsed });
  };
});

const LongList = z.core.$constructor<z.ZodArray>("LongList", (schema, definition) => {
  z.ZodArray.init(schema, definition);
  const refuse = schema._zod.parse.bind(schema._zod);
  schema._zod.parse = (payload, context) => {
    if (!Array.isArray(payload.value)) return refuse(payload, context);
    const parsed: unknown[] = [];
    parseEntries(definition.element, payload.value.keys(), (_, value) => parsed.push(value), payload, context);
    return Object.assign(payload, { value: parsed });
  };
});

/** A record whose keys are users' text, such as IDs or column names. Unlike zod's own, it keeps the key `__proto__`. */
export function textRecord<Value extends z.ZodType>(
  valueType: Value,
): z.ZodType<Record<string, z.output<Value>>, Record<string, z.input<Value>>> {
  return new TextRecord({ type: "record", keyType: z.string(), valueType }) as never;
}

/** For a list in a request that has no `max`. With one, zod looks at no item of a list that is too long. */
export function longList<Item extends z.ZodType>(element: Item): z.ZodArray<Item> {
  return new LongList({ type: "array", element }) as never;
}
