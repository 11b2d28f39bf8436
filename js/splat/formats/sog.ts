// SOG: the pixels of its images, read as splats.
import { discard } from '../../runtime/buffers.js';
import { importFeature } from '../../runtime/compile.js';
import { Input } from '../../runtime/input.js';
import { check } from '../../runtime/wasm.js';
import type { SogReader, SplatSink } from '../../wasm/splat_readers.js';
import { decodePiece, prefetchCodec } from '../containers/pieces.js';
import { readersModule } from '../modules.js';
import type { Dealer, PaletteSection, Piece, Range, ReaderOptions, Recipe, Slicer, SplatReader } from '../reader.js';
import type { SceneTraits } from '../types.js';
import { traitsFromComments } from './ply-comments.js';
import {
  blindFacts,
  decodeImages,
  ENTRY_PIXELS,
  fetchImages,
  openFiles,
  openSog,
  type SogFile,
  type SogPixels,
} from './sog-file.js';
import { type SogMeta, shTableAlone } from './sog-meta.js';
import { type ReadersApi, type ReadersJob, readWindows } from './windows.js';

export const PIXEL_BYTES = 4;

interface SogRecipe extends Recipe, Pick<SogMeta, 'version' | 'tables' | 'positionBounds'> {
  shDegree: number;
  /** The pixels of the palette's entries. */
  centroids: Uint8Array;
}

/** Without `centroids`, splats get no SH. */
function recipeFor({ meta, shDegree }: SogFile, centroids: Uint8Array | undefined): SogRecipe {
  const { version, tables, positionBounds, palette } = meta;
  const length = (palette?.entries ?? Number.POSITIVE_INFINITY) * PIXEL_BYTES * ENTRY_PIXELS[shDegree];
  const sh = centroids
    ? { shDegree, centroids: centroids.subarray(0, length) }
    : { shDegree: 0, centroids: new Uint8Array() };
  return { type: 'sog', version, tables, positionBounds, ...sh };
}

const entriesOf = ({ centroids, shDegree }: SogRecipe): number =>
  centroids.length / (PIXEL_BYTES * ENTRY_PIXELS[shDegree] || 1);

function follow(job: ReadersJob, sog: SogReader, recipe: SogRecipe): void {
  const { version, shDegree, tables, positionBounds, centroids } = recipe;
  const [entries, entryBytes] = [entriesOf(recipe), PIXEL_BYTES * ENTRY_PIXELS[shDegree]];
  check(sog.open(version, shDegree, entries));
  job.write(sog.tablesAddress(), tables);
  job.write(sog.tablesAddress() + tables.byteLength, positionBounds);
  for (let first = 0; first < entries; first += job.api.sogPaletteBatch) {
    const end = Math.min(entries, first + job.api.sogPaletteBatch);
    job.write(sog.paletteAddress(), centroids.subarray(first * entryBytes, end * entryBytes));
    sog.addToPalette(end - first);
  }
}

export async function* readSog(
  job: ReadersJob,
  sog: SogReader,
  file: SogFile,
  { images, centroids }: SogPixels,
  ranges: readonly Range[],
  sink: SplatSink,
): AsyncGenerator<void> {
  follow(job, sog, recipeFor(file, centroids));
  for (const range of ranges) yield* readWindows(job, sog, images, range, sink);
}

function paletteSection(file: SogFile, centroids: Uint8Array): PaletteSection {
  const recipe: SogRecipe = { ...recipeFor(file, centroids), tables: shTableAlone(file.meta) };
  const entries = entriesOf(recipe);
  const blank = new Uint8Array(entries * PIXEL_BYTES);
  const labels = new Uint8Array(new Uint32Array(entries).map((_, entry) => entry).buffer);
  const labelMask = recipe.version < 3 ? 0xffff : 0xffffff;
  return { recipe, entries, labelMask, arrays: [...file.meta.images.map(() => blank), labels] };
}

/** Each image is decoded by one worker, a band at a time, and each slice by whichever is free. */
async function deal(file: SogFile, options: ReaderOptions, dealer: Dealer): Promise<void> {
  const { count } = file.meta;
  if (count === 0) return;
  const { expandsSh, keepPalette } = dealer;
  const decode = (piece: Piece): Promise<Uint8Array> => decodePiece(piece, options, file.context.signal);
  const fetching = fetchImages(file, dealer.openBands, decode);
  const dealSplats = async (): Promise<void> => {
    const [columns, centroids] = await Promise.all([fetching.images, expandsSh ? fetching.centroids : undefined]);
    const labels = keepPalette ? columns.length - 1 : undefined;
    await dealer.deal({ recipe: recipeFor(file, centroids), count, columns, labels });
  };
  const dealPalette = async (): Promise<void> => {
    const centroids = await fetching.centroids;
    if (centroids) await keepPalette?.(paletteSection(file, centroids));
  };
  // Each worker has been given a copy of its image by then.
  const freeArchive = Promise.all([fetching.images, fetching.centroids]).then(() => discard(file.files.archive));
  await Promise.all([dealSplats(), dealPalette(), freeArchive]);
}

const prefetch = () => Promise.all([import('./sog-bundle.js'), prefetchCodec('webp')]);

export const slicer: Slicer<ReadersApi, SogRecipe> = {
  module: readersModule,
  prefetch,
  open(job, recipe) {
    const sog = job.own(new job.api.SogReader());
    follow(job, sog, recipe);
    // Labels that go to the renderer have no window.
    return (columns, range, sink) => readWindows(job, sog, columns.slice(0, sog.windowCount()), range, sink);
  },
};

/** A SOG has the numbers of the PLY that it was made from, and may have its comments too. */
export function sogTraits(meta: SogMeta | undefined): SceneTraits {
  const traits = traitsFromComments(meta?.metadata.comments ?? []);
  return meta ? { ...traits, antialiased: meta.antialiased, metadata: meta.metadata } : traits;
}

export const reader: SplatReader<ReadersApi> = {
  module: readersModule,
  prefetch,
  async open(input, job, options) {
    const files = await openFiles(input);
    if (files instanceof Input) return (await importFeature(import('./lod.js'))).reader.open(files, job, options);
    const file = await openSog(files, input.context, options);
    const { count, version } = file.meta;
    return {
      header: { type: 'sog', count, shDegree: file.shDegree, ...sogTraits(file.meta) },
      facts: { version, sog: blindFacts(file, options) },
      hasPalette: count > 0,
      deal: (dealer) => deal(file, options, dealer),
      async *batches(sink) {
        // Not before: a few bytes can decode to gigabytes, and the caller has yet to check the size of the result.
        const pixels = await decodeImages(file, options);
        yield* readSog(job, job.own(new job.api.SogReader()), file, pixels, [{ offset: 0, count }], sink);
      },
    };
  },
};
