import { readFile, stat } from "node:fs/promises";
import { getSystemErrorMap } from "node:util";
import { checkLimit } from "../data/limits.ts";
import type { InputFile } from "../data/read-dataset.ts";
import { InputError } from "../notices.ts";

export type FileSource = string | URL | InputFile;

function isPath(source: FileSource): source is string | URL {
  return typeof source === "string" || source instanceof URL;
}

async function explainFailure<Result>(path: string | URL, pending: Promise<Result>): Promise<Result> {
  try {
    return await pending;
  } catch (error) {
    const { errno = 0, message } = error as NodeJS.ErrnoException;
    const cause = getSystemErrorMap().get(errno)?.[1] ?? message;
    throw new InputError("unreadable_file", `Cannot read ${String(path)}: ${cause}. Give the path of a readable file.`);
  }
}

/** Reads what is given by path, once the sizes are known to be within the limit. */
export async function loadFiles(sources: readonly FileSource[]): Promise<InputFile[]> {
  let bytes = 0;
  for (const source of sources) {
    if (isPath(source)) {
      bytes += (await explainFailure(source, stat(source))).size;
      checkLimit("bytes", bytes, String(source));
    } else if (!(source?.bytes instanceof Uint8Array)) {
      throw new InputError(
        "invalid_request",
        "Give each file as a path or as {name, bytes}. For row objects, use readRows.",
      );
    }
  }
  const files: InputFile[] = [];
  for (const source of sources) {
    files.push(
      isPath(source) ? { name: String(source), bytes: await explainFailure(source, readFile(source)) } : source,
    );
  }
  return files;
}
