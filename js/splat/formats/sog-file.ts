// A SOG's files, side by side or in a ZIP archive: finding them, checking their sizes, and decoding the images.
import { importFeature } from '../../runtime/compile.js';
import type { LoadContext } from '../../runtime/context.js';
import { AssetError, quote } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import { SNIFF_BYTES, sniff } from '../../runtime/sniff.js';
import { takeJson } from '../containers/json.js';
import { decodePiece } from '../containers/pieces.js';
import { findWebpImage, isWebp, type WebpImage } from '../containers/webp-container.js';
import type { FileFacts, Piece, ReaderOptions, Stored } from '../reader.js';
import { type ImageName, paletteLimits, parseSogMeta, type SogMeta } from './sog-meta.js';

const ENTRIES_PER_ROW = 64;
/** Pixels that an entry of the palette takes, by SH degree. */
export const ENTRY_PIXELS = [0, 3, 8, 15, 24];

/** A few bytes can declare gigabytes. Above this count, one image's size is checked before the others are fetched. */
const UNCHECKED_SPLATS = 2 ** 20;

/** The maximum pixels in an image of `count` splats, which allows for padding both sides to a power of two. */
const maxPixels = (count: number): number => 4 * count + 2 ** 16;
/** The maximum file size of such an image: twice its raw pixels, and room for metadata. */
const maxBytes = (pixels: number): number => 8 * pixels + 2 ** 20;

type SogImage = ImageName & WebpImage & Pick<Piece, 'stored'>;

/** A SOG whose meta.json has been read. */
export interface SogFile {
  meta: SogMeta;
  /** 0 where the caller wants no SH: its images are then never fetched. */
  shDegree: number;
  context: LoadContext;
  files: SogFiles;
  /** The centroid image, if it had to be fetched early because only its size gives the degree. */
  centroids?: SogImage;
  /** The first image, if it had to be fetched early to check its size. */
  positions?: SogImage;
}

export interface SogPixels {
  /** One for each of the reader's windows. */
  images: Uint8Array[];
  centroids: Uint8Array | undefined;
}

export interface SogFiles {
  meta: Uint8Array;
  /** An archive that `read` gives views of. */
  archive?: Uint8Array;
  /** `checkSize` sees the file's size before memory is taken for it, and may throw. */
  read(name: ImageName, checkSize: (size: number) => void): Promise<{ bytes: Uint8Array; stored?: Stored }>;
}

function wrongSize({ name, path, width, height }: SogImage, expected: string): AssetError {
  return new AssetError('invalid-data', path, `${quote(name)} is ${width} × ${height} pixels, but ${expected}.`);
}

/** Opens a SOG's files. If an archive holds a streamed SOG, returns its index instead. */
export async function openFiles(input: Input): Promise<SogFiles | Input> {
  if (sniff(await input.peek(SNIFF_BYTES)) === 'zip') {
    return (await importFeature(import('./sog-bundle.js'))).openBundle(input);
  }
  return {
    meta: await takeJson(input),
    async read({ name, path }, checkSize) {
      const file = await input.companion(name, path);
      return { bytes: await file.rest(checkSize).finally(() => file.close()) };
    },
  };
}

async function refuseOtherImage(bytes: Uint8Array, { name, path }: ImageName): Promise<void> {
  const type = (await importFeature(import('../../runtime/foreign-types.js'))).foreignType(bytes)?.name;
  if (!type?.endsWith(' image')) return;
  const hint = type.includes('PNG')
    ? 'Convert each image with "cwebp -lossless -exact", and name the new files in meta.json.'
    : 'A CDN may have re-encoded it.';
  const message = `${quote(name)} is ${type}, and splatpack reads only SOGs of lossless WebP. ${hint}`;
  throw new AssetError('unsupported-feature', path, message);
}

async function fetchImage(files: SogFiles, { name, path }: ImageName, pixels: number): Promise<SogImage> {
  const { bytes, stored } = await files.read({ name, path }, (size) => {
    if (size <= maxBytes(pixels)) return;
    throw new AssetError('invalid-data', path, `${quote(name)} has ${size} bytes or more, far more than it needs.`);
  });
  if (!isWebp(bytes)) await refuseOtherImage(bytes, { name, path });
  return { name, path, stored, ...findWebpImage(bytes, name, path) };
}

async function fetchCentroids(file: SogFile, palette: NonNullable<SogMeta['palette']>): Promise<SogImage> {
  const max = paletteLimits(file.meta.version);
  const image = await fetchImage(file.files, palette.centroids, max.entries * ENTRY_PIXELS[max.degree]);
  const degrees = palette.degree ? [palette.degree] : [1, 2, 3, 4].slice(0, max.degree);
  const widths = degrees.map((degree) => ENTRIES_PER_ROW * ENTRY_PIXELS[degree]);
  if (!widths.includes(image.width)) throw wrongSize(image, `the SH palette is ${widths.join(' or ')} wide`);
  const held = image.height * ENTRIES_PER_ROW;
  if (held < (palette.entries ?? 0)) throw wrongSize(image, `the SH palette has ${palette.entries} entries, 64 a row`);
  if (held > max.entries) throw wrongSize(image, `an SH palette has at most ${max.entries} entries, 64 a row`);
  return image;
}

export async function openSog(files: SogFiles, context: LoadContext, options: ReaderOptions): Promise<SogFile> {
  const meta = parseSogMeta(files.meta, context);
  const file: SogFile = { meta, context, files, shDegree: 0 };
  if (meta.count > UNCHECKED_SPLATS) {
    file.positions = await fetchImage(files, meta.images[0], maxPixels(meta.count));
    const density = Math.floor(meta.count / file.positions.bytes.length);
    context.limit('splatsPerByte', density, 'The number of splats for each byte of their positions');
  }
  if (!meta.palette || options.maxShDegree === 0) return file;
  if (meta.palette.degree !== undefined) return { ...file, shDegree: meta.palette.degree };
  const centroids = await fetchCentroids(file, meta.palette);
  return { ...file, centroids, shDegree: ENTRY_PIXELS.indexOf(centroids.width / ENTRIES_PER_ROW) };
}

/** Fetches an image that has one pixel for each splat. */
async function fetchSplatImage(
  { meta: { count, images }, files, positions }: SogFile,
  name: ImageName,
): Promise<SogImage> {
  const image = (name === images[0] && positions) || (await fetchImage(files, name, maxPixels(count)));
  const pixels = image.width * image.height;
  if (pixels < count || pixels > maxPixels(count)) throw wrongSize(image, `the file has ${count} splats`);
  return image;
}

function pieceOf({ name, path, bytes, stored, width, height }: SogImage): Piece {
  return { codec: 'webp', bytes, stored, size: 4 * width * height, what: quote(name), path };
}

export const blindFacts = (file: SogFile, options: ReaderOptions): NonNullable<FileFacts['sog']> => ({
  blind: file.meta.blind,
  readImage: async (name) => decodePiece(pieceOf(await fetchSplatImage(file, name)), options, file.context.signal),
});

/**
 * Fetches all images at once. Each has its size checked, and goes to `perSplat` or `centroids`, as soon as it has arrived.
 * The labels are the last of those with a pixel for each splat.
 */
export function fetchImages<PerSplat, Centroids>(
  file: SogFile,
  perSplat: (piece: Piece) => Promise<PerSplat>,
  centroids: (piece: Piece) => Promise<Centroids>,
): { images: Promise<PerSplat[]>; centroids: Promise<Centroids | undefined> } {
  const { images, palette } = file.meta;
  const failed = new AbortController();
  const unlessFailed = (image: SogImage): Piece => {
    failed.signal.throwIfAborted();
    return pieceOf(image);
  };
  const fetchPerSplat = async (name: ImageName): Promise<PerSplat> =>
    perSplat(unlessFailed(await fetchSplatImage(file, name)));
  const sh = file.shDegree > 0 ? palette : undefined;
  const fetching = {
    centroids: (async () => sh && centroids(unlessFailed(file.centroids ?? (await fetchCentroids(file, sh)))))(),
    images: Promise.all([...images, ...(sh ? [sh.labels] : [])].map(fetchPerSplat)),
  };
  for (const work of Object.values(fetching)) work.catch((error) => failed.abort(error));
  return fetching;
}

export async function decodeImages(file: SogFile, options: ReaderOptions): Promise<SogPixels> {
  if (file.meta.count === 0) return { images: [], centroids: undefined };
  const decode = (piece: Piece): Promise<Uint8Array> => decodePiece(piece, options, file.context.signal);
  const decoding = fetchImages(file, decode, decode);
  const [centroids, images] = await Promise.all([decoding.centroids, decoding.images]);
  return { images, centroids };
}
