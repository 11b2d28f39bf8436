// Where the camera starts, and who moves it: the page, the visitor, or the viewer by itself.
import { type Box, type Point, vec3 } from '../math/matrix.js';
import type { Rig } from './rig.js';

const RADIANS_PER_SECOND = 0.2;
/** How long the viewer leaves the camera to a visitor who has moved it. */
const COURTESY_MS = 3000;

export interface DirectorOwner {
  /** All that is to be in view. */
  boxes(): Box[];
  /** What the page has said of the start camera. */
  start(): { position: Point | undefined; target: Point | undefined };
  aspect(): number;
  /** The camera may start to turn by itself again. */
  wake(): void;
}

const unite = (boxes: readonly Box[]): Box => ({
  min: vec3((i) => Math.min(...boxes.map(({ min }) => min[i]))),
  max: vec3((i) => Math.max(...boxes.map(({ max }) => max[i]))),
});

export class Director {
  /** Whether the camera circles its target while nobody steers. */
  rotates = false;
  /** Whether the camera has been steered since its last reset. */
  isSteered = false;
  readonly #rig: Rig;
  readonly #owner: DirectorOwner;
  /** The box that the camera keeps in view while it is not steered. */
  #framed: Box | null = null;
  #courtesy: ReturnType<typeof setTimeout> | undefined;

  constructor(rig: Rig, owner: DirectorOwner) {
    this.#rig = rig;
    this.#owner = owner;
  }

  get isTurning(): boolean {
    return this.rotates && this.#courtesy === undefined;
  }

  reset(): void {
    const boxes = this.#owner.boxes();
    const box = boxes.length > 0 ? unite(boxes) : null;
    const { position, target } = this.#owner.start();
    this.#framed = this.#rig.start(box, position, target) ? box : null;
    this.isSteered = false;
    this.refit();
  }

  /** For a change of the picture's shape. */
  refit(): void {
    if (this.#framed && !this.isSteered) this.#rig.fit(this.#framed, this.#owner.aspect(), this.rotates);
  }

  steered(): void {
    this.isSteered = true;
    clearTimeout(this.#courtesy);
    this.#courtesy = setTimeout(() => {
      this.#courtesy = undefined;
      if (this.rotates) this.#owner.wake();
    }, COURTESY_MS);
  }

  turn(seconds: number): void {
    this.#rig.orbit(RADIANS_PER_SECOND * seconds, 0);
  }
}
