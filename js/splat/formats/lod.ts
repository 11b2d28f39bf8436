// One level of a streamed SOG or of a published site, read as one scene.
import { AssetError, allocate, quote } from '../../runtime/errors.js';
import { Input } from '../../runtime/input.js';
import { sum } from '../../runtime/values.js';
import { readersModule } from '../modules.js';
import type { FileFacts, ReaderOptions, SplatReader, SplatRun } from '../reader.js';
import { type LodIndex, pathOfFile, sceneTraits } from './lod-index.js';
import { readLodIndex } from './site-index.js';
import { PIXEL_BYTES, readSog, sogTraits } from './sog.js';
import { blindFacts, decodeImages, openFiles, openSog, type SogFile } from './sog-file.js';
import type { ReadersApi } from './windows.js';

/** How many files are opened at once. */
const OPEN_AT_ONCE = 8;

/** A file to read splats from. */
interface LevelFile {
  name: string;
  /** The JSON pointer at which the index names the file. */
  path: string;
  /** The splats to read. Absent for the environment, which is read whole. */
  runs?: SplatRun[];
  /** Set once the file has begun to open. */
  opening?: Promise<OpenLevelFile>;
}

type OpenLevelFile = LevelFile & { runs: SplatRun[]; file: SogFile };

/** The files of a level in the index's order, each with its runs in rising order and joined where they touch. */
function partsOf(index: LodIndex, level: number): LevelFile[] {
  const byFile = index.filenames.map((): SplatRun[] => []);
  for (let at = level; at < index.files.length; at += index.levelCount) {
    byFile[index.files[at]]?.push({ offset: index.offsets[at], count: index.counts[at] });
  }
  return byFile.flatMap((all, file) => {
    const runs: SplatRun[] = [];
    for (const run of all.sort((a, b) => a.offset - b.offset)) {
      const last = runs.at(-1);
      if (last && last.offset + last.count === run.offset) last.count += run.count;
      else runs.push(run);
    }
    return runs.length > 0 ? { name: index.filenames[file], path: pathOfFile(index, file), runs } : [];
  });
}

/** Adds the file's name to an error, because a scene has many files. */
function within<T>({ name }: LevelFile, work: Promise<T>): Promise<T> {
  return work.catch((error) => {
    if (!(error instanceof AssetError)) throw error;
    throw new AssetError(error.code, error.path, `In ${quote(name)}: ${error.message}`, error);
  });
}

async function openFile(input: Input, options: ReaderOptions): Promise<SogFile> {
  const files = await openFiles(input);
  if (files instanceof Input) throw new AssetError('wrong-type', '', 'It is a streamed SOG, inside another.');
  return openSog(files, input.context, options);
}

async function openPart(input: Input, part: LevelFile, options: ReaderOptions): Promise<OpenLevelFile> {
  const file = await within(part, openFile(await input.companion(part.name, part.path), options));
  const { runs = [{ offset: 0, count: file.meta.count }] } = part;
  const beyond = runs.find(({ offset, count }) => offset + count > file.meta.count);
  if (!beyond) return { ...part, runs, file };
  const message = `The index refers to ${beyond.offset + beyond.count} splats of ${quote(part.name)}, which has only ${file.meta.count}.`;
  throw new AssetError('invalid-reference', part.path, message);
}

export async function readBranches(input: Input, index: LodIndex): Promise<void> {
  const reading = index.branches.map(async ({ file, read }) => {
    const part = { name: index.filenames[file], path: pathOfFile(index, file) };
    await within(part, read(await input.companion(part.name, part.path)));
  });
  await Promise.all(reading);
}

/** Removes the first file from `queue`, and opens it. The next few start to open too, unless they have already. */
function openNext(input: Input, queue: LevelFile[], options: ReaderOptions): Promise<OpenLevelFile> {
  for (const part of queue.slice(0, OPEN_AT_ONCE)) {
    part.opening ??= openPart(input, part, options);
    // It may fail long before it is awaited.
    part.opening.catch(() => {});
  }
  return queue.shift()?.opening as Promise<OpenLevelFile>;
}

const countOf = (runs: readonly SplatRun[] = []): number => sum(runs, ({ count }) => count);

/** The blind data of a level, as if it were one file of `count` splats. A file that has none gives zeros. */
function joinedBlindFacts(parts: OpenLevelFile[], count: number, options: ReaderOptions): FileFacts['sog'] {
  const layouts = parts.flatMap(({ file }) => (file.meta.blind ? [file.meta.blind] : []));
  if (layouts.length === 0) return undefined;
  return {
    blind: layouts[0],
    differs: new Set(layouts.map((layout) => JSON.stringify(layout))).size > 1,
    async readImage(image) {
      const joined = allocate(Uint8Array, PIXEL_BYTES * count);
      let at = 0;
      for (const { file, runs } of parts) {
        const pixels = file.meta.blind ? await blindFacts(file, options).readImage(image) : new Uint8Array();
        for (const run of runs) {
          joined.set(pixels.subarray(PIXEL_BYTES * run.offset, PIXEL_BYTES * (run.offset + run.count)), at);
          at += PIXEL_BYTES * run.count;
        }
      }
      return joined;
    },
  };
}

export const reader: SplatReader<ReadersApi> = {
  module: readersModule,
  async open(input, job, options) {
    const index = await readLodIndex(input);
    const { lod = Math.max(0, index.levelSplats.findIndex(Boolean)), environment = true } = options;
    if (lod >= index.levelCount) {
      const message = `There is no level ${lod}: the scene has the levels 0 (finest) to ${index.levelCount - 1}.`;
      throw new AssetError('invalid-reference', '/lodLevels', message);
    }
    input.context.limit('splats', index.levelSplats[lod], `The splat count of level ${lod}`);
    await readBranches(input, index);
    const parts = partsOf(index, lod);
    if (environment && index.environment) parts.push({ name: index.environment, path: '/environment' });
    // The header needs every file's meta.json. But a site's piece is held whole once it is open, and its first piece
    // tells what the others are like, so those are opened only as they are read.
    const needed = parts.filter(({ runs }, i) => !index.isSite || i === 0 || !runs);
    const opened: OpenLevelFile[] = [];
    while (needed.length > 0) opened.push(await openNext(input, needed, options));
    const unopenedCount = sum(parts, ({ opening, runs }) => (opening ? 0 : countOf(runs)));
    // A file is decoded whole, however little of it the level takes.
    const decoded = unopenedCount + sum(opened, ({ file }) => file.meta.count);
    input.context.limit('splats', decoded, `The splat count of the files of level ${lod}`);
    const count = unopenedCount + sum(opened, ({ runs }) => countOf(runs));
    const shDegree = opened.reduce((max, { file }) => Math.max(max, file.shDegree), 0);
    const { levelSplats, leafCount, filenames } = index;
    return {
      header: { type: 'sog', count, shDegree, ...sceneTraits(index, sogTraits(opened[0]?.file.meta)) },
      facts: {
        version: opened[0]?.file.meta.version,
        sog: joinedBlindFacts(opened, count, options),
        lod: {
          level: lod,
          levelSplats,
          leafCount,
          fileCount: filenames.filter(Boolean).length,
          environment: index.environment,
        },
      },
      async *batches(sink) {
        const sog = job.own(new job.api.SogReader());
        // One file's pixels are held at a time.
        while (parts.length > 0) {
          const part = await openNext(input, parts, options);
          const { file, runs } = part;
          if (index.isSite && (file.shDegree > shDegree || file.meta.count > countOf(runs))) {
            throw new AssetError('invalid-reference', part.path, `${quote(part.name)} is not a piece of this site.`);
          }
          yield* readSog(job, sog, file, await within(part, decodeImages(file, options)), runs, sink);
        }
      },
    };
  },
};
