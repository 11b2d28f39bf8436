// Decides when the viewer draws. A frame is drawn only if it has been requested and the viewer is visible.
import type { Camera } from '../../render/base/types.js';
import type { CanvasRenderer } from './canvas-renderer.js';
import type { ViewerBase } from './viewer-base.js';

/** A camera that has stood still for this long is at rest. */
const REST_MS = 300;
/** A slow frame must not throw the camera across the scene. */
const MAX_STEP_SECONDS = 0.25;
/**
 * No frame begins while the GPU has this many to finish. Safari keeps requesting frames when the GPU is far behind, and
 * each would add to the delay. So when the GPU is the bottleneck, the time between frames is the GPU's time.
 */
const MAX_FRAMES_IN_FLIGHT = 2;

export interface Quality {
  pixelRatio: number;
  splatBudget: number;
}

export class RenderLoop {
  /** The stage's size in CSS pixels. */
  size = { width: 0, height: 0 };
  /** The quality of the next frame. It is set in the `prepare` hook. */
  quality: Quality = { pixelRatio: 1, splatBudget: 1 };
  isOnScreen = false;
  /** True while there is no picture to draw, because the camera is not known yet. */
  isPaused = true;
  /** True while a finger, a button or a key is down, so the camera is about to move again. */
  isHeld = false;
  /** True from a move of the camera until it has come to rest. */
  isMoving = false;
  readonly #viewer: ViewerBase;
  #isScheduled = false;
  #isNeeded = false;
  #hasMoved = false;
  /** When the last frame began, if the camera moved in it. */
  #lastMove: number | null = null;
  #restTimer: ReturnType<typeof setTimeout> | undefined;
  #waiters: (() => void)[] = [];

  constructor(viewer: ViewerBase) {
    this.#viewer = viewer;
  }

  get aspect(): number {
    return this.size.width / this.size.height || 1;
  }

  request(): void {
    this.#isNeeded = true;
    this.#schedule();
  }

  /** Asks for a frame of a camera in motion. After a jump, use `request`, which draws at full quality at once. */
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

  /** Returns the camera of the next frame, and gives the renderer that frame's splat budget. */
  prepare({ renderer, surface }: CanvasRenderer): Camera {
    this.#viewer.notify('prepare');
    const { pixelRatio, splatBudget } = this.quality;
    const [width, height] = [this.size.width, this.size.height].map((side) =>
      Math.max(1, Math.round(side * pixelRatio)),
    );
    renderer.splatBudget = splatBudget;
    return this.#viewer.camera.matrices(width, height, surface.backend === 'webgl2' ? -1 : 0);
  }

  #schedule(): void {
    if (!this.isOnScreen || this.#isScheduled) return;
    this.#isScheduled = true;
    requestAnimationFrame((time) => this.#tick(time));
  }

  #tick(time: number): void {
    const viewer = this.#viewer;
    if (this.isOnScreen && (viewer.context.current?.framesInFlight() ?? 0) >= MAX_FRAMES_IN_FLIGHT) {
      this.#isScheduled = false;
      this.#schedule();
      return;
    }
    const milliseconds = this.#lastMove === null ? 0 : time - this.#lastMove;
    if (milliseconds > 0) viewer.notify('frame-time', milliseconds);
    const canDraw = this.isOnScreen && !this.isPaused && viewer.context.current !== null;
    if (canDraw) viewer.notify('advance', Math.min(MAX_STEP_SECONDS, milliseconds / 1000));
    const [isNeeded, hasMoved] = [this.#isNeeded, this.#hasMoved];
    this.#isScheduled = this.#isNeeded = this.#hasMoved = false;
    this.#lastMove = canDraw && hasMoved ? time : null;
    if (canDraw && isNeeded && viewer.context.current) this.#draw(viewer.context.current);
    // A moving frame is timed by the start of the next one, even if that has nothing to draw.
    if (this.#lastMove !== null) this.#schedule();
    if (hasMoved) this.#restSoon();
    for (const wake of this.#waiters.splice(0)) wake();
  }

  #draw(target: CanvasRenderer): void {
    const viewer = this.#viewer;
    const camera = this.prepare(target);
    const { canvas } = target.surface;
    if (canvas.width !== camera.width) canvas.width = camera.width;
    if (canvas.height !== camera.height) canvas.height = camera.height;
    try {
      target.render(camera, (pass) => viewer.emit('draw', { camera, pass }));
    } catch (error) {
      viewer.context.replace(error);
      return;
    }
    viewer.notify('drawn', camera, target.renderer);
  }

  #restSoon(): void {
    clearTimeout(this.#restTimer);
    this.#restTimer = setTimeout(() => {
      if (this.isHeld || this.#hasMoved) return this.#restSoon();
      this.isMoving = false;
      this.request();
    }, REST_MS);
  }
}
