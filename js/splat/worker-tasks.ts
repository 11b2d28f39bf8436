// The tasks of the 'splat' area. This file runs in a worker; in-worker.ts is the caller's side.
import { importFeature } from '../runtime/compile.js';
import { type InputHost, type RemoteInput, receiveInput } from '../runtime/remote-input.js';
import type { Moved, TaskScope } from '../runtime/tasks.js';
import { type Decoder, withDecoder } from './decoder.js';
import { buffersOf, toSplats } from './planes.js';
import { decodeWhole, openDecoder } from './read.js';
import type { Piece, ReaderOptions } from './reader.js';
import type { Target } from './target.js';
import type { Gaussians, ReadOptions, Splats } from './types.js';

export interface DecodeArgs {
  input: RemoteInput;
  target: Target;
  /** The options that choose and steer a reader. */
  options: ReadOptions;
}

/** A worker cannot start workers, so it asks its host to deal pieces out to the others. */
export type DecodeHost = InputHost & { delegate(piece: Piece): Promise<Moved<Uint8Array>> };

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

function open({ input, target, options }: DecodeArgs, scope: TaskScope<DecodeHost>): Promise<Decoder> {
  const delegate: ReaderOptions['delegate'] = (piece) => {
    // The piece may be a view of a whole file.
    const bytes = piece.bytes.slice();
    return scope.call('delegate', [{ ...piece, bytes }], [bytes.buffer]);
  };
  const steered: ReaderOptions = { ...options, delegate };
  return openDecoder(receiveInput(input, scope), target, steered);
}

export async function decodePiece(piece: Piece, scope: TaskScope): Promise<Uint8Array> {
  const decoded = await (await importFeature(import('./formats/pieces.js'))).decodeHere(piece, scope.signal);
  scope.transfer.push(decoded.buffer as ArrayBuffer);
  return decoded;
}

export async function decode(args: DecodeArgs, scope: TaskScope<DecodeHost>): Promise<Splats | Gaussians> {
  const result = await decodeWhole(open(args, scope));
  scope.transfer.push(...buffersOf(result));
  return result;
}

export function decodeInParts(args: DecodeArgs, scope: TaskScope<DecodeHost & SplatsReceiver>): Promise<void> {
  return withDecoder(open(args, scope), async (decoder) => {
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
