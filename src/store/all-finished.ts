/** As `Promise.all`, but a failure waits for the rest, so that no write outlasts the cleaning up. */
export async function allFinished<Value>(attempts: Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(attempts);
  return Promise.all(attempts);
}
