// Chooses a file's reader. Every page downloads this table, so code for a particular type is imported lazily.
import { importFeature } from '../../runtime/compile.js';
import type { Input } from '../../runtime/input.js';
import { type Signature, SNIFF_BYTES, sniff } from '../../runtime/sniff.js';
import { Decoder, withDecoder } from '../decoder.js';
import { toGaussians, toSplats } from '../planes.js';
import type { SplatReader } from '../reader.js';
import type { Target } from '../target.js';
import type { Gaussians, ReadOptions, SplatFileType, Splats } from '../types.js';
import { plyReader } from './ply.js';

/** A type without a magic number uses its name as its signature. */
type Kind = Signature | 'splat' | 'ksplat';

interface Readable {
  /** The signatures that the type's files may have. */
  signatures: readonly Kind[];
  /** Imports the type's reader and its slice decoder. Absent for both kinds of PLY, which every page has already. */
  load?(): Promise<{ reader: SplatReader; sliceDecoder: unknown }>;
}

/** The rest of each type's description is in file-types.ts. */
export const READERS: Record<SplatFileType, Readable> = {
  ply: { signatures: ['ply'] },
  'compressed-ply': { signatures: ['ply'] },
  spz: { signatures: ['spz', 'gzip'], load: () => import('./spz.js') },
  splat: { signatures: ['splat'], load: () => import('./splat.js') },
  ksplat: { signatures: ['ksplat'], load: () => import('./ksplat.js') },
  sog: { signatures: ['zip', 'json'], load: () => import('./sog.js') },
  glb: { signatures: ['glb', 'json'], load: () => import('./gltf.js') },
};

const importUnknown = () => importFeature(import('./unknown.js'));

/**
 * Identifies a file. `type` overrides its first bytes. So does a name ending in .splat or .ksplat, if the bytes fit it.
 */
export async function kindOf(input: Input, { type }: ReadOptions): Promise<Kind | undefined> {
  const signature = sniff(await input.peek(SNIFF_BYTES));
  const named = type ?? /\.(k?splat)$/i.exec(input.name ?? '')?.[1].toLowerCase();
  if (named === 'splat' || named === 'ksplat') {
    if (type || !signature) return named;
    return (await importUnknown()).settleKind(input, named, signature);
  }
  if (!type || READERS[type].signatures.includes(signature as Kind)) return signature;
  return (await importUnknown()).refuseFile(input, type);
}

export async function chooseReader(input: Input, options: ReadOptions): Promise<SplatReader> {
  const kind = await kindOf(input, options);
  if (kind === 'ply') return plyReader;
  // The type of a JSON file depends on its keys.
  const lazy =
    kind !== 'json' && Object.values(READERS).find(({ signatures }) => signatures.includes(kind as Kind))?.load;
  if (lazy) {
    const { reader } = await importFeature(lazy());
    reader.prefetch?.(kind as Kind)?.catch(() => {});
    return reader;
  }
  const reader = kind && (await (await importFeature(import('./by-json.js'))).jsonReader(input));
  return reader ?? (await importUnknown()).refuseFile(input);
}

export async function openDecoder(input: Input, target: Target, options: ReadOptions): Promise<Decoder> {
  const reader = await chooseReader(input, options);
  return Decoder.open(reader.module, (job) => reader.open(input, job, options), target, input.context);
}

/** Decodes a whole scene: to `Gaussians` for a target of floats, otherwise to `Splats`. */
export function decodeWhole(opening: Promise<Decoder>): Promise<Splats | Gaussians> {
  return withDecoder(opening, async (decoder) => {
    const planes = await decoder.whole();
    const { header } = decoder;
    return header.format === 'floats' ? toGaussians(header, planes) : toSplats(header, planes, decoder.bounds);
  });
}
