// Keeps a canvas with a renderer. It falls back when a back end does not start, and makes a new one when one is lost.
import { rendererRules } from '../../render/base/settings.js';
import type { RendererOptions } from '../../render/base/types.js';
import { asOwnDownload, importFeature } from '../../runtime/compile.js';
import { pause, untilAborted } from '../../runtime/waiting.js';
import { parseKeyword } from './attributes.js';
import type { CanvasOptions, CanvasRenderer } from './canvas-renderer.js';
import type { Backend } from './types.js';
import type { ViewerBase } from './viewer-base.js';

/** Each returns `null` if the browser lacks the back end. Only the code of the one in use is fetched. */
const BACKENDS: Record<Backend, (options: CanvasOptions) => Promise<CanvasRenderer | null>> = {
  webgl2: async (options) => (await importFeature(import('./webgl2-canvas.js'))).createCanvasRenderer(options),
  async webgpu(options) {
    const adapter = await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' });
    if (!adapter) return null;
    const importing = asOwnDownload((signal) => untilAborted(import('./webgpu-canvas.js'), signal));
    return (await importFeature(importing)).createCanvasRenderer(adapter, options);
  },
};

/** The errors that end a renderer, but may not affect a new one. */
const RECOVERABLE = ['device-lost', 'worker-failed', 'module-unavailable'];
/** After this many failures in a row, the viewer gives up. The waits between them add up to half a minute. */
const MAX_FAILURES = 8;
const FIRST_WAIT_MS = 125;
/** A failure that comes later than this after the one before starts a new count. */
const FAILURE_WINDOW_MS = 60_000;

export class ContextManager {
  /** `null` until it has opened, and while a lost one is being replaced. */
  current: CanvasRenderer | null = null;
  readonly #viewer: ViewerBase;
  /** Aborts the renderer that is open, opening or waiting to open. */
  #lifetime: AbortController | null = null;
  /** What the page has set on one renderer is passed to the next. */
  #settings: RendererOptions = {};
  #failures = 0;
  #lastFailure = Number.NEGATIVE_INFINITY;

  constructor(viewer: ViewerBase) {
    this.#viewer = viewer;
  }

  /** Whether a renderer is open or on its way. */
  get isActive(): boolean {
    return this.#lifetime !== null;
  }

  open(): void {
    if (this.#lifetime) return;
    this.#lifetime = new AbortController();
    void this.#open(this.#lifetime.signal);
  }

  close(): void {
    const { current } = this;
    this.#lifetime?.abort();
    this.#lifetime = this.current = null;
    if (!current) return;
    this.#viewer.notify('renderer-close');
    const names = Object.keys(rendererRules()) as (keyof RendererOptions)[];
    this.#settings = Object.fromEntries(names.map((name) => [name, current.renderer[name]]));
    current.dispose();
    current.surface.canvas.remove();
  }

  /** Call it after a change of the `backend` or `depth-buffer` attribute. */
  restart(): void {
    if (!this.#lifetime) return;
    this.close();
    this.#failures = 0;
    this.open();
  }

  /** Closes a renderer that has failed. The next one is made when `open` is called. */
  replace(error: unknown): void {
    const now = performance.now();
    this.#failures = now - this.#lastFailure < FAILURE_WINDOW_MS ? this.#failures + 1 : 1;
    this.#lastFailure = now;
    if (this.#failures >= MAX_FAILURES) {
      this.#giveUp(error);
      return;
    }
    this.close();
    this.#viewer.update();
  }

  async #open(signal: AbortSignal): Promise<void> {
    if (this.#failures > 0) await pause(FIRST_WAIT_MS * 2 ** this.#failures, signal).catch(() => {});
    const preferred = parseKeyword(this.#viewer.attribute('backend'), ['webgpu', 'webgl2']);
    // WebGPU gets a second chance, since a device is also lost when a laptop wakes.
    const prefersGpu = preferred === 'webgpu' && this.#failures < 2;
    let failure: unknown;
    for (const backend of prefersGpu ? (['webgpu', 'webgl2'] as const) : (['webgl2', 'webgpu'] as const)) {
      if (signal.aborted) return;
      try {
        const opened = await BACKENDS[backend](this.#optionsFor(signal));
        if (opened) return signal.aborted ? opened.dispose() : this.#use(opened);
      } catch (error) {
        failure = error;
      }
    }
    if (signal.aborted) return;
    const unsupported = new Error(
      'This browser offers neither WebGPU nor WebGL2. Turn on its graphics acceleration, or try another.',
    );
    // A browser whose GPU process is restarting offers nothing for a moment.
    if (this.#failures > 0 || RECOVERABLE.includes(Object(failure).code)) this.replace(failure ?? unsupported);
    else this.#giveUp(unsupported);
  }

  #optionsFor(signal: AbortSignal): CanvasOptions {
    const viewer = this.#viewer;
    const onLost = (error: Error): void => void (signal.aborted || this.replace(error));
    const onError = (error: Error): void => {
      const { code } = Object(error);
      if (RECOVERABLE.includes(code)) onLost(error);
      else if (code === 'out-of-memory') this.#giveUp(error);
      else viewer.notify('error', error);
    };
    const settings = { ...this.#settings, onError, onFrameNeeded: () => viewer.loop.request() };
    return { canvas: document.createElement('canvas'), hasDepth: viewer.has('depth-buffer'), settings, onLost };
  }

  #use(opened: CanvasRenderer): void {
    this.current = opened;
    this.#viewer.dom.stage.append(opened.surface.canvas);
    this.#viewer.notify('renderer-open', opened.renderer);
    this.#viewer.emit('ready', null);
  }

  #giveUp(error: unknown): void {
    this.close();
    this.#failures = 0;
    this.#viewer.notify('renderer-fail', error);
    this.#viewer.notify('error', error);
  }
}
