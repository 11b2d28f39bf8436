import type { Stream, StreamHost, StreamStage } from './host.js';
import { openHostedScene, type SceneOpener } from './host-files.js';
import { Streamer } from './streamer.js';

const streamers = new WeakMap<StreamStage, Streamer>();

/** Starts streaming one placement. The renderer imports this file when it is given a `lod-meta.json`. */
export function createStream(host: StreamHost, open: SceneOpener = openHostedScene): Stream {
  const streamer = streamers.get(host.stage) ?? new Streamer(host.stage);
  streamers.set(host.stage, streamer);
  return streamer.add(host, open);
}
