// `settled()`: waits until the picture on screen is final.
import type { Camera } from '../../render/base/types.js';
import { pause } from '../../runtime/waiting.js';
import type { ViewerBase } from '../base/viewer-base.js';
import type { Loading } from './loading.js';

const POLL_MS = 30;

const isSameView = (a: Camera, b: Camera): boolean =>
  a.width === b.width && a.height === b.height && Array.from(a.view).every((value, i) => value === b.view[i]);

export class Settled {
  readonly #viewer: ViewerBase;
  readonly #loading: Loading;
  /** The cameras that are being waited for. A frame from another camera aborts the wait. */
  readonly #waits = new Map<Camera, AbortController>();

  constructor(viewer: ViewerBase, loading: Loading) {
    this.#viewer = viewer;
    this.#loading = loading;
    viewer.on('drawn', (camera) => {
      for (const [awaited, wait] of this.#waits) if (!isSameView(awaited, camera)) wait.abort();
    });
  }

  /** A camera that moves by itself may never come to rest, so that is not waited for. */
  get #movesByItself(): boolean {
    return this.#viewer.autoMotions.size > 0;
  }

  get #isBusy(): boolean {
    const { context, loop } = this.#viewer;
    const isOpening = context.isActive && !context.current;
    return this.#loading.isLoading || isOpening || (loop.isMoving && loop.isOnScreen && !this.#movesByItself);
  }

  async wait(): Promise<void> {
    const { context, loop, tasks } = this.#viewer;
    for (; !this.#loading.hasGivenUp; await pause(POLL_MS)) {
      if (this.#isBusy) continue;
      const { current } = context;
      if (!current || !this.#loading.shown) return;
      const [camera, wait] = [loop.prepare(current), new AbortController()];
      this.#waits.set(camera, wait);
      // This rejects when the camera moves or the renderer is lost. The next round then waits for the new one.
      await current.renderer.settled(camera, wait).catch(() => {});
      await loop.next();
      if (!this.#movesByItself) while (tasks.size > 0) await Promise.all(tasks);
      this.#waits.delete(camera);
      const isFinal = !wait.signal.aborted || (this.#movesByItself && !current.renderer.stats.streaming?.loading);
      if (current === context.current && isFinal && !this.#isBusy) return;
    }
  }
}
