import { createRequire } from "node:module";

const manifest = createRequire(import.meta.url)("betarho/package.json") as Record<string, string>;

export const version: string = manifest.version;
export const description: string = manifest.description;
