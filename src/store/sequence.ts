export type Sequencer = <Value>(key: string, work: () => Promise<Value>) => Promise<Value>;

/** Work under one key runs in order, one at a time. */
export function createSequencer(): Sequencer {
  const last = new Map<string, Promise<unknown>>();
  return (key, work) => {
    const result = (last.get(key) ?? Promise.resolve()).then(work, work).finally(() => {
      if (last.get(key) === result) last.delete(key);
    });
    last.set(key, result);
    return result;
  };
}
