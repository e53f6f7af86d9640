// Tells the owners who keep threads busy from those who ask now and then: a leaky bucket of milliseconds for each.

const BURST_MS = 5000;
/** The share of one thread that an owner can use for ever. */
const DRAIN = 0.25;

export class RecentUse {
  readonly #buckets = new Map<string, { level: number; at: number }>();

  isHeavy(owner: string): boolean {
    return this.#levelOf(owner) > BURST_MS;
  }

  add(owner: string, milliseconds: number): void {
    const level = Math.min(this.#levelOf(owner) + milliseconds, 2 * BURST_MS);
    this.#buckets.set(owner, { level, at: performance.now() });
  }

  #levelOf(owner: string): number {
    const bucket = this.#buckets.get(owner);
    return bucket ? Math.max(0, bucket.level - DRAIN * (performance.now() - bucket.at)) : 0;
  }
}
