// Presents in-memory arrays as a scene to decode, after checking them, since they come from the caller.
import { LoadContext } from '../runtime/context.js';
import { ArgumentError, expectArgument } from '../runtime/errors.js';
import type { LoadOptions } from '../runtime/options.js';
import { checkFields } from '../runtime/schema.js';
import { check, type WasmJob } from '../runtime/wasm.js';
import type { MainModule } from '../wasm/splat.js';
import { Decoder } from './decoder.js';
import { layoutOf } from './layouts.js';
import { type DecodedHeader, FLOAT_PLANES, LAYOUTS, PACKED_PLANES, shValues } from './planes.js';
import type { OpenScene } from './reader.js';
import { LOAD_SPLATS_SCHEMA } from './schema.js';
import { splatModule } from './splat-module.js';
import { type Target, toOrigin } from './target.js';
import type { GaussiansInput, SceneTraits, Splats } from './types.js';

type NamedArray = { name: string | undefined; array: unknown };

/** Options of the functions that work on splats in memory. */
export type ArrayOptions = Pick<LoadOptions, 'signal' | 'limits' | 'strict' | 'onWarning'>;

const MAX_SH_DEGREE = 8;

function copyOf<Metadata>(metadata: Metadata): Metadata {
  try {
    return structuredClone(metadata);
  } catch {
    throw new ArgumentError('metadata must be plain data.');
  }
}

function traitsOf(scene: Partial<SceneTraits> & { count: number }, what: string): SceneTraits & { count: number } {
  expectArgument(
    Number.isInteger(scene?.count) && scene.count >= 0,
    `${what} need a count: a whole number, zero or more.`,
  );
  checkFields({ axes: scene.axes }, LOAD_SPLATS_SCHEMA);
  const { count, axes = 'RUB', antialiased = false, colorSpace = 'srgb', metadata } = scene;
  expectArgument(colorSpace === 'srgb' || colorSpace === 'linear', "colorSpace must be 'srgb' or 'linear'.");
  const { comments = [], ...rest } = copyOf(metadata) ?? {};
  expectArgument(Array.isArray(comments), 'metadata.comments must be an array.');
  return { count, axes, antialiased, colorSpace, metadata: { comments, ...rest } };
}

function arrayScene(
  job: WasmJob<MainModule>,
  { format, origin, ...header }: DecodedHeader,
  planes: NamedArray[],
): OpenScene {
  const source = job.own(new job.api.PlaneSource());
  check(source.open(LAYOUTS.indexOf(format), header.shDegree, ...origin));
  const type = format === 'floats' ? 'Float32Array' : 'Uint32Array';
  const feeds = planes.flatMap(({ name, array }, i) => {
    const words = source.planeStride(i) / 4;
    if (words === 0) return [];
    const fits =
      (array as Float32Array | null)?.[Symbol.toStringTag] === type &&
      (array as Float32Array).length === words * header.count;
    expectArgument(fits, `${name} must be a ${type} of ${words} × ${header.count} elements.`);
    return { array: array as Float32Array | Uint32Array, words, address: source.planeAddress(i) };
  });
  return {
    header,
    *batches(sink) {
      for (let first = 0; first < header.count; first += job.api.batchSplats) {
        const end = Math.min(header.count, first + job.api.batchSplats);
        for (const { array, words, address } of feeds) job.write(address, array.subarray(first * words, end * words));
        yield source.read(end - first, sink);
      }
    },
  };
}

function open(header: DecodedHeader, planes: NamedArray[], target: Target, options: ArrayOptions): Promise<Decoder> {
  return Decoder.open(splatModule, (job) => arrayScene(job, header, planes), target, new LoadContext(options));
}

export function openGaussians(gaussians: GaussiansInput, target: Target, options: ArrayOptions): Promise<Decoder> {
  const traits = traitsOf(gaussians, 'Gaussians');
  const values = gaussians.sh?.length ?? 0;
  const implied = traits.count === 0 ? 0 : Math.round(Math.sqrt(values / traits.count / 3 + 1) - 1);
  const { shDegree = implied } = gaussians;
  const isDegree = Number.isInteger(shDegree) && shDegree >= 0 && shDegree <= MAX_SH_DEGREE;
  const message = `sh must have 9, 24, 45 or 72 values a splat, for shDegree 1 to 4, not ${values} for ${traits.count} splats.`;
  expectArgument(isDegree && values === traits.count * shValues(shDegree), message);
  const planes = FLOAT_PLANES.map((name) => ({ name, array: gaussians[name] }));
  return open({ ...traits, shDegree, format: 'floats', origin: [0, 0, 0] }, planes, target, options);
}

export function openSplats(splats: Splats, target: Target, options: ArrayOptions): Promise<Decoder> {
  const traits = traitsOf(splats, 'Splats');
  const { format, shDegree = 0, shEncoding } = splats;
  const encoding = layoutOf(format).shEncoding;
  expectArgument([0, 1, 2, 3].includes(shDegree), 'shDegree must be 0, 1, 2 or 3.');
  expectArgument(shDegree === 0 || shEncoding === encoding, `shEncoding must be '${encoding}' for ${format}.`);
  checkFields({ origin: splats.origin }, LOAD_SPLATS_SCHEMA);
  const planes = PACKED_PLANES.map((name) => ({ name, array: name && splats[name] }));
  return open({ ...traits, shDegree, format, origin: toOrigin(splats.origin) }, planes, target, options);
}
