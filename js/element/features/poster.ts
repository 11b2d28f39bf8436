// The poster. It stays until the picture is about as sharp as it is, or until the camera leaves the view that it shows.
import { make } from '../base/shadow-dom.js';
import type { ViewerBase } from '../base/viewer-base.js';
import type { CameraController } from './camera.js';
import { isFrameComplete, type Loading } from './loading.js';

/**
 * A streamed scene that shows this fraction of its splat budget is sharp enough, even if finer files are still to come.
 */
const SHARP_SHARE = 0.5;

export class Poster {
  /** True until the picture has taken the poster's place. Without a poster, that is at the first picture. */
  isShown = true;
  readonly #viewer: ViewerBase;
  readonly #loading: Loading;
  readonly #camera: CameraController;
  readonly #image = make('img', { alt: '', loading: 'lazy', hidden: '' });

  constructor(viewer: ViewerBase, loading: Loading, camera: CameraController) {
    this.#viewer = viewer;
    this.#loading = loading;
    this.#camera = camera;
    viewer.dom.poster.append(this.#image);
    viewer.on('attribute', (name, isNew) => name === 'poster' && isNew && this.#readAttribute());
    viewer.on('update', () => loading.hasPicture || this.#show(true));
    viewer.on('drawn', () => this.#drawn());
  }

  #readAttribute(): void {
    const url = this.#viewer.attribute('poster');
    this.#image.hidden = !url;
    // A link resolves the URL now. A lazy image would do so when it loads, and the page's address may change by then.
    if (url) this.#image.src = make('a', { href: url }).href;
    else this.#image.removeAttribute('src');
  }

  #drawn(): void {
    const viewer = this.#viewer;
    if (!this.isShown || !this.#loading.hasPicture) return;
    if (viewer.dom.hasPoster && !this.#camera.hasMoved && !this.#isSharp()) return;
    this.#show(false);
    viewer.notify('update');
  }

  #isSharp(): boolean {
    const viewer = this.#viewer;
    const streaming = viewer.context.current?.renderer.stats.streaming;
    if (!streaming) return true;
    // A file that the server refuses will never come, but one on a server that is down may.
    const refused = this.#loading.shown?.isServerDown ? 0 : streaming.failing;
    const isFinal = streaming.loading + streaming.queued <= refused;
    return (isFinal || streaming.splats >= SHARP_SHARE * viewer.loop.quality.splatBudget) && isFrameComplete(viewer);
  }

  #show(isShown: boolean): void {
    const { dom } = this.#viewer;
    this.isShown = isShown;
    dom.poster.classList.toggle('gone', !isShown);
    // Otherwise the coarse picture would show beside a poster of another shape, and through a transparent one.
    dom.stage.classList.toggle('covered', isShown && dom.hasPoster);
  }
}
