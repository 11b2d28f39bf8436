import type { Stream, StreamHost } from '../render/stream-seam.js';
import { AssetError } from '../runtime/errors.js';

/** Starts streaming one placement. The renderer imports this file when it is given a `lod-meta.json`. */
export function createStream(_host: StreamHost): Stream {
  const message = 'Streamed scenes (lod-meta.json) are not supported. Add one of its SOG files instead.';
  throw new AssetError('unsupported-feature', '', message);
}
