// Keeps a painter alive: it falls back when a back end does not start, and makes a new one when it breaks.
import { rendererRules } from '../render/settings.js';
import type { RendererOptions } from '../render/types.js';
import { pause } from '../runtime/abort.js';
import { importFeature } from '../runtime/compile.js';
import type { Painter, PainterOptions } from './painter.js';
import type { Backend } from './types.js';

/** Each gives nothing if the browser lacks the back end. Only the one in use is fetched. */
const OPENERS: Record<Backend, (options: PainterOptions) => Promise<Painter | null>> = {
  webgl2: async (options) => (await importFeature(import('./gl-painter.js'))).openPainter(options),
  async webgpu(options) {
    const adapter = await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' });
    return adapter ? (await importFeature(import('./gpu-painter.js'))).openPainter(adapter, options) : null;
  },
};

/** The errors that end a renderer, and that a new one may not meet. */
const CURABLE = ['device-lost', 'worker-failed', 'module-unavailable'];
/** So many failures, each soon after the one before, are reported. The waits between them add up to half a minute. */
const MOST_FAILURES = 8;
const FIRST_WAIT_MS = 125;
const FORGIVEN_AFTER_MS = 60_000;

export interface KeeperOwner {
  /** Holds the canvas. */
  readonly stage: HTMLElement;
  wanted(): { backend: Backend; hasDepth: boolean };
  frameNeeded(): void;
  opened(painter: Painter): void;
  /** The painter is about to be disposed. */
  closing(): void;
  /** `isFinal` if there is no painter, and will be none until `open` is called again. */
  failed(error: unknown, isFinal: boolean): void;
}

export class Keeper {
  painter: Painter | null = null;
  readonly #owner: KeeperOwner;
  /** Of the painter that is open, opening or waiting for its turn. */
  #life: AbortController | null = null;
  /** What the page has set on a renderer holds for the next. */
  #settings: RendererOptions = {};
  #failures = 0;
  #lastFailure = Number.NEGATIVE_INFINITY;

  constructor(owner: KeeperOwner) {
    this.#owner = owner;
  }

  get isActive(): boolean {
    return this.#life !== null;
  }

  open(): void {
    if (this.#life) return;
    this.#life = new AbortController();
    void this.#open(this.#life.signal);
  }

  close(): void {
    const { painter } = this;
    this.#life?.abort();
    this.#life = this.painter = null;
    if (!painter) return;
    this.#owner.closing();
    const names = Object.keys(rendererRules()) as (keyof RendererOptions)[];
    this.#settings = Object.fromEntries(names.map((name) => [name, painter.renderer[name]]));
    painter.dispose();
    painter.surface.canvas.remove();
  }

  /** For a change of what is wanted. */
  restart(): void {
    if (!this.#life) return;
    this.close();
    this.#failures = 0;
    this.open();
  }

  async #open(signal: AbortSignal): Promise<void> {
    if (this.#failures > 0) await pause(FIRST_WAIT_MS * 2 ** this.#failures, signal).catch(() => {});
    // WebGPU gets a second chance, since a device is lost when a laptop wakes, too.
    const prefersGpu = this.#owner.wanted().backend === 'webgpu' && this.#failures < 2;
    let failure: unknown;
    for (const backend of prefersGpu ? (['webgpu', 'webgl2'] as const) : (['webgl2', 'webgpu'] as const)) {
      if (signal.aborted) return;
      try {
        const painter = await OPENERS[backend](this.#optionsFor(signal));
        if (painter) return signal.aborted ? painter.dispose() : this.#adopt(painter);
      } catch (error) {
        failure = error;
      }
    }
    if (signal.aborted) return;
    const lack = new Error(
      'This browser offers neither WebGPU nor WebGL2. Turn on its graphics acceleration, or try another.',
    );
    // A browser whose GPU process is starting again offers nothing for a moment.
    if (this.#failures > 0 || CURABLE.includes(Object(failure).code)) this.replace(failure ?? lack);
    else this.#giveUp(lack);
  }

  #optionsFor(signal: AbortSignal): PainterOptions {
    const broken = (error: Error): void => void (signal.aborted || this.replace(error));
    const onError = (error: Error): void => {
      const { code } = Object(error);
      if (CURABLE.includes(code)) broken(error);
      else if (code === 'out-of-memory') this.#giveUp(error);
      else this.#owner.failed(error, false);
    };
    const settings = { ...this.#settings, onError, onFrameNeeded: () => this.#owner.frameNeeded() };
    return { canvas: document.createElement('canvas'), hasDepth: this.#owner.wanted().hasDepth, settings, broken };
  }

  #adopt(painter: Painter): void {
    this.painter = painter;
    this.#owner.stage.append(painter.surface.canvas);
    this.#owner.opened(painter);
  }

  /** Gives up the painter. The owner asks for the next with `open`, once it is on screen. */
  replace(error: unknown): void {
    const now = performance.now();
    this.#failures = now - this.#lastFailure < FORGIVEN_AFTER_MS ? this.#failures + 1 : 1;
    this.#lastFailure = now;
    if (this.#failures >= MOST_FAILURES) {
      this.#giveUp(error);
      return;
    }
    this.close();
    this.#owner.frameNeeded();
  }

  #giveUp(error: unknown): void {
    this.close();
    this.#failures = 0;
    this.#owner.failed(error, true);
  }
}
