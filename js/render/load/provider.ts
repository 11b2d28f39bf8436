// Where a whole scene's splats come from, the first time and whenever they are needed again.
import { importFeature } from '../../runtime/compile.js';
import type { Source } from '../../runtime/options.js';
import type { Retry } from '../../runtime/retry.js';
import { isRereadable } from '../../runtime/source.js';
import { layoutOf } from '../../splat/layouts.js';
import { type Palette, type Part, type PartsHeader, type PartsReceiver, partsOf } from '../../splat/parts.js';
import type { Bounds, LoadSplatsOptions, Splats } from '../../splat/types.js';
import { loadInto } from '../../splat/workers/load.js';

/** An engine's integration passes a `Provider` of its own, because it decodes scenes before there is a renderer. */
export type Addable = Source | Splats | Provider;

export const isSplats = (value: unknown): value is Splats => 'transformA' in Object(value);
const isProvider = (value: unknown): value is Provider => 'deliver' in Object(value);

export interface Receiver {
  start(header: PartsHeader): void;
  /** With `consume`, nothing else needs the part's arrays. */
  part(part: Part, consume: boolean): void;
  palette(palette: Palette): void;
}

export interface DeliveryOptions extends LoadSplatsOptions {
  /** Watches the requests of a delivery that will be retried if it fails. */
  retry?: Retry | undefined;
}

export interface Provider {
  /** Whether a later delivery can be in another format than the first, and if not, whether that deserves a warning. */
  readonly formats: 'any' | 'first' | 'chosen by the caller';
  /** A delivery replaces the previous one, whose `options.signal` has aborted by then. */
  deliver(receiver: Receiver, options: DeliveryOptions): Promise<Bounds>;
}

async function load(source: Source, { retry, ...options }: DeliveryOptions, receiver: PartsReceiver): Promise<Bounds> {
  if (retry) options.fetch = retry.begin(options.fetch);
  const needsOrigin = layoutOf(options.format ?? 'compact').sharesExponent && !options.origin;
  const read = needsOrigin ? (await importFeature(import('./tight.js'))).loadTight : loadInto;
  return read(source, options, receiver);
}

export const fromFile = (source: Source, own: LoadSplatsOptions = {}): Provider => ({
  formats: 'any',
  deliver: (receiver, options) =>
    load(source, { ...own, ...options }, { ...receiver, part: (part) => receiver.part(part, true) }),
});

/** A stream is read once, to its end, even if the receiver changes. Its parts are kept for the next receiver. */
function fromStream(source: Source, lifetime: AbortSignal): Provider {
  const calls: ((receiver: Receiver) => void)[] = [];
  let current: Receiver;
  let loading: Promise<Bounds> | undefined;
  const tell = (call: (typeof calls)[number]): void => {
    calls.push(call);
    call(current);
  };
  return {
    formats: 'first',
    async deliver(receiver, options) {
      current = receiver;
      for (const call of calls) call(receiver);
      loading ??= load(
        source,
        { ...options, signal: lifetime },
        {
          start: (header) => tell((to) => to.start(header)),
          part: (part) => tell((to) => to.part(part, false)),
          palette: (palette) => tell((to) => to.palette(palette)),
        },
      );
      return loading;
    },
  };
}

/** The splats have been uploaded by the time that `deliver` returns. */
export const fromSplats = (splats: Splats): Provider => ({
  formats: 'chosen by the caller',
  async deliver(receiver) {
    const file = partsOf(splats);
    receiver.start(file);
    receiver.part(file.parts[0], false);
    return file.bounds;
  },
});

/** `lifetime` aborts when the scene is no longer wanted. Without `mayBeLost`, GPU memory never has to be filled again. */
export function providerOf(source: Addable, lifetime: AbortSignal, mayBeLost: boolean): Provider {
  if (isSplats(source)) return fromSplats(source);
  if (isProvider(source)) return source;
  if (isRereadable(source)) return fromFile(source);
  return mayBeLost ? fromStream(source, lifetime) : { ...fromFile(source), formats: 'first' };
}
