// What a file type implements to be read by every function that takes splats.
import type { Input } from '../runtime/input.js';
import type { WasmJob, WasmModule } from '../runtime/wasm.js';
import type { MainModule, SplatSink } from '../wasm/splat.js';
import type { ReadOptions, SceneTraits, SplatFileType } from './types.js';

/** What bindings/sink.hpp gives a module. */
export type SinkApi = Pick<MainModule, 'SplatSink' | 'batchSplats' | 'HEAPU8'>;

export interface SceneHeader extends SceneTraits {
  count: number;
  shDegree: number;
}

/** The levels of a streamed SOG, and the one that was read. */
export interface LodFacts {
  level: number;
  /** Splats at each level, finest first, without the environment. */
  levelSplats: number[];
  leafCount: number;
  fileCount: number;
  /** The name of the environment's file, if there is one. */
  environment: string | null;
}

/** What `inspect` tells of a file beyond its header. */
export interface FileFacts {
  version?: number | undefined;
  lod?: LodFacts;
  /** Whether a glTF has primitives that are not splats. */
  hasMeshes?: boolean | undefined;
}

/** Compressed bytes that decode without the rest of their file. Plain data, so that it can go to a worker. */
export interface Piece {
  codec: 'webp' | 'zstd';
  bytes: Uint8Array;
  /** How many bytes it must decode to. */
  size: number;
  /** Its name and place, for an error. */
  what: string;
  path: string;
}

export interface ReaderOptions extends ReadOptions {
  /** Has another thread decode a piece. */
  delegate?(piece: Piece): Promise<Uint8Array>;
}

/** A scene whose header has been read, and whose sizes have been checked against the input's length. */
export interface OpenScene {
  header: SceneHeader & { type?: SplatFileType };
  facts?: FileFacts;
  /** Commits every splat to the sink, in order and up to the sink's SH degree. Yields to have the sink emptied. */
  batches(sink: SplatSink): AsyncIterable<unknown> | Iterable<unknown>;
}

export interface SplatReader<Api extends SinkApi = SinkApi> {
  module: WasmModule<Api>;
  /** Fetches further code while `module` is on its way. Whatever fails is tried, and reported, when it is needed. */
  prefetch?(signature: string): Promise<unknown> | undefined;
  open(input: Input, job: WasmJob<Api>, options: ReaderOptions): Promise<OpenScene>;
}
