import type { Provider, Receiver } from '../../render/load/provider.js';
import { nextTask } from '../../runtime/waiting.js';
import type { Parts } from '../../splat/parts.js';
import type { Bounds, LoadSplatsOptions } from '../../splat/types.js';

/** Uploading this many splats takes a few milliseconds. */
const SPLATS_A_TASK = 1 << 17;

/** A scene that was decoded before there was a renderer for it. */
export class Preloaded implements Provider {
  readonly formats: Provider['formats'];
  /** Whether the next delivery is made all at once, so that the current frame has the whole scene. */
  isUrgent = false;
  /** The first renderer takes the parts, unless the source cannot be read again. */
  #parts: Parts | null;
  readonly #fallback: Provider | null;

  constructor(parts: Parts, fallback: Provider | null) {
    this.#parts = parts;
    this.#fallback = fallback;
    this.formats = fallback?.formats ?? 'first';
  }

  async deliver(receiver: Receiver, options: LoadSplatsOptions): Promise<Bounds> {
    const [file, fallback] = [this.#parts, this.#fallback];
    if (!file) return (fallback as Provider).deliver(receiver, options);
    if (fallback) this.#parts = null;
    receiver.start(file);
    if (file.palette) receiver.palette(file.palette);
    let inThisTask = 0;
    for (const part of file.parts) {
      if (inThisTask >= SPLATS_A_TASK && !this.isUrgent) {
        await nextTask();
        inThisTask = 0;
      }
      receiver.part(part, fallback !== null);
      inThisTask += part.count;
    }
    return file.bounds;
  }
}
