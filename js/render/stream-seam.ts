// What a streamed scene (js/stream) and the renderer know of each other. Not public.
import type { Problem } from '../runtime/errors.js';
import type { Source } from '../runtime/options.js';
import type { Axes, Bounds, SplatFormat, Splats, Vec3 } from '../splat/types.js';
import type { LodOptions, StreamStats } from '../stream/types.js';
import type { Viewpoint } from './camera.js';
import type { Matrix } from './matrix.js';
import type { AddOptions } from './types.js';

export type { Viewpoint };

/** Splats on the GPU, in their own space. Any number of placements may show parts of them. */
export interface UploadedSource {
  readonly count: number;
  /** GPU memory, SH included. */
  readonly bytes: number;
  /** Swaps in the same splats in another format, or after a lost context. Intervals keep their slots and their order. */
  replace(splats: Splats): void;
  /** Gives up the uploader's hold. The memory is freed once no interval of it is on screen either. */
  release(): void;
}

/** A run of a source. Intervals are told apart by identity: keep the object, and its splats are not copied again. */
export interface Interval {
  readonly source: UploadedSource;
  readonly offset: number;
  readonly count: number;
  /** Multiplies the colour; each channel from 0 to 4. */
  readonly tint?: Readonly<Vec3> | undefined;
}

/** The renderer, as its streams see it. It is one object for all of them, so shared state can be keyed on it. */
export interface StreamStage {
  readonly splatBudget: number;
  readonly dataFormat: SplatFormat;
  /** The cameras in use, in the world. An entry is a new object whenever its camera has changed. */
  readonly cameras: readonly Viewpoint[];
  /** Counts up before each round of `update()` calls, so that shared work can be done once a round. */
  readonly round: number;
  /** The splats of the last frame; see `RendererStats`. */
  readonly drawn: number;
  /** The streams' own counters, copied whenever `renderer.stats` is read. */
  streamStats: StreamStats | null;
  /** Throws `device-limit` if the device cannot hold them. The renderer keeps no reference to the arrays. */
  upload(splats: Splats): UploadedSource;
}

/** One placement, as its stream sees it. */
export interface StreamHost {
  readonly stage: StreamStage;
  readonly source: Source;
  /** What `add()` was given to load with: `fetch`, `resolve`, `limits`, `onProgress`, `sourceAxes` and so on. */
  readonly options: Readonly<AddOptions>;
  /** `placement.lod`. A new object after each assignment. */
  readonly lod: Readonly<LodOptions>;
  /** From the scene's own axes to the world, once `describe` has been called. A new array whenever it has changed. */
  readonly worldMatrix: Matrix;
  /** A hidden placement keeps its list of intervals, but has no slots. */
  readonly visible: boolean;
  /** Call it before the first `show`. Bounds are in the scene's own axes; `core` leaves out outliers. */
  describe(scene: { axes: Axes; bounds?: Bounds; core?: Bounds }): void;
  /**
   * Replaces the placement's intervals. Each frame shows the whole of one list. It resolves when the list before it has
   * left the screen, and never rejects. It throws `device-limit`, and changes nothing, if there is no room.
   */
  show(intervals: readonly Interval[]): Promise<void>;
  warn(warning: Problem): void;
  /** Asks for a frame, and so for an `update()`. Call it whenever `busy` may have changed: `settled()` waits on it. */
  changed(): void;
}

/** What `createStream(host)` of js/stream/index.ts returns. It may throw an `AssetError` instead. */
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
   * `'format'`: `stage.dataFormat` has changed. Sources go on drawing, converted, until they are replaced.
   * `'context'`: a lost context is back. Every source is empty, and draws nothing until it is replaced.
   */
  reload(reason: 'format' | 'context'): void;
  /** The placement was removed: stop fetching, and release every source. */
  dispose(): void;
}
