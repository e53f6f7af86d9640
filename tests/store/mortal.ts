/**
 * Stands for a process that is killed. The calls of the parts that it wraps are real, and each has two moments: before
 * it is made, and before its reply. From the given moment on, no call is made and none returns.
 */
export function diesAt(moment: number) {
  const inFlight: Promise<unknown>[] = [];
  let [passed, die] = [0, () => {}];
  const death = new Promise<void>((resolve) => (die = resolve));
  async function pass() {
    if (passed++ < moment) return;
    die();
    await new Promise(() => {});
  }
  function wrap<Part extends object>(part: Part): Part {
    const mortal =
      (call) =>
      async (...given) => {
        await pass();
        inFlight.push(call(...given));
        const reply = await inFlight.at(-1);
        await pass();
        return reply;
      };
    const calls = Object.entries(part).map(([name, call]) => [name, name === "isAway" ? call : mortal(call)]);
    return Object.fromEntries(calls);
  }
  /** Gives whether the work got to its end. */
  async function survives(work: Promise<unknown>) {
    const isDone = await Promise.race([work.then(() => true), death.then(() => false)]);
    await Promise.allSettled(inFlight);
    return isDone;
  }
  return { wrap, survives };
}
