// What a streamed scene needs of a renderer, and gives it. The renderer imports this; nothing here knows the renderer.
import type { Matrix, Point } from '../math/matrix.js';
import type { Range } from '../math/range.js';
import type { Problem } from '../runtime/errors.js';
import type { Progress, Source } from '../runtime/options.js';
import type { Parts } from '../splat/parts.js';
import type { Axes, Bounds, LoadSplatsOptions, SplatFormat } from '../splat/types.js';
import type { LodOptions, StreamStats } from './types.js';

export interface StreamCamera {
  readonly view: Matrix;
  readonly projection: Matrix;
  readonly width: number;
  readonly height: number;
  readonly depthRange: readonly [near: number, far: number];
  readonly orthographic: boolean;
}

/** The splats of one file on the GPU. Any number of placements may show ranges of them. */
export interface UploadedSet {
  readonly count: number;
  /** GPU memory, SH included. */
  readonly bytes: number;
  /** Swaps in the same splats in another format. Ranges keep their slots and their order. */
  replace(file: Parts): void;
  /** Gives up the uploader's hold. The memory is freed once no range of it is on screen either. */
  release(): void;
}

/** Ranges are told apart by identity: keep the object, and its splats are not copied again. */
export interface ShownRange extends Readonly<Range> {
  readonly set: UploadedSet;
  /** Multiplies the colour. */
  readonly tint?: Point | undefined;
}

/** The renderer, as its streams see it. It is one object for all of them, so shared state can be keyed on it. */
export interface StreamStage {
  readonly settings: { readonly splatBudget: number; readonly dataFormat: SplatFormat };
  /** The cameras in use, in the world. An entry is a new object whenever its camera has changed. */
  readonly cameras: readonly StreamCamera[];
  /** Counts up before each round of `update()` calls, so that shared work can be done once a round. */
  readonly round: number;
  /** The splats of the last frame. */
  readonly drawn: number;
  /** The streams' own counters, copied whenever `renderer.stats` is read. */
  streamStats: StreamStats | null;
  /** Takes over the file's arrays. Throws `device-limit` if the device cannot hold them. */
  upload(file: Parts): UploadedSet;
}

/** One placement, as its stream sees it. */
export interface StreamHost {
  readonly stage: StreamStage;
  readonly source: Source;
  /** The placement's own signal and listener. */
  readonly options: Readonly<Pick<LoadSplatsOptions, 'signal' | 'onWarning'>>;
  /** What decides which splats a load gives: `fetch`, `resolve`, `limits`, `sourceAxes` and so on. */
  readonly loadOptions: Readonly<LoadSplatsOptions>;
  /** Two placements show the same scene if these lists have the same items. */
  readonly identity: readonly unknown[];
  /** `placement.lod`. A new object after each assignment. */
  readonly lod: Readonly<LodOptions>;
  /** From the scene's own axes to the world, once `describe` has been called. A new array whenever it has changed. */
  readonly worldMatrix: Matrix;
  /** A hidden placement keeps its list of ranges, but has no slots. */
  readonly visible: boolean;
  /** False if it is translucent, clipped or edited, so that its files cannot tell which of its leaves hide others. */
  readonly isSolid: boolean;
  /** Call it before the first `show`. Bounds are in the scene's own axes; `core` leaves out outliers. */
  describe(axes: Axes, bounds: Bounds & { core: Bounds }): void;
  /**
   * Replaces the placement's ranges. Each frame shows the whole of one list. It resolves when the list before it has
   * left the screen, and never rejects. It throws `device-limit`, and changes nothing, if there is no room.
   */
  show(ranges: readonly ShownRange[]): Promise<void>;
  /** Neither method throws. A listener that throws fails its own placement. */
  progress(progress: Progress): void;
  warn(warning: Problem): void;
  /** Asks for a frame, and so for an `update()`. Call it whenever `busy` may have changed: `settled()` waits on it. */
  changed(): void;
}

/** What `createStream(host)` returns. It may throw an `AssetError` instead. */
export interface Stream {
  /** Becomes `placement.loaded`. If it rejects, the placement is removed. */
  readonly loaded: Promise<void>;
  /** True while the picture for the cameras of the last `update()` is not final. */
  readonly busy: boolean;
  /** Called before each camera's frame, and by `settled()`. A `show` from here is part of that frame. */
  update(): void;
  /** Called as `settled()` begins: files that were given up on get one more try. */
  retry(): void;
  /**
   * `'format'`: `dataFormat` has changed. Sets go on drawing, converted, until they are replaced.
   * `'context'`: a lost context is back. Every set is empty, and draws nothing.
   */
  reload(reason: 'format' | 'context'): void;
  /** The placement was removed: stop fetching, and release every set. */
  dispose(): void;
}
