import { importFeature } from '../../runtime/compile.js';

/** Part of a renderer whose code is fetched when it is first needed. */
export class LazyFeature<T> {
  /** `null` until it has arrived. */
  value: T | null = null;
  busy = false;
  readonly #make: () => Promise<T>;
  readonly #owner: { changed(): void; report(error: unknown): void };
  #arrival: Promise<T> | null = null;

  constructor(make: () => Promise<T>, owner: { changed(): void; report(error: unknown): void }) {
    this.#make = make;
    this.#owner = owner;
  }

  get arrival(): Promise<T> {
    if (this.#arrival) return this.#arrival;
    this.busy = true;
    this.#arrival = importFeature(this.#make());
    this.#arrival
      .then(
        (value) => (this.value = value),
        (error) => this.#owner.report(error),
      )
      .finally(() => {
        this.busy = false;
        this.#owner.changed();
      });
    return this.#arrival;
  }

  /** Returns the feature if it has loaded. Otherwise starts to fetch it, and requests a frame when it arrives. */
  request(): T | null {
    void this.arrival;
    return this.value;
  }
}
