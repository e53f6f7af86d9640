import * as tf from "@tensorflow/tfjs";
import { createRequire } from "node:module";
import util from "node:util";
import { addonFolder } from "./addon-folder.ts";

export interface Backend {
  name: "tfjs-node" | "tfjs-wasm";
  /** Why the native addon is not in use. */
  reason?: string;
}

let loading: Promise<Backend> | undefined;

/** Starts this thread's tfjs backend: the native addon, else wasm. The first call decides. */
export function loadBackend(wanted?: Backend["name"]): Promise<Backend> {
  loading ??= start(wanted);
  return loading;
}

async function start(wanted: Backend["name"] | undefined): Promise<Backend> {
  tf.enableProdMode();
  if (wanted === "tfjs-wasm") return startWasm("The wasm backend was asked for.");
  try {
    return await startNative();
  } catch (error) {
    const cause = error instanceof Error ? error.message.split("\n")[0] : String(error);
    const reason = `The tfjs-node addon did not load (${cause}). Run \`betarho setup\` to install it.`;
    if (wanted === "tfjs-node") throw new Error(reason, { cause: error });
    return startWasm(reason);
  }
}

/**
 * Parallelism comes from our own threads, so TensorFlow gets none. Native code reads these from the process,
 * so they count only when set on the main thread, or on a thread that shares its environment.
 */
export function quietenTensorflow(): void {
  process.env.TF_NUM_INTRAOP_THREADS ??= "1";
  process.env.TF_NUM_INTEROP_THREADS ??= "1";
  process.env.TF_CPP_MIN_LOG_LEVEL ??= "2";
}

async function startNative(): Promise<Backend> {
  quietenTensorflow();
  // tfjs-node 4.22 calls these, and Node 23 removed them.
  Object.assign(util, { isNullOrUndefined: (value: unknown) => value === null || value === undefined });
  Object.assign(util, { isArray: Array.isArray });
  const folder = addonFolder();
  if (!folder) throw new Error("it is not installed");
  createRequire(import.meta.url)(folder);
  if (!(await tf.setBackend("tensorflow"))) throw new Error("its backend failed to start");
  return { name: "tfjs-node" };
}

async function startWasm(reason: string): Promise<Backend> {
  await import("@tensorflow/tfjs-backend-wasm");
  if (!(await tf.setBackend("wasm"))) throw new Error(`${reason} The wasm backend failed to start too.`);
  return { name: "tfjs-wasm", reason };
}

/** Those of this thread. The count stays level between tasks unless something leaks. */
export function liveTensors(): number {
  return loading ? tf.engine().state.numTensors : 0;
}
