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

/** A scene whose header has been read, and whose sizes have been checked against the input's length. */
export interface OpenScene {
  header: SceneHeader & { type?: SplatFileType };
  /** Commits every splat to the sink, in order and up to the sink's SH degree. Yields to have the sink emptied. */
  batches(sink: SplatSink): AsyncIterable<unknown> | Iterable<unknown>;
}

export interface SplatReader<Api extends SinkApi = SinkApi> {
  module: WasmModule<Api>;
  open(input: Input, job: WasmJob<Api>, options: ReadOptions): Promise<OpenScene>;
}
