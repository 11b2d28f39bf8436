import type { Problem } from './errors.js';

/**
 * Where a file's bytes come from. A string is a URL; in Node it is a path unless it has a scheme.
 * Bytes are never changed or detached.
 */
export type Source =
  | URL
  | string
  | ArrayBufferLike
  | ArrayBufferView
  | Blob
  | Response
  | ReadableStream<Uint8Array>
  | AsyncIterable<Uint8Array>;

/** Input that exceeds a limit is rejected with `limit-exceeded` before memory is allocated for it. */
export interface Limits {
  /** Splats in one asset. Default 67,108,864, and 2^30 where Node writes a streamed SOG. */
  splats: number;
  /** Splats of a SOG for each byte of its image of positions, if it has over a million. Default 100. */
  splatsPerByte: number;
  /** Bytes read, companion files included. Default 32 GiB. */
  inputBytes: number;
  /** Bytes in all the arrays of one result. Default 8 GiB. */
  outputBytes: number;
  /** Bytes in a PLY header. Default 1 MiB. */
  headerBytes: number;
  /** Bytes in one JSON document. Default 512 MiB. */
  jsonBytes: number;
  /** Nesting of one JSON document. Default 256. */
  jsonDepth: number;
}

export interface Progress {
  /** Bytes read so far, companion files included. */
  loaded: number;
  /** Bytes in the files opened so far, or `null` while that is unknown. */
  total: number | null;
}

export interface LoadOptions {
  /** Aborting rejects the load with the signal's reason. */
  signal?: AbortSignal;
  limits?: Partial<Limits>;
  /** Turns the warning about a broken rule into an error with the same code. */
  strict?: boolean;
  onProgress?: (progress: Progress) => void;
  onWarning?: (warning: Problem) => void;
  /** Makes every request for the asset. Use it to add headers or credentials, or to sign URLs. */
  fetch?: (url: string, init: { signal: AbortSignal }) => Promise<Response>;
  /** Supplies a companion file. `uri` is relative to the main file, and percent-encoded if it is in that file. */
  resolve?: (uri: string) => Source | null | undefined | Promise<Source | null | undefined>;
  /** In Node: the folder that a local file's companions must lie under. Default: the file's own. */
  root?: string;
}
