import { randomBytes } from "node:crypto";

const ID = /^[a-z]+_[0-9a-f]{28}$/;

let lastTime = 0;

/** A prefix, the time in milliseconds and 64 random bits: IDs sort by age, and cannot be guessed. */
export function newId(prefix: string): string {
  lastTime = Math.max(Date.now(), lastTime + 1);
  return `${prefix}_${lastTime.toString(16).padStart(12, "0")}${randomBytes(8).toString("hex")}`;
}

/** Only text that passes this becomes part of a path or a key. */
export function isId(text: string): boolean {
  return ID.test(text);
}

export function prefixOf(id: string): string {
  return id.slice(0, id.indexOf("_"));
}
