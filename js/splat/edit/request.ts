// What an edit or a writer is asked to do, and what it needs of its caller meanwhile. The two may be on different threads.
import type { Opened } from '../../runtime/channel.js';
import type { Problem } from '../../runtime/errors.js';
import type { LoadOptions } from '../../runtime/options.js';
import type { SceneHeader } from '../reader.js';
import type { Bounds, Gaussians } from '../types.js';
import type { Chunk } from '../write/bytes.js';
import type { Helpers } from '../write/sog/crew.js';
import type { FileOptions, StreamedSogOptions, WrittenFile } from '../write/types.js';
import type { Step } from './steps.js';
import type { Edit, SourceOptions, WriteProgress } from './types.js';

/** A file of a SOG, with the box of each run of that SOG's splats. */
export interface WrittenPart extends WrittenFile {
  runBounds: Bounds[];
}

/** What can be asked for, and the pieces that it comes in. */
export interface Products {
  gaussians: Gaussians;
  /** The same, from files too. */
  scene: Gaussians;
  file: Chunk;
  'whole-file': Chunk;
  'sog-folder': WrittenFile;
  'streamed-sog': WrittenFile;
  'sog-runs': Gaussians;
  'sog-part': WrittenPart;
}
export type Product = keyof Products;

/** The options that are plain data, without the edits. */
export type Settings = Omit<SourceOptions, Exclude<keyof LoadOptions, 'limits' | 'strict'>> &
  Partial<FileOptions> &
  Omit<StreamedSogOptions, keyof SourceOptions | keyof Edit> & {
    /** Of a 'sog-part': the lengths of the runs that splats must stay within. */
    runs?: number[];
  };

export interface SceneInput {
  /** The caller's number for its source. */
  source: number;
  /** Its name, for problems. */
  file: string;
  /** Of Gaussians in memory; a file has none until it is opened. */
  header: SceneHeader | undefined;
  /** The settings that a file is read with. */
  reading: Settings;
  /** Its own edits, in its own axes. */
  steps: Step[];
  /** How many splats at its start are no part of it. */
  skip: number;
  /** For a streamed SOG: that it is no level. */
  isEnvironment: boolean;
}

/** Plain data, so that it can go to a worker. */
export interface Request<Wanted extends Product = Product> {
  product: Wanted;
  inputs: SceneInput[];
  /** The edits of the whole, in the first input's axes. */
  steps: Step[];
  settings: Settings;
}

/** The arrays of `Gaussians`, in the order of `FLOAT_PLANES`. */
export type Planes = Float32Array[];

export interface OpenedFile extends Opened {
  /** Whether a second pass over it is possible. */
  canReopen: boolean;
}

export interface Counts {
  read: number;
  written: number;
}

export interface Caller {
  signal: AbortSignal | undefined;
  openFile(source: number): Promise<OpenedFile>;
  /** The arrays are not to be changed. */
  readArrays(source: number, first: number, count: number): Planes | Promise<Planes>;
  onProgress(progress: WriteProgress): void;
  onWarning(warning: Problem): void;
  /** Once, when the last splat has been seen. */
  onCounts(counts: Counts): void;
  /** Other threads, for a writer that can use them. */
  helpers: Helpers | undefined;
}
