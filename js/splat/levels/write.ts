// One scene in, and a streamed SOG out whose levels we make. This runs on the caller's thread, and gives out the work.
import { forwardAbort } from '../../runtime/abort.js';
import type { Problem } from '../../runtime/errors.js';
import { type Options, optionsFor } from '../edit/options.js';
import type { Counts, WrittenPart } from '../edit/request.js';
import { type Extras, type Inputs, runRequest } from '../edit/run.js';
import { allocateArrays } from '../raster/table.js';
import { rasterWorkers, Work } from '../raster/work.js';
import { mannerOf } from '../simplify/options.js';
import { followReading } from '../simplify/progress.js';
import { discardSplats } from '../simplify/rows.js';
import type { Bounds } from '../types.js';
import { sogForm } from '../write/sog/files.js';
import { expectTreeSettings, FILE_SPLATS, indexFile, type Leaf, planFiles, unite } from '../write/sog/tree.js';
import type { WrittenFile } from '../write/types.js';
import { Pyramid } from './pyramid.js';
import { countIn, type Stretch } from './shelf.js';

/** For each quality, the parts of the time that each step takes once the scene has been read. */
const SHARES = {
  fast: { deal: 0.05, coarsen: 0.35, encode: 0.6 },
  best: { deal: 0.005, coarsen: 0.935, encode: 0.06 },
};
const LEAST_FOR_WORKERS = 20_000;
/** By default a file's palette has an entry for this many splats, which keeps it a small part of the file. */
const SPLATS_FOR_ENTRY = 16;

/** For each lane, so that a slow part does not leave the other lanes idle. */
const PARTS_AHEAD = 3;

/** What goes into one SOG: each of its runs, as stretches. */
interface Part {
  folder: string;
  runs: Stretch[][];
}

/** Turns the parts of a pyramid into files. */
class PartWriter {
  readonly #pyramid: Pyramid;
  readonly #work: Work;
  readonly #options: Options;
  /** Files of one scene tend to have the same faults, so only the first of a kind is told. */
  readonly #warned = new Set<string>();

  constructor(pyramid: Pyramid, work: Work, options: Options) {
    this.#pyramid = pyramid;
    this.#work = work;
    this.#options = options;
  }

  async #make({ folder, runs }: Part, signal: AbortSignal): Promise<WrittenPart[]> {
    const { shelf, traits } = this.#pyramid;
    const splats = shelf.take(runs.flat());
    const onWarning = (warning: Problem): void => {
      if (!this.#warned.has(warning.code)) this.#options.onWarning?.({ ...warning, path: `${folder}meta.json` });
      this.#warned.add(warning.code);
    };
    const { version, axes, limits, paletteSize = Math.ceil(splats.count / SPLATS_FOR_ENTRY) } = this.#options;
    const options = { version, axes, limits, paletteSize, signal, onWarning, worker: this.#work.inWorkers };
    const files: WrittenPart[] = [];
    for await (const file of runRequest('sog-part', [{ ...traits, ...splats }], {
      ...options,
      runs: runs.map(countIn),
    }))
      files.push({ ...file, path: folder + file.path });
    discardSplats(splats);
    return files;
  }

  /** The files of each part in turn. Each lane makes one at a time, and may run a few parts ahead of the caller. */
  async *write(parts: readonly Part[], share: number): AsyncGenerator<WrittenPart[]> {
    const total = countIn(parts.flatMap(({ runs }) => runs.flat()));
    const ending = new AbortController();
    const { signal } = this.#options;
    const stopFollowing = forwardAbort(signal, ending);
    const { lanes } = this.#work;
    const making: Promise<WrittenPart[]>[] = [];
    let [started, busy] = [0, 0];
    const startMore = (): void => {
      while (started < parts.length && busy < lanes && making.length < PARTS_AHEAD * lanes && !ending.signal.aborted) {
        busy++;
        const files = this.#make(parts[started++], ending.signal);
        making.push(files);
        // A failure is thrown when its turn comes.
        files.then(goOn, () => {});
      }
    };
    const goOn = (): void => {
      busy--;
      startMore();
    };
    try {
      for (const part of parts) {
        ending.signal.throwIfAborted();
        startMore();
        yield await (making.shift() as Promise<WrittenPart[]>);
        this.#work.meter((share * countIn(part.runs.flat())) / total)(1);
      }
    } finally {
      stopFollowing();
      ending.abort();
    }
  }
}

/** The caller's own environment, edited as the scene was, and in its axes and its SH degree. */
async function* writeEnvironment({ traits, shDegree }: Pyramid, options: Options): AsyncGenerator<WrittenFile> {
  const model = { ...traits, ...allocateArrays(0, shDegree) };
  const own = { ...optionsFor('sog-folder', options), maxShDegree: shDegree, environment: undefined, lod: undefined };
  const inputs = [model, options.environment] as Inputs;
  for await (const { path, bytes } of runRequest('sog-folder', inputs, { ...own, onProgress: undefined }))
    yield { path: `env/${path}`, bytes };
}

async function* writePyramid(pyramid: Pyramid, work: Work, options: Options, share: number) {
  const { levels, backdrop } = pyramid;
  const counts = levels.map((leaves) => leaves.map(countIn));
  const { plans, lods } = planFiles(counts, options.fileSplats ?? FILE_SPLATS);
  const parts = plans.map(({ folder, level, leaves }) => ({ folder, runs: leaves.map((leaf) => levels[level][leaf]) }));
  if (backdrop.length > 0) parts.push({ folder: 'env/', runs: [backdrop] });

  const bounds: Bounds[] = [];
  let written = 0;
  for await (const files of new PartWriter(pyramid, work, options).write(parts, share)) {
    const runBounds = files.at(-1)?.runBounds ?? [];
    for (const [run, leaf] of plans[written++]?.leaves.entries() ?? [])
      bounds[leaf] = unite(runBounds[run], bounds[leaf] ?? runBounds[run]);
    yield* files.map(({ path, bytes }) => ({ path, bytes }));
  }
  if (options.environment) yield* writeEnvironment(pyramid, options);

  const leaves = lods.map((own, leaf): Leaf => ({ bound: bounds[leaf], lods: own }));
  const hasEnvironment = backdrop.length > 0 || Boolean(options.environment);
  work.finish();
  yield indexFile({ leaves, plans, hasEnvironment, traits: { ...pyramid.traits, axes: options.axes ?? 'RDF' } });
}

export async function* writeAutoLevels(inputs: Inputs, options: Options, extras: Extras): AsyncGenerator<WrittenFile> {
  const { quality = 'fast', leafSplats, fileSplats = FILE_SPLATS, environment } = options;
  sogForm(options);
  expectTreeSettings(options);
  const setsBackdropAside = environment === undefined;
  const pyramid = new Pyramid({ leafSplats, fileSplats, manner: mannerOf(options), setsBackdropAside });
  const progress = followReading(options.onProgress);
  let counts: Counts = { read: 0, written: 0 };
  const onCounts = (given: Counts): void => {
    counts = given;
  };
  try {
    const reading = { ...optionsFor('sog-runs', options), axes: undefined, environment: setsBackdropAside };
    await pyramid.read(runRequest('sog-runs', inputs, { ...reading, onProgress: progress.read }, { onCounts }));
    const work = new Work({ ...options, onDone: progress.done }, () => counts.written >= LEAST_FOR_WORKERS);
    const shares = SHARES[quality];
    await pyramid.deal(work, shares.deal);
    await pyramid.coarsen(work, shares.coarsen);
    rasterWorkers.releaseIdle();
    extras.onCounts?.(counts);
    yield* writePyramid(pyramid, work, options, shares.encode);
  } finally {
    pyramid.close();
  }
}
