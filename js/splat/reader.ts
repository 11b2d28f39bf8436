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

/** What `inspect` reports about a file beyond its header. */
export interface FileFacts {
  version?: number | undefined;
  lod?: LodFacts;
  /** Whether an SPZ names its axes. */
  hasAxesRecord?: boolean;
  /** Whether a glTF has primitives that are not splats. */
  hasMeshes?: boolean | undefined;
  /** What else a glTF has that a splat file does not, such as its cameras. */
  otherParts?: string[];
  /**
   * For a conversion: the member `blind` of a SOG's meta.json, and a way to read the pixels of its images. `differs` is
   * true if the files of a level disagree on that member.
   */
  sog?:
    | { blind: unknown; differs?: boolean; readImage(image: { name: string; path: string }): Promise<Uint8Array> }
    | undefined;
  /** A PLY's header as it was read, for a conversion to find extra columns in. */
  plyHeader?: Uint8Array;
}

/** Compressed bytes that decode without the rest of their file. Plain data, so that it can go to a worker. */
export interface Piece {
  codec: 'webp' | 'zstd';
  bytes: Uint8Array;
  /** How many bytes it must decode to. */
  size: number;
  /** The piece's name and location, for an error. */
  what: string;
  path: string;
  /** The archive entry that contains the piece. Its checksum has not been verified yet. */
  stored?: Stored | undefined;
}

export interface Stored {
  bytes: Uint8Array;
  checksum: number;
}

export interface ReaderOptions extends ReadOptions {
  /** Decodes a piece on another thread. */
  delegate?(piece: Piece): Promise<Uint8Array>;
}

/** Commits splats to the sink, in order and up to the sink's SH degree. It yields when the sink must be emptied. */
export type Batches = (sink: SplatSink) => AsyncIterable<unknown> | Iterable<unknown>;

/** A scene whose header has been read, and whose sizes have been checked against the input's length. */
export interface OpenScene {
  header: SceneHeader & { type?: SplatFileType };
  facts?: FileFacts;
  /** Reads the whole scene on this thread. */
  batches: Batches;
  /** Sends the scene to workers instead, section by section. Absent if the file can only be read sequentially. */
  dispatch?: ((dispatcher: Dispatcher) => Promise<void>) | undefined;
  /** Whether `dispatch` can leave its SH as a palette. */
  hasPalette?: boolean;
}

export interface SplatReader<Api extends SinkApi = SinkApi> {
  module: WasmModule<Api>;
  /** Fetches more code while `module` is loading. A failure is ignored here, and reported when the code is needed. */
  prefetch?(signature: string): Promise<unknown> | undefined;
  open(input: Input, job: WasmJob<Api>, options: ReaderOptions): Promise<OpenScene>;
}

/** `count` splats from splat `offset` on. */
export interface SplatRun {
  offset: number;
  count: number;
}

/** What another worker needs to know to decode a section's bytes. Each file type adds plain data of its own. */
export interface DecodeParams {
  type: SplatFileType;
}

/** Some bytes for each splat of a section: rows in memory or still to arrive, or an image that a worker is decoding. */
export type Column =
  { bytes: Uint8Array | Input; rowBytes: number; rowSplats?: number } | { nextBand(): Promise<Uint8Array> };

/** Consecutive splats that are all encoded alike, so that any slice of them can be decoded without the rest. */
export interface Section {
  params: DecodeParams;
  count: number;
  columns: Column[];
  /** The column that has the palette's labels, if the palette is kept. */
  labels?: number | undefined;
}

/** A palette, presented as a section with one black splat for each entry. */
export interface PaletteSection {
  params: DecodeParams;
  entries: number;
  arrays: Uint8Array[];
  labelMask: number;
}

export interface Dispatcher {
  /** Whether each splat is to get its own SH. */
  expandsSh: boolean;
  /** Resolves when all the section's bytes have been sent to workers. */
  dispatch(section: Section): Promise<void>;
  /** Has a worker decode an image with a pixel for each splat of the scene, as fast as its slices are needed. */
  openBands(piece: Piece): Promise<Column>;
  /** `null` unless SH is to stay a palette. */
  keepPalette: ((palette: PaletteSection) => Promise<void>) | null;
}

/** Commits a slice, given an input for each of its columns. One reader gets a section's slices in rising order. */
export type ReadSlice = (columns: Input[], range: SplatRun, sink: SplatSink) => ReturnType<Batches>;

/** Decodes, in a worker, the slices that `dispatch` sends. */
export interface SliceDecoder<Api extends SinkApi = SinkApi, Params extends DecodeParams = DecodeParams> {
  module: WasmModule<Api>;
  prefetch?(): Promise<unknown>;
  open(job: WasmJob<Api>, params: Params): ReadSlice;
}
