import { createHash, randomBytes } from "node:crypto";

const ID = /^[a-z]+_[0-9a-f]{28}([0-9a-f]{8})?$/;
const OWN_DIGITS = 28;

/** The name of the key that owns what was stored with no key. */
export const DEFAULT_NAME = "default";

let lastTime = 0;

function digits(text: string, count: number): string {
  return createHash("sha256").update(text).digest("hex").slice(0, count);
}

/** What ends the IDs of all that a key of this name stores. It is part of the stored format. */
export function ownerNamed(name: string): string {
  return name === DEFAULT_NAME ? "" : digits(name, 8);
}

/** A prefix, the time in milliseconds, 64 random bits and the owner: IDs sort by age, and cannot be guessed. */
export function newId(prefix: string, owner = ""): string {
  lastTime = Math.max(Date.now(), lastTime + 1);
  return `${prefix}_${lastTime.toString(16).padStart(12, "0")}${randomBytes(8).toString("hex")}${owner}`;
}

/** The same ID whenever the text is the same. */
export function idFromText(prefix: string, text: string, owner = ""): string {
  return `${prefix}_${digits(text, OWN_DIGITS)}${owner}`;
}

/** Only text that passes this becomes part of a path or a key. */
export function isId(text: string): boolean {
  return ID.test(text);
}

export function prefixOf(id: string): string {
  return id.slice(0, id.indexOf("_"));
}

export function ownerOf(id: string): string {
  return id.slice(id.indexOf("_") + 1 + OWN_DIGITS);
}
