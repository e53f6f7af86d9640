// Shares a few places, such as a pool's threads, among owners. A free one goes to the owner who holds the fewest.

export class Turns {
  readonly #places: number;
  readonly #mostPerOwner: number;
  readonly #held = new Map<string, number>();
  /** Owners who have waited longest since their last turn come first. */
  readonly #waiting = new Map<string, Set<() => void>>();
  #taken = 0;

  constructor(places: number, mostPerOwner = places) {
    this.#places = places;
    this.#mostPerOwner = mostPerOwner;
  }

  /** Resolves with the function that ends the turn, or rejects with the signal's reason if that comes first. */
  take(owner: string, signal: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const own = this.#waiting.get(owner) ?? new Set();
      const begin = (): void => {
        signal.removeEventListener("abort", leave);
        this.#hold(owner, 1);
        resolve(() => {
          this.#hold(owner, -1);
          this.#advance();
        });
      };
      const leave = (): void => {
        own.delete(begin);
        if (own.size === 0) this.#waiting.delete(owner);
        reject(signal.reason);
      };
      signal.addEventListener("abort", leave, { once: true });
      this.#waiting.set(owner, own.add(begin));
      this.#advance();
    });
  }

  #heldBy(owner: string): number {
    return this.#held.get(owner) ?? 0;
  }

  #hold(owner: string, change: number): void {
    this.#held.set(owner, this.#heldBy(owner) + change);
    this.#taken += change;
  }

  #advance(): void {
    if (this.#taken >= this.#places) return;
    const [owner] = [...this.#waiting.keys()].sort((first, second) => this.#heldBy(first) - this.#heldBy(second));
    if (owner === undefined || this.#heldBy(owner) >= this.#mostPerOwner) return;
    const own = this.#waiting.get(owner)!;
    const [begin] = own;
    own.delete(begin);
    this.#waiting.delete(owner);
    if (own.size > 0) this.#waiting.set(owner, own);
    begin();
  }
}
