// SOG: a meta.json and WebP images, side by side or in a ZIP archive.
import { importFeature } from '../../runtime/compile.js';
import type { LoadContext } from '../../runtime/context.js';
import { AssetError, quote } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import { SNIFF_BYTES, sniff } from '../../runtime/sniff.js';
import { check } from '../../runtime/wasm.js';
import type { SogReader, SplatSink } from '../../wasm/splat_readers.js';
import type { ReaderOptions, SplatReader } from '../reader.js';
import type { SceneTraits } from '../types.js';
import { takeJson } from './json.js';
import { decodePiece } from './pieces.js';
import { traitsFromComments } from './ply-comments.js';
import { type ImageName, paletteLimits, parseSogMeta, type SogMeta } from './sog-meta.js';
import { findWebpImage, type WebpImage } from './webp-container.js';
import { type ReadersApi, type ReadersJob, type Run, readersModule, readWindows } from './windows.js';

const ENTRIES_PER_ROW = 64;
/** Pixels that an entry of the palette takes, by SH degree. */
const ENTRY_PIXELS = [0, 3, 8, 15, 24];

/** The most pixels that an image of `count` splats may have: room for padding both sides to a power of two. */
const mostPixels = (count: number): number => 4 * count + 2 ** 16;
/** The most bytes that such an image may claim in an archive: twice its pixels' own, and room for metadata. */
const mostBytes = (pixels: number): number => 8 * pixels + 2 ** 20;

type Image = ImageName & WebpImage;

/** A SOG whose meta.json has been read. */
export interface SogFile {
  meta: SogMeta;
  /** 0 where the caller wants no SH: its images are then never fetched. */
  shDegree: number;
  context: LoadContext;
  image(name: ImageName, mostPixels: number): Promise<Image>;
  /** Fetched already, where only its size tells the degree. */
  centroids?: Image;
}

interface SogPixels {
  /** One for each of the reader's windows. */
  images: Uint8Array[];
  centroids: Uint8Array | undefined;
}

/** Gives a file of the asset. `most` is the size that an archive may inflate it to. */
export type SogFiles = (name: ImageName, most: number) => Promise<Uint8Array>;

function wrongSize({ name, path, width, height }: Image, expected: string): AssetError {
  return new AssetError('invalid-data', path, `${quote(name)} is ${width} × ${height} pixels, but ${expected}.`);
}

async function openFiles(input: Input): Promise<{ meta: Uint8Array; files: SogFiles }> {
  if (sniff(await input.peek(SNIFF_BYTES)) === 'zip') {
    return (await importFeature(import('./sog-bundle.js'))).openBundle(input);
  }
  const files: SogFiles = async ({ name, path }) => {
    const file = await input.companion(name, path);
    return file.rest().finally(() => file.close());
  };
  return { meta: await takeJson(input), files };
}

async function fetchCentroids(file: SogFile, palette: NonNullable<SogMeta['palette']>): Promise<Image> {
  const most = paletteLimits(file.meta.version);
  const image = await file.image(palette.centroids, most.entries * ENTRY_PIXELS[most.degree]);
  const degrees = palette.degree ? [palette.degree] : [1, 2, 3, 4].slice(0, most.degree);
  const widths = degrees.map((degree) => ENTRIES_PER_ROW * ENTRY_PIXELS[degree]);
  if (!widths.includes(image.width)) throw wrongSize(image, `the SH palette is ${widths.join(' or ')} wide`);
  const held = image.height * ENTRIES_PER_ROW;
  if (held < (palette.entries ?? 0)) throw wrongSize(image, `the SH palette has ${palette.entries} entries, 64 a row`);
  if (held > most.entries) throw wrongSize(image, `an SH palette has at most ${most.entries} entries, 64 a row`);
  return image;
}

export async function openSog(input: Input, options: ReaderOptions): Promise<SogFile> {
  const { context } = input;
  const opened = await openFiles(input);
  const meta = parseSogMeta(opened.meta, context);
  const file: SogFile = {
    meta,
    context,
    shDegree: 0,
    async image(name, pixels) {
      const bytes = await opened.files(name, mostBytes(pixels));
      return { ...name, ...findWebpImage(bytes, name.name, name.path) };
    },
  };
  if (!meta.palette || options.maxShDegree === 0) return file;
  if (meta.palette.degree !== undefined) return { ...file, shDegree: meta.palette.degree };
  const centroids = await fetchCentroids(file, meta.palette);
  return { ...file, centroids, shDegree: ENTRY_PIXELS.indexOf(centroids.width / ENTRIES_PER_ROW) };
}

/** Fetches all images at once. Each has its size checked, and is decoded, as soon as it has arrived. */
export async function decodeImages(file: SogFile, options: ReaderOptions): Promise<SogPixels> {
  const { count, images, palette } = file.meta;
  if (count === 0) return { images: [], centroids: undefined };
  const failed = new AbortController();
  const decode = ({ name, path, bytes, width, height }: Image): Promise<Uint8Array> => {
    failed.signal.throwIfAborted();
    const piece = { codec: 'webp', bytes, size: 4 * width * height, what: quote(name), path } as const;
    return decodePiece(piece, options, file.context.signal);
  };
  const perSplat = async (name: ImageName): Promise<Uint8Array> => {
    const image = await file.image(name, mostPixels(count));
    const pixels = image.width * image.height;
    if (pixels < count || pixels > mostPixels(count)) throw wrongSize(image, `the file has ${count} splats`);
    return decode(image);
  };
  const sh = file.shDegree > 0 ? palette : undefined;
  try {
    const [centroids, ...decoded] = await Promise.all([
      sh && Promise.resolve(file.centroids ?? fetchCentroids(file, sh)).then(decode),
      ...[...images, ...(sh ? [sh.labels] : [])].map(perSplat),
    ]);
    return { images: decoded, centroids };
  } finally {
    failed.abort();
  }
}

export async function* readSog(
  job: ReadersJob,
  sog: SogReader,
  { meta, shDegree }: SogFile,
  { images, centroids = new Uint8Array() }: SogPixels,
  runs: readonly Run[],
  sink: SplatSink,
): AsyncGenerator<void> {
  const entryBytes = 4 * ENTRY_PIXELS[shDegree];
  const entries = centroids.length > 0 ? (meta.palette?.entries ?? centroids.length / entryBytes) : 0;
  check(sog.open(meta.version, shDegree, entries));
  job.write(sog.tablesAddress(), meta.tables);
  job.write(sog.tablesAddress() + meta.tables.byteLength, meta.positionBounds);
  for (let first = 0; first < entries; first += job.api.sogPaletteBatch) {
    const end = Math.min(entries, first + job.api.sogPaletteBatch);
    job.write(sog.paletteAddress(), centroids.subarray(first * entryBytes, end * entryBytes));
    sog.addToPalette(end - first);
  }
  for (const run of runs) yield* readWindows(job, sog, images, run, sink);
}

/** A SOG has the numbers of the PLY that it was made from, and from version 3 on its comments too. */
export function sogTraits(meta: SogMeta | undefined): SceneTraits {
  const traits = traitsFromComments(meta?.metadata.comments ?? []);
  return meta ? { ...traits, antialiased: meta.antialiased, metadata: meta.metadata } : traits;
}

export const reader: SplatReader<ReadersApi> = {
  module: readersModule,
  async open(input, job, options) {
    const file = await openSog(input, options);
    const { count, version } = file.meta;
    const pixels = await decodeImages(file, options);
    return {
      header: { type: 'sog', count, shDegree: file.shDegree, ...sogTraits(file.meta) },
      facts: { version },
      batches: (sink) => readSog(job, job.own(new job.api.SogReader()), file, pixels, [{ offset: 0, count }], sink),
    };
  },
};
