// Which reader a file gets. Every page has this table, so all that is particular to a type stays behind its import.
import { importFeature } from '../runtime/compile.js';
import { AssetError, expectArgument } from '../runtime/errors.js';
import type { Input } from '../runtime/input.js';
import { type Signature, SNIFF_BYTES, sniff } from '../runtime/sniff.js';
import { plyReader } from './formats/ply.js';
import type { SplatReader } from './reader.js';
import type { ReadOptions, SplatFileType } from './types.js';

/** A type without a magic number is its own signature. */
type Kind = Signature | 'splat' | 'ksplat';

const KINDS_OF_TYPE: Record<SplatFileType, readonly Kind[]> = {
  ply: ['ply'],
  'compressed-ply': ['ply'],
  spz: ['spz', 'gzip'],
  splat: ['splat'],
  ksplat: ['ksplat'],
  sog: ['zip', 'json'],
  glb: ['glb', 'json'],
};

const spz = () => import('./formats/spz.js');

const LAZY: Partial<Record<Kind, () => Promise<{ reader: SplatReader }>>> = {
  spz,
  gzip: spz,
  splat: () => import('./formats/splat.js'),
  ksplat: () => import('./formats/ksplat.js'),
  glb: () => import('./formats/gltf.js'),
  zip: () => import('./formats/sog.js'),
};

/** What a file is. `type` outranks its first bytes, and so does a name that ends in .splat or .ksplat, if it can be true. */
export async function kindOf(input: Input, { type }: ReadOptions): Promise<Kind | undefined> {
  const isType = type === undefined || Object.hasOwn(KINDS_OF_TYPE, type);
  expectArgument(isType, `${input.context.typeOption} must be one of ${Object.keys(KINDS_OF_TYPE).join(', ')}.`);
  const signature = sniff(await input.peek(SNIFF_BYTES));
  const named = type ?? /\.(k?splat)$/i.exec(input.name ?? '')?.[1].toLowerCase();
  if (named === 'splat' || named === 'ksplat') {
    if (type || !signature) return named;
    return (await importFeature(import('./formats/misnamed.js'))).settleKind(input, named, signature);
  }
  if (!type || KINDS_OF_TYPE[type].includes(signature as Kind)) return signature;
  throw new AssetError(
    'wrong-type',
    '',
    `The file does not start as the type '${type}' does. Leave ${input.context.typeOption} out.`,
  );
}

export async function chooseReader(input: Input, options: ReadOptions): Promise<SplatReader> {
  const kind = await kindOf(input, options);
  if (kind === 'ply') return plyReader;
  const lazy = kind && LAZY[kind];
  if (lazy) {
    const { reader } = await importFeature(lazy());
    reader.prefetch?.(kind)?.catch(() => {});
    return reader;
  }
  const reader = kind && (await (await importFeature(import('./formats/by-json.js'))).jsonReader(input));
  return reader ?? (await importFeature(import('./formats/unknown.js'))).refuseUnknown(input);
}
