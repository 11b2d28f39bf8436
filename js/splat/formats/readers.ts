// Which reader a file gets. Every page has this table, so all that is particular to a type stays behind its import.
import { importFeature } from '../../runtime/compile.js';
import type { Input } from '../../runtime/input.js';
import { type Signature, SNIFF_BYTES, sniff } from '../../runtime/sniff.js';
import { Decoder, withDecoder } from '../decoder.js';
import { toGaussians, toSplats } from '../planes.js';
import type { SplatReader } from '../reader.js';
import type { Target } from '../target.js';
import type { Gaussians, ReadOptions, SplatFileType, Splats } from '../types.js';
import { plyReader } from './ply.js';

/** A type without a magic number is its own signature. */
type Kind = Signature | 'splat' | 'ksplat';

interface Readable {
  /** What its files may start as. */
  signatures: readonly Kind[];
  /** Its reader, and the slicer that workers decode it with. Both kinds of PLY are part of every page already. */
  load?(): Promise<{ reader: SplatReader; sliceDecoder: unknown }>;
}

/** file-types.ts has all else that is known of each type. */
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

/** What a file is. `type` outranks its first bytes, and so does a name that ends in .splat or .ksplat, if it can be true. */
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
  // Only its keys tell which type a JSON file is.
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

/** All of a scene: `Gaussians` for a target of floats, otherwise `Splats`. */
export function decodeWhole(opening: Promise<Decoder>): Promise<Splats | Gaussians> {
  return withDecoder(opening, async (decoder) => {
    const planes = await decoder.whole();
    const { header } = decoder;
    return header.format === 'floats' ? toGaussians(header, planes) : toSplats(header, planes, decoder.bounds);
  });
}
