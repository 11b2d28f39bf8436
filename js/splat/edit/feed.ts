// One input of a scene, as batches of float planes.
import type { LoadContext } from '../../runtime/context.js';
import { Input } from '../../runtime/input.js';
import type { Source } from '../../runtime/options.js';
import { platform } from '../../runtime/platform.js';
import { isRereadable, openSource } from '../../runtime/source.js';
import { openGaussians } from '../arrays.js';
import { FLOAT_PLANES } from '../planes.js';
import { openDecoder } from '../read.js';
import type { SceneHeader } from '../reader.js';
import { floatTarget } from '../target.js';
import type { GaussiansInput } from '../types.js';
import type { SceneSource, SourceOptions } from './types.js';

const READERS_TYPE = /^type(?= must)|(?<=\{ )type(?=: ')|(?<=Leave )type(?= out)/g;

/** The arrays of `Gaussians`, in the order of `FLOAT_PLANES`. */
export type Planes = Float32Array[];

export interface Feed {
  header: SceneHeader;
  /** Whether the source is a glTF that has meshes too. */
  hasMeshes?: boolean | undefined;
  /** Whether a second pass over the source is possible. */
  canReopen: boolean;
  /** A batch may overwrite the one before it. */
  batches(size: number): AsyncIterable<Planes> | Iterable<Planes>;
  close(): void;
}

export function isGaussians(source: unknown): source is GaussiansInput {
  return typeof source === 'object' && source !== null && ('positions' in source || 'count' in source);
}

/** A local file without a length is a pipe, which a second reader would find empty, or wait on for ever. */
function isPipe(source: Source, { length }: Input): boolean {
  return length === undefined && platform.openLocal !== undefined && !/^https?:/i.test(String(source));
}

/** The arrays go to the editor as they are, since a decoder would round their scales. It serves only to check them. */
async function arrayFeed(gaussians: GaussiansInput, { limits, signal }: LoadContext): Promise<Feed> {
  const decoder = await openGaussians(gaussians, floatTarget({}), { limits, signal });
  decoder.close();
  const { count } = decoder.header;
  const arrays = FLOAT_PLANES.map((name) => gaussians[name] ?? new Float32Array());
  return {
    header: decoder.header,
    canReopen: true,
    *batches(size) {
      for (let first = 0; first < count; first += size) {
        yield arrays.map((array) =>
          array.subarray((array.length / count) * first, (array.length / count) * (first + size)),
        );
      }
    },
    close() {},
  };
}

async function fileFeed(source: Source, options: SourceOptions, context: LoadContext): Promise<Feed> {
  const readOptions = { ...options, type: options.sourceType, axes: undefined };
  const input = new Input(await openSource(source, readOptions), context);
  const decoder = await openDecoder(input, floatTarget(readOptions), readOptions).catch((error) => {
    input.close();
    // Readers know the option as `type`, which here is the output's.
    if (error instanceof Error) error.message = error.message.replace(READERS_TYPE, 'sourceType');
    throw error;
  });
  return {
    header: decoder.header,
    hasMeshes: decoder.facts.hasMeshes,
    canReopen: isRereadable(source) && !isPipe(source, input),
    async *batches(size) {
      for await (const planes of decoder.parts(size, { reuse: true }))
        yield planes.map((plane) => new Float32Array(plane));
    },
    close() {
      decoder.close();
      input.close();
    },
  };
}

export function openFeed(source: SceneSource, options: SourceOptions, context: LoadContext): Promise<Feed> {
  return isGaussians(source) ? arrayFeed(source, context) : fileFeed(source, options, context);
}
