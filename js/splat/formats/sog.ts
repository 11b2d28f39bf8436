// SOG: the pixels of its images, read as splats.
import { check } from '../../runtime/wasm.js';
import type { SogReader, SplatSink } from '../../wasm/splat_readers.js';
import type { SplatReader } from '../reader.js';
import type { SceneTraits } from '../types.js';
import { prefetchCodec } from './pieces.js';
import { traitsFromComments } from './ply-comments.js';
import { decodeImages, ENTRY_PIXELS, openSog, type SogFile, type SogPixels } from './sog-file.js';
import type { SogMeta } from './sog-meta.js';
import { type ReadersApi, type ReadersJob, type Run, readersModule, readWindows } from './windows.js';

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

/** A SOG has the numbers of the PLY that it was made from, and may have its comments too. */
export function sogTraits(meta: SogMeta | undefined): SceneTraits {
  const traits = traitsFromComments(meta?.metadata.comments ?? []);
  return meta ? { ...traits, antialiased: meta.antialiased, metadata: meta.metadata } : traits;
}

export const reader: SplatReader<ReadersApi> = {
  module: readersModule,
  prefetch: () => Promise.all([import('./sog-bundle.js'), prefetchCodec('webp')]),
  async open(input, job, options) {
    const file = await openSog(input, options);
    const { count, version } = file.meta;
    return {
      header: { type: 'sog', count, shDegree: file.shDegree, ...sogTraits(file.meta) },
      facts: { version },
      async *batches(sink) {
        // Not before: a few bytes can decode to gigabytes, and the caller has yet to check the size of the result.
        const pixels = await decodeImages(file, options);
        yield* readSog(job, job.own(new job.api.SogReader()), file, pixels, [{ offset: 0, count }], sink);
      },
    };
  },
};
