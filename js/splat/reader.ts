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
  /** Whether an SPZ names its axes. */
  hasAxesRecord?: boolean;
  /** Whether a glTF has primitives that are not splats. */
  hasMeshes?: boolean | undefined;
  /** What else a glTF has that a splat file does not, such as its cameras. */
  otherParts?: string[];
  /** For a conversion: the member `blind` of a SOG's meta.json, and the pixels of an image that it names. It `differs` among the files of a level. */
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
  /** Its name and place, for an error. */
  what: string;
  path: string;
  /** The entry of an archive that it is part of, whose checksum is still to be verified. */
  stored?: Stored | undefined;
}

export interface Stored {
  bytes: Uint8Array;
  checksum: number;
}

export interface ReaderOptions extends ReadOptions {
  /** Has another thread decode a piece. */
  delegate?(piece: Piece): Promise<Uint8Array>;
}

/** Commits splats to the sink, in order and up to the sink's SH degree. Yields to have the sink emptied. */
export type Batches = (sink: SplatSink) => AsyncIterable<unknown> | Iterable<unknown>;

/** A scene whose header has been read, and whose sizes have been checked against the input's length. */
export interface OpenScene {
  header: SceneHeader & { type?: SplatFileType };
  facts?: FileFacts;
  /** Reads all of it on this thread. */
  batches: Batches;
  /** Hands all of it to workers instead, section by section. Absent where it can be read only from its start. */
  dispatch?: ((dispatcher: Dispatcher) => Promise<void>) | undefined;
  /** Whether `dispatch` can leave its SH as a palette. */
  hasPalette?: boolean;
}

export interface SplatReader<Api extends SinkApi = SinkApi> {
  module: WasmModule<Api>;
  /** Fetches further code while `module` is on its way. Whatever fails is tried, and reported, when it is needed. */
  prefetch?(signature: string): Promise<unknown> | undefined;
  open(input: Input, job: WasmJob<Api>, options: ReaderOptions): Promise<OpenScene>;
}

/** `count` splats from splat `offset` on. */
export interface SplatRun {
  offset: number;
  count: number;
}

/** What another worker must be told to read a section's bytes. Each type adds plain data of its own. */
export interface DecodeParams {
  type: SplatFileType;
}

/** Some bytes for each splat of a section: rows in memory or still to arrive, or an image that a worker is decoding. */
export type Column =
  { bytes: Uint8Array | Input; rowBytes: number; rowSplats?: number } | { nextBand(): Promise<Uint8Array> };

/** Splats that follow one another and are all read in one way, so that any slice of them decodes without the rest. */
export interface Section {
  params: DecodeParams;
  count: number;
  columns: Column[];
  /** The column that has the labels of a palette which is kept. */
  labels?: number | undefined;
}

/** A palette, made out as a section with one black splat for each entry. */
export interface PaletteSection {
  params: DecodeParams;
  entries: number;
  arrays: Uint8Array[];
  labelMask: number;
}

export interface Dispatcher {
  /** Whether each splat is to get its own SH. */
  expandsSh: boolean;
  /** Resolves when the section's bytes have all been handed out. */
  dispatch(section: Section): Promise<void>;
  /** Has a worker decode an image with a pixel for each splat of the scene, as fast as its slices are needed. */
  openBands(piece: Piece): Promise<Column>;
  /** `null` unless SH is to stay a palette. */
  keepPalette: ((palette: PaletteSection) => Promise<void>) | null;
}

/** Commits a slice, given an input for each of its columns. One reader gets a section's slices in rising order. */
export type ReadSlice = (columns: Input[], range: SplatRun, sink: SplatSink) => ReturnType<Batches>;

/** The other end of `dispatch`. */
export interface SliceDecoder<Api extends SinkApi = SinkApi, Params extends DecodeParams = DecodeParams> {
  module: WasmModule<Api>;
  prefetch?(): Promise<unknown>;
  open(job: WasmJob<Api>, params: Params): ReadSlice;
}
