// When the viewer draws, and how finely. Nothing is drawn unless it has been asked for and can be seen.
import type { Camera } from '../render/types.js';
import { Governor, type Start } from './governor.js';
import type { Painter } from './painter.js';
import type { Rig } from './rig.js';

/** Beyond this, more pixels cost a phone more than they show. */
const MOST_PIXEL_RATIO = 2;
const [PHONE_BUDGET, DESKTOP_BUDGET] = [500_000, 2_000_000];
/** A camera that has stood still for so long is at rest. */
const REST_MS = 300;
/** A slow frame must not throw the camera across the scene. */
const LONGEST_STEP_SECONDS = 0.25;

export interface FramesOwner {
  /** What to draw with; `null` while there is no picture to be had. */
  painter(): Painter | null;
  /** The page's own, if it has set one. */
  splatBudget(): number | undefined;
  /** Whether the visitor is about to move the camera again. */
  isHeld(): boolean;
  /** Moves a camera that moves by itself. */
  advance(seconds: number): void;
  paint(painter: Painter, camera: Camera): void;
}

export class Frames {
  /** The stage's size in CSS pixels. */
  size = { width: 0, height: 0 };
  isOnScreen = false;
  /** From a move of the camera until it has come to rest. */
  isMoving = false;
  readonly #rig: Rig;
  readonly #owner: FramesOwner;
  readonly #governor = new Governor();
  #request: number | null = null;
  #isNeeded = false;
  #hasMoved = false;
  /** When the last frame began, if the camera moved in it. */
  #lastMove: number | null = null;
  #resting: ReturnType<typeof setTimeout> | undefined;
  #waiters: (() => void)[] = [];

  constructor(rig: Rig, owner: FramesOwner) {
    this.#rig = rig;
    this.#owner = owner;
  }

  get aspect(): number {
    return this.size.width / this.size.height || 1;
  }

  request(): void {
    this.#isNeeded = true;
    this.#schedule();
  }

  /** A jump is no motion: it is drawn in full at once. */
  requestMove(): void {
    this.#hasMoved = this.isMoving = true;
    this.request();
  }

  /** Resolves after the next frame, or at once if none can be seen. */
  next(): Promise<void> {
    if (!this.isOnScreen) return Promise.resolve();
    this.request();
    return new Promise((resolve) => this.#waiters.push(resolve));
  }

  #schedule(): void {
    if (this.isOnScreen) this.#request ??= requestAnimationFrame((time) => this.#tick(time));
  }

  get #start(): Start {
    const given = this.#owner.splatBudget();
    return {
      pixelRatio: Math.min(devicePixelRatio, MOST_PIXEL_RATIO),
      splatBudget: given ?? (matchMedia('(pointer: coarse)').matches ? PHONE_BUDGET : DESKTOP_BUDGET),
      mayRaiseBudget: given === undefined,
    };
  }

  /** The camera of the next frame. The renderer gets that frame's budget. */
  prepare({ renderer, surface }: Painter): Camera {
    const { pixelRatio, splatBudget } = this.#governor.quality(this.#start, this.isMoving);
    const [width, height] = [this.size.width, this.size.height].map((side) =>
      Math.max(1, Math.round(side * pixelRatio)),
    );
    renderer.splatBudget = splatBudget;
    return this.#rig.camera(width, height, surface.backend === 'webgl2' ? -1 : 0);
  }

  #tick(time: number): void {
    const milliseconds = this.#lastMove === null ? 0 : time - this.#lastMove;
    if (milliseconds > 0) this.#governor.measure(milliseconds, this.#start);
    const painter = this.isOnScreen ? this.#owner.painter() : null;
    if (painter) this.#owner.advance(Math.min(LONGEST_STEP_SECONDS, milliseconds / 1000));
    const [isNeeded, hasMoved] = [this.#isNeeded, this.#hasMoved];
    this.#request = null;
    this.#isNeeded = this.#hasMoved = false;
    this.#lastMove = painter && hasMoved ? time : null;
    if (painter && isNeeded) this.#draw(painter);
    // A moving frame is timed by the start of the next, whether or not that has anything to draw.
    if (this.#lastMove !== null) this.#schedule();
    if (hasMoved) this.#restSoon();
    for (const wake of this.#waiters.splice(0)) wake();
  }

  #draw(painter: Painter): void {
    const camera = this.prepare(painter);
    const { canvas } = painter.surface;
    if (canvas.width !== camera.width) canvas.width = camera.width;
    if (canvas.height !== camera.height) canvas.height = camera.height;
    this.#owner.paint(painter, camera);
  }

  #restSoon(): void {
    clearTimeout(this.#resting);
    this.#resting = setTimeout(() => {
      if (this.#owner.isHeld() || this.#hasMoved) return this.#restSoon();
      this.isMoving = false;
      this.request();
    }, REST_MS);
  }
}
