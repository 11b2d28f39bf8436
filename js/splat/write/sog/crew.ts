import type { Scene } from '../../edit/scene.js';
import { type ArgsOf, type Chore, type ChoreName, doChore, type ResultOf } from './chores.js';

/** Threads that do chores. */
export interface Helpers {
  count: number;
  /** Starts them ahead of their chores. */
  prepare(): void;
  run(chore: Chore, signal: AbortSignal | undefined): Promise<object>;
}

/** A smaller scene is written before a worker would have started. */
const LEAST_SHARED_SPLATS = 20000;

/** Has a scene's chores done in the order that they are asked for: by helpers if there are any, or else here. */
export class Crew {
  /** How many chores are done at once. */
  readonly size: number;
  readonly #scene: Scene;
  readonly #helpers: Helpers | undefined;
  readonly #queue: (() => void)[] = [];
  #busy = 0;

  /** `count` is how many splats the scene has at most. */
  constructor(scene: Scene, count: number) {
    const { helpers } = scene.caller;
    this.#scene = scene;
    this.#helpers = helpers && helpers.count > 1 && count >= LEAST_SHARED_SPLATS ? helpers : undefined;
    this.#helpers?.prepare();
    this.size = this.#helpers?.count ?? 1;
  }

  /** How many more chores could start now. */
  get idle(): number {
    return this.size - this.#busy;
  }

  /** The arguments are made when the chore's turn has come, so that those that wait take no memory. */
  async run<Name extends ChoreName>(
    name: Name,
    makeArgs: () => ArgsOf<Name> | Promise<ArgsOf<Name>>,
  ): Promise<ResultOf<Name>> {
    if (this.idle > 0) this.#busy++;
    else await new Promise<void>((start) => this.#queue.push(start));
    try {
      await this.#scene.breathe();
      const chore = { name, args: await makeArgs() } as Chore;
      const result = await (this.#helpers?.run ?? doChore)(chore, this.#scene.context.signal);
      await this.#scene.breathe();
      return result as ResultOf<Name>;
    } finally {
      const next = this.#queue.shift();
      if (next) next();
      else this.#busy--;
    }
  }
}
