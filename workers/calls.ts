// Calls between two processes, in both directions, with cancelling and progress.
import { errorOf, failureOf, type Failure } from "./failure.ts";

export interface CallOptions {
  signal?: AbortSignal;
  onProgress?: (progress: never) => void;
}

export interface Call<Progress = unknown> {
  signal: AbortSignal;
  onProgress: (progress: Progress) => void;
}

/** What one side answers. Inputs and outputs must survive a structured clone. */
export type Handlers = Record<string, (input: never, call: Call) => unknown>;

export type Message = { id: number } & (
  | { name: string; input: unknown }
  | { cancel: true }
  | { progress: unknown }
  | { output: unknown }
  | { failure: Failure }
);

export interface Calls<Other extends Handlers> {
  /** Rejects with the signal's reason as soon as it aborts. */
  call: <Name extends keyof Other & string>(
    name: Name,
    input: Parameters<Other[Name]>[0],
    options?: CallOptions,
  ) => Promise<Awaited<ReturnType<Other[Name]>>>;
  receive: (message: Message) => void;
  /** Rejects every call that is open, or made later. */
  end: (reason: Error) => void;
}

export function openCalls<Other extends Handlers>(send: (message: Message) => void, handlers: Handlers): Calls<Other> {
  const asked = new Map<number, CallOptions & { resolve: (output: never) => void; reject: (error: unknown) => void }>();
  const answering = new Map<number, AbortController>();
  let lastId = 0;
  let ended: Error | undefined;

  async function answer(id: number, name: string, input: unknown): Promise<void> {
    const stop = new AbortController();
    answering.set(id, stop);
    try {
      const onProgress = (progress: unknown): void => send({ id, progress });
      send({ id, output: await handlers[name](input as never, { signal: stop.signal, onProgress }) });
    } catch (error) {
      send({ id, failure: failureOf(error) });
    } finally {
      answering.delete(id);
    }
  }

  return {
    async call(name, input, { signal, onProgress } = {}): Promise<never> {
      signal?.throwIfAborted();
      if (ended) throw ended;
      const id = ++lastId;
      function cancel(): void {
        asked.get(id)?.reject(signal?.reason);
        send({ id, cancel: true });
      }
      signal?.addEventListener("abort", cancel);
      try {
        return await new Promise<never>((resolve, reject) => {
          asked.set(id, { resolve, reject, onProgress });
          send({ id, name, input });
        });
      } finally {
        asked.delete(id);
        signal?.removeEventListener("abort", cancel);
      }
    },

    receive(message) {
      const { id } = message;
      if ("name" in message) void answer(id, message.name, message.input);
      else if ("cancel" in message) answering.get(id)?.abort(new Error("The caller cancelled."));
      else if ("progress" in message) asked.get(id)?.onProgress?.(message.progress as never);
      else if ("failure" in message) asked.get(id)?.reject(errorOf(message.failure));
      else asked.get(id)?.resolve(message.output as never);
    },

    end(reason) {
      ended ??= reason;
      for (const { reject } of asked.values()) reject(reason);
    },
  };
}
