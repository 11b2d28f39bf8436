// SOG: the pixels of its images, read as splats.
import { discard } from '../../runtime/buffers.js';
import { importFeature } from '../../runtime/compile.js';
import { Input } from '../../runtime/input.js';
import { check } from '../../runtime/wasm.js';
import type { SogReader, SplatSink } from '../../wasm/splat_readers.js';
import { decodePiece, prefetchCodec } from '../containers/pieces.js';
import { readersModule } from '../modules.js';
import type {
  DecodeParams,
  Dispatcher,
  PaletteSection,
  Piece,
  ReaderOptions,
  SliceDecoder,
  SplatReader,
  SplatRun,
} from '../reader.js';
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

interface SogParams extends DecodeParams, Pick<SogMeta, 'version' | 'tables' | 'positionBounds'> {
  shDegree: number;
  /** The pixels of the palette's entries. */
  centroids: Uint8Array;
}

/** Without `centroids`, splats get no SH. */
function paramsFor({ meta, shDegree }: SogFile, centroids: Uint8Array | undefined): SogParams {
  const { version, tables, positionBounds, palette } = meta;
  const length = (palette?.entries ?? Number.POSITIVE_INFINITY) * PIXEL_BYTES * ENTRY_PIXELS[shDegree];
  const sh = centroids
    ? { shDegree, centroids: centroids.subarray(0, length) }
    : { shDegree: 0, centroids: new Uint8Array() };
  return { type: 'sog', version, tables, positionBounds, ...sh };
}

const entriesOf = ({ centroids, shDegree }: SogParams): number =>
  centroids.length / (PIXEL_BYTES * ENTRY_PIXELS[shDegree] || 1);

function applyParams(job: ReadersJob, sog: SogReader, params: SogParams): void {
  const { version, shDegree, tables, positionBounds, centroids } = params;
  const [entries, entryBytes] = [entriesOf(params), PIXEL_BYTES * ENTRY_PIXELS[shDegree]];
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
  ranges: readonly SplatRun[],
  sink: SplatSink,
): AsyncGenerator<void> {
  applyParams(job, sog, paramsFor(file, centroids));
  for (const range of ranges) yield* readWindows(job, sog, images, range, sink);
}

function paletteSection(file: SogFile, centroids: Uint8Array): PaletteSection {
  const params: SogParams = { ...paramsFor(file, centroids), tables: shTableAlone(file.meta) };
  const entries = entriesOf(params);
  const blank = new Uint8Array(entries * PIXEL_BYTES);
  const labels = new Uint8Array(new Uint32Array(entries).map((_, entry) => entry).buffer);
  const labelMask = params.version < 3 ? 0xffff : 0xffffff;
  return { params, entries, labelMask, arrays: [...file.meta.images.map(() => blank), labels] };
}

/** Each image is decoded by one worker, a band at a time, and each slice by whichever worker is free. */
async function dispatch(file: SogFile, options: ReaderOptions, dispatcher: Dispatcher): Promise<void> {
  const { count } = file.meta;
  if (count === 0) return;
  const { expandsSh, keepPalette } = dispatcher;
  const decode = (piece: Piece): Promise<Uint8Array> => decodePiece(piece, options, file.context.signal);
  const fetching = fetchImages(file, dispatcher.openBands, decode);
  const dispatchSplats = async (): Promise<void> => {
    const [columns, centroids] = await Promise.all([fetching.images, expandsSh ? fetching.centroids : undefined]);
    const labels = keepPalette ? columns.length - 1 : undefined;
    await dispatcher.dispatch({ params: paramsFor(file, centroids), count, columns, labels });
  };
  const dispatchPalette = async (): Promise<void> => {
    const centroids = await fetching.centroids;
    if (centroids) await keepPalette?.(paletteSection(file, centroids));
  };
  // Each worker has been given a copy of its image by then.
  const freeArchive = Promise.all([fetching.images, fetching.centroids]).then(() => discard(file.files.archive));
  await Promise.all([dispatchSplats(), dispatchPalette(), freeArchive]);
}

const prefetch = () => Promise.all([import('./sog-bundle.js'), prefetchCodec('webp')]);

export const sliceDecoder: SliceDecoder<ReadersApi, SogParams> = {
  module: readersModule,
  prefetch,
  open(job, params) {
    const sog = job.own(new job.api.SogReader());
    applyParams(job, sog, params);
    // Labels that go to the renderer have no window.
    return (columns, range, sink) => readWindows(job, sog, columns.slice(0, sog.windowCount()), range, sink);
  },
};

/** A SOG has the coordinates of the PLY that it was made from, and may have its comments too. */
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
      dispatch: (dispatcher) => dispatch(file, options, dispatcher),
      async *batches(sink) {
        // Images are decoded only now, after the caller has checked the result's size: a few bytes can decode to
        // gigabytes.
        const pixels = await decodeImages(file, options);
        yield* readSog(job, job.own(new job.api.SogReader()), file, pixels, [{ offset: 0, count }], sink);
      },
    };
  },
};
