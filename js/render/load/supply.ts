// Where a whole scene's splats come from, the first time and whenever they are needed again.
import type { Source } from '../../runtime/options.js';
import { isRereadable } from '../../runtime/source.js';
import { nextTask } from '../../runtime/turns.js';
import { type Palette, type Part, type Parts, type PartsHeader, partsOf } from '../../splat/parts.js';
import type { Bounds, LoadSplatsOptions, Splats } from '../../splat/types.js';
import { loadInto } from '../../splat/workers/load.js';

/** A scene that was decoded before there was a renderer for it. */
export interface Preloaded {
  /** The first renderer takes them, unless there is nothing to fall back on. */
  parts: Parts | null;
  readonly fallback: Splats | { source: Source; options: LoadSplatsOptions } | null;
}

export type Addable = Source | Splats | Preloaded;

export const isSplats = (value: unknown): value is Splats => 'transformA' in Object(value);
const isPreloaded = (value: unknown): value is Preloaded => 'fallback' in Object(value);

export interface Receiver {
  start(header: PartsHeader): void;
  /** With `consume`, nothing else needs the part's arrays. */
  part(part: Part, consume: boolean): void;
  palette(palette: Palette): void;
}

export interface Supply {
  /** Whether a delivery can be in another format than the first, and if not, whether that is worth a warning. */
  readonly formats: 'any' | 'first' | 'chosen by the caller';
  /** A delivery ends the one before it, whose `options.signal` has aborted by then. */
  deliver(receiver: Receiver, options: LoadSplatsOptions): Promise<Bounds>;
}

/** Uploading so many splats takes a few milliseconds. */
const SPLATS_A_TASK = 1 << 17;

/** The first part, which for `Splats` is all, has been uploaded by the time that this returns. */
async function deliverParts(file: Parts, receiver: Receiver, consume: boolean): Promise<Bounds> {
  receiver.start(file);
  if (file.palette) receiver.palette(file.palette);
  let inThisTask = 0;
  for (const part of file.parts) {
    if (inThisTask >= SPLATS_A_TASK) {
      await nextTask();
      inThisTask = 0;
    }
    receiver.part(part, consume);
    inThisTask += part.count;
  }
  return file.bounds;
}

const fromFile = (source: Source, own: LoadSplatsOptions = {}): Supply => ({
  formats: 'any',
  deliver: (receiver, options) =>
    loadInto(source, { ...own, ...options }, { ...receiver, part: (part) => receiver.part(part, true) }),
});

/** A stream is read once, to its end, whoever is receiving it by then. What it gave is kept for the next receiver. */
function fromStream(source: Source, lifetime: AbortSignal): Supply {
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
      loading ??= loadInto(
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

const fromSplats = (splats: Splats): Supply => ({
  formats: 'chosen by the caller',
  deliver: (receiver) => deliverParts(partsOf(splats), receiver, false),
});

function fromPreloaded(preloaded: Preloaded): Supply {
  const given = preloaded.fallback;
  const fallback = given && (isSplats(given) ? fromSplats(given) : fromFile(given.source, given.options));
  return {
    formats: fallback?.formats ?? 'first',
    deliver(receiver, options) {
      const { parts } = preloaded;
      if (fallback) preloaded.parts = null;
      return parts ? deliverParts(parts, receiver, fallback !== null) : (fallback as Supply).deliver(receiver, options);
    },
  };
}

/** `lifetime` aborts when the scene is no longer wanted. Without `mayBeLost`, GPU memory never has to be filled again. */
export function supplyOf(source: Addable, lifetime: AbortSignal, mayBeLost: boolean): Supply {
  if (isSplats(source)) return fromSplats(source);
  if (isPreloaded(source)) return fromPreloaded(source);
  if (isRereadable(source)) return fromFile(source);
  return mayBeLost ? fromStream(source, lifetime) : { ...fromFile(source), formats: 'first' };
}
