// Types that we recognise but do not read. A load fetches this only after it has failed, or if only a name gives the
// type.
import { AssetError } from './errors.js';

export interface ForeignType {
  /** Completes "The file is …". */
  name: string;
  /** What the user can do, as a sentence. */
  hint: string;
}

const TILES = 'Load one of its GLB tiles, or draw it with a 3D Tiles viewer such as CesiumJS.';
const UNPACK = 'Unpack it first.';
const EXPORT = 'Export it as PLY or GLB.';
const PICTURE = 'Check that this is the scene, and not a picture of it.';

/** The patterns are matched against text with one character for each byte. */
const TYPES: readonly (readonly [pattern: RegExp, name: string, hint: string])[] = [
  [/^RAD[0C]/, "in Spark's RAD format", 'Load the PLY or SPZ that it was built from.'],
  [/^(b3dm|i3dm|pnts|cmpt).\0\0\0/, 'a tile of 3D Tiles 1.0', 'Draw it with a 3D Tiles viewer such as CesiumJS.'],
  [/^[^{]{0,9}\{.*"geometricError"\s*:/s, 'a 3D Tiles tileset', TILES],
  [
    /^[^{]{0,9}\{.*"total_?[sS]plats"\s*:/s,
    "the index of a scene in XGRIDS's LCC format",
    'Convert it with splat-transform.',
  ],
  [/^\xff\xd8\xff/, 'a JPEG image', PICTURE],
  [/^\x89PNG/, 'a PNG image', PICTURE],
  [/^GIF8[79]a/, 'a GIF image', PICTURE],
  [/^RIFF.{4}WEBP/s, 'a WebP image', 'If it is part of a SOG, load the meta.json beside it.'],
  [/^.{4}ftypavi/s, 'an AVIF image', PICTURE],
  [/^\0\0\0.ftyp/s, 'an MP4 video or a HEIF image', PICTURE],
  [/^%PDF-/, 'a PDF document', 'Check that this is the right file.'],
  [/^7z\xbc\xaf/, 'a 7z archive', UNPACK],
  [/^Rar!/, 'a RAR archive', UNPACK],
  [/^\xfd7zXZ/, 'compressed with xz', UNPACK],
  [/^\x28\xb5\x2f\xfd/, 'compressed with zstd', UNPACK],
  [/^LASF/, 'a LAS point cloud', EXPORT],
  [/^ASTM-E57/, 'an E57 point cloud', EXPORT],
  [/^DRACO/, 'a bare Draco stream', EXPORT],
  [/^Kaydara FBX/, 'an FBX model', EXPORT],
  [/^(PXR-USDC|#usda)/, 'a USD scene', EXPORT],
];

/** How much of a file `foreignType` looks at. JSON may have other keys before the identifying one. */
export const FOREIGN_BYTES = 16384;

export function foreignType(head: Uint8Array): ForeignType | undefined {
  const text = String.fromCharCode(...head.subarray(0, FOREIGN_BYTES));
  const [, name, hint] = TYPES.find(([pattern]) => pattern.test(text)) ?? [];
  return name && hint ? { name, hint } : undefined;
}

/** Throws for a file that is of such a type. */
export function refuseForeign(head: Uint8Array): void {
  const type = foreignType(head);
  if (type)
    throw new AssetError('unknown-type', '', `The file is ${type.name}, which splatpack does not read. ${type.hint}`);
}
