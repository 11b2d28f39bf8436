import { importFeature } from '../../runtime/compile.js';
import { LoadContext } from '../../runtime/context.js';
import { expectArgument } from '../../runtime/errors.js';
import { concatenate } from '../../runtime/input.js';
import type { Caller, Request } from '../edit/request.js';
import type { SplatFileType } from '../types.js';
import type { Chunk } from './bytes.js';
import type { FileOptions } from './types.js';
import { type MakeWriter, runWriter } from './writer.js';

const WRITERS: Record<SplatFileType, () => Promise<MakeWriter>> = {
  ply: async () => (await import('./ply.js')).plainWriter,
  'compressed-ply': async () => (await import('./ply.js')).compressedWriter,
  spz: async () => (await import('./spz.js')).spzWriter,
  splat: async () => (await import('./splat.js')).splatWriter,
  ksplat: async () => (await import('./ksplat.js')).ksplatWriter,
  sog: async () => (await import('./sog/single.js')).bundleWriter,
  glb: async () => (await import('./glb.js')).glbWriter,
};

export const FILE_TYPES = Object.keys(WRITERS);

/** The types that take each setting. */
const SETTINGS: Record<Exclude<keyof FileOptions, 'type'>, SplatFileType[]> = {
  version: ['spz', 'sog'],
  paletteSize: ['sog'],
  linearOpacity: ['ply'],
  inriaLayout: ['ply'],
  plyAxes: ['spz'],
  shBits: ['spz'],
  compressionLevel: ['spz', 'ksplat'],
};

export async function* writeFile(request: Request, caller: Caller): AsyncGenerator<Chunk> {
  const { settings } = request;
  const type = settings.type as SplatFileType;
  expectArgument(Object.hasOwn(WRITERS, type), `type must be one of ${FILE_TYPES.join(', ')}, not ${String(type)}.`);
  for (const [name, types] of Object.entries(SETTINGS)) {
    const isGiven = settings[name as keyof FileOptions] !== undefined;
    expectArgument(!isGiven || types.includes(type), `${name} is a setting of ${types.join(' and ')}, not of ${type}.`);
  }
  const makeWriter = await importFeature(WRITERS[type]());
  for await (const chunk of runWriter(request, caller, makeWriter(settings))) if (chunk.length > 0) yield chunk;
}

/** Yields once. */
export async function* writeWholeFile(request: Request, caller: Caller): AsyncGenerator<Chunk> {
  const context = new LoadContext({ limits: request.settings.limits });
  const chunks: Chunk[] = [];
  let size = 0;
  for await (const chunk of writeFile(request, caller)) {
    size += chunk.length;
    context.limit('outputBytes', size, 'The size of the file in bytes');
    chunks.push(chunk);
  }
  yield concatenate(chunks);
}
