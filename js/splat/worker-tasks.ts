// The tasks of the 'splat' area. This file runs in a worker; in-worker.ts is the caller's side.
import { type InputHost, type RemoteInput, receiveInput } from '../runtime/remote-input.js';
import type { TaskScope } from '../runtime/tasks.js';
import { withDecoder } from './decoder.js';
import { buffersOf, toSplats } from './planes.js';
import { decodeWhole, openDecoder } from './read.js';
import type { Target } from './target.js';
import type { Gaussians, ReadOptions, Splats } from './types.js';

export interface DecodeArgs {
  input: RemoteInput;
  target: Target;
  /** The options that choose and steer a reader. */
  options: ReadOptions;
}

/** What is known of packed splats before any has been decoded. */
export type SplatsHeader = Omit<Splats, 'color' | 'transformA' | 'transformB' | 'sh' | 'shEncoding' | 'bounds'>;

/** Receives a scene as it is decoded. */
export type SplatsReceiver = {
  start(header: SplatsHeader): void | Promise<void>;
  /** A run of the scene from splat `first` on. Its `bounds` are those of all splats so far. */
  part(first: number, splats: Splats): void | Promise<void>;
};

/** Few enough that a scene grows smoothly on screen, and that uploading one part takes little of a frame. */
const PART_SPLATS = 65536;

export async function decode(
  { input, target, options }: DecodeArgs,
  scope: TaskScope<InputHost>,
): Promise<Splats | Gaussians> {
  const result = await decodeWhole(openDecoder(receiveInput(input, scope), target, options));
  scope.transfer.push(...buffersOf(result));
  return result;
}

export function decodeInParts(
  { input, target, options }: DecodeArgs,
  scope: TaskScope<InputHost & SplatsReceiver>,
): Promise<void> {
  return withDecoder(openDecoder(receiveInput(input, scope), target, options), async (decoder) => {
    decoder.checkOutputSize();
    await scope.call('start', [decoder.header as SplatsHeader]);
    let first = 0;
    for await (const planes of decoder.parts(PART_SPLATS)) {
      const splats = toSplats(decoder.header, planes, decoder.bounds);
      await scope.call('part', [first, splats], buffersOf(splats));
      first += splats.count;
    }
  });
}
