import { type Point, ZERO } from '../math/matrix.js';
import { AssetError, describe, type Problem, plainProblem, quote } from '../runtime/errors.js';
import type { Retry } from '../runtime/retry.js';
import { checkFields } from '../runtime/schema.js';
import { type Branch, type LodIndex, pathOfFile } from '../splat/formats/lod-index.js';
import type { Parts } from '../splat/parts.js';
import { LOAD_SPLATS_SCHEMA } from '../splat/schema.js';
import type { Axes, LoadSplatsOptions, SplatFormat } from '../splat/types.js';
import type { Fetchable } from './fetch-queue.js';
import { type Cacheable, FileCache } from './file-cache.js';
import type { StreamHost, StreamStage, UploadedSet } from './host.js';
import type { HostedScene, Meter, SceneOpener } from './host-files.js';
import type { LevelTree } from './levels.js';
import { CoreFinder, middleOf, minCounts } from './measures.js';

/** A placement, as its scene sees it. */
export interface SceneUser {
  readonly host: StreamHost;
  /** `null` until it has started. */
  readonly tree: LevelTree | null;
  received(bytes: number): void;
}

/** A piece of a site with up to this many splats has about 150 KB at most. */
const SMALL_SPLATS = 1 << 14;

/** One SOG of a scene, or one branch of its index, whether or not it has been fetched. */
export class SceneFile implements Fetchable, Cacheable {
  set: UploadedSet | null = null;
  format: SplatFormat | null = null;
  /** The most that any placement needs it; see `FileUse` in src/lod/tree.hpp. */
  need = 0;
  pinned = false;
  /** Why its last try failed. */
  error: AssetError | null = null;
  readonly #scene: StreamedScene;
  /** Its place among the scene's files. */
  readonly #file: number;
  /** A copy of what it holds of branches that have not arrived, to measure their leaves with when they have. */
  #kept: Parts | null = null;

  constructor(scene: StreamedScene, file: number) {
    this.#scene = scene;
    this.#file = file;
  }

  get #name(): string {
    const { filenames, environment } = this.#scene.index;
    return filenames[this.#file] ?? environment;
  }

  get #path(): string {
    return this === this.#scene.environment ? '/environment' : pathOfFile(this.#scene.index, this.#file);
  }

  get isSmall(): boolean {
    return this.#scene.index.isSite && this.#scene.minCounts[this.#file] <= SMALL_SPLATS;
  }

  get bytes(): number {
    return this.set?.bytes ?? 0;
  }

  /** Whether it is on the GPU in a format other than the renderer's. */
  get outdated(): boolean {
    return this.set !== null && this.format !== this.#scene.stage.settings.dataFormat;
  }

  async load(signal: AbortSignal, retry: Retry): Promise<void> {
    const scene = this.#scene;
    const warnings: Problem[] = [];
    const own = { signal, fetch: retry.begin(scene.options.fetch), onWarning: (w: Problem) => warnings.push(w) };
    const file = this.#file;
    const branch = [...scene.absentBranches].find((one) => one.file === file);
    if (branch) {
      await scene.loadBranch(branch, own);
      // It never has a set, so until the next choice it would count as missing.
      this.need = 0;
      return;
    }
    const splats = await scene.load(this.#name, this.#path, own);
    signal.throwIfAborted();
    const expected = this.set?.count ?? Math.max(splats.count, scene.minCounts[file] ?? 0);
    if (splats.count !== expected) {
      throw new AssetError('invalid-reference', '', `It has ${splats.count} splats, but ${expected} are needed.`);
    }
    scene.coreFinder.add(file, splats);
    scene.tree?.measure(file, splats);
    this.#kept = scene.isOfAbsentBranch(file) ? structuredClone(splats) : null;
    if (this.set) this.set.replace(splats);
    else this.set = scene.stage.upload(splats);
    const first = this.format === null;
    this.format = splats.format;
    scene.axes = splats.axes;
    scene.cache.add(this);
    if (first) for (const warning of warnings) scene.warn(this.#locate(warning));
  }

  /** Follows the arrival of a branch. */
  measureAgain(): void {
    if (!this.#kept) return;
    this.#scene.tree?.measure(this.#file, this.#kept);
    if (!this.#scene.isOfAbsentBranch(this.#file)) this.#kept = null;
  }

  #locate(problem: Problem): Problem {
    return { ...problem, path: this.#path, message: `In ${quote(this.#name)}: ${problem.message}` };
  }

  failed(cause: unknown): void {
    const first = this.error === null;
    const problem = this.#locate(
      cause instanceof AssetError ? plainProblem(cause) : { code: 'read-failed', path: '', message: describe(cause) },
    );
    this.error = new AssetError(problem.code, problem.path, problem.message, { ...problem, cause });
    if (first) this.#scene.warn(problem);
  }

  evict(): void {
    this.set?.release();
    this.set = this.#kept = null;
  }
}

/** An index and its files, which all placements of it share. */
export class StreamedScene {
  readonly stage: StreamStage;
  readonly users = new Set<SceneUser>();
  readonly cache = new FileCache<SceneFile>();
  readonly opened: Promise<LodIndex>;
  /** In the index's order, and then the environment. */
  files: SceneFile[] = [];
  environment: SceneFile | null = null;
  /** The index does not say, so until a file has, they are the usual ones of a SOG. */
  axes: Axes;
  readonly identity: readonly unknown[];
  readonly options: LoadSplatsOptions;
  /** Once it has opened. */
  index!: LodIndex;
  coreFinder!: CoreFinder;
  minCounts!: Float64Array;
  absentBranches!: Set<Branch>;
  readonly #meter: Meter;
  readonly #closing = new AbortController();
  #hosted!: HostedScene;
  /** Tight's origin, unless the caller has given one. */
  #middle: Point = ZERO;

  constructor(host: StreamHost, open: SceneOpener, meter: Meter) {
    this.stage = host.stage;
    this.identity = host.identity;
    // Leaves are measured in the files' own axes, and the renderer stands the scene upright anyway.
    const { axes: _axes, ...options } = host.loadOptions;
    checkFields(options, LOAD_SPLATS_SCHEMA);
    this.options = options;
    this.axes = options.sourceAxes ?? 'RDF';
    this.#meter = {
      requested: () => meter.requested(),
      received: (bytes) => {
        meter.received(bytes);
        for (const user of this.users) user.received(bytes);
      },
    };
    this.opened = this.#open(open(host.source, { ...options, signal: this.#closing.signal }, this.#meter));
  }

  async #open(opening: Promise<HostedScene>): Promise<LodIndex> {
    this.#hosted = await opening;
    const { index } = this.#hosted;
    this.index = index;
    this.minCounts = minCounts(index);
    this.absentBranches = new Set(index.branches);
    this.#middle = middleOf(index);
    this.coreFinder = new CoreFinder(index, this.#middle);
    this.files = index.filenames.map((_, i) => new SceneFile(this, i));
    if (index.environment) {
      this.environment = new SceneFile(this, this.files.length);
      this.files.push(this.environment);
    }
    return index;
  }

  /** That of any placement that has started. */
  get tree(): LevelTree | null | undefined {
    return [...this.users].find(({ tree }) => tree)?.tree;
  }

  load(name: string, path: string, own: LoadSplatsOptions): Promise<Parts> {
    const options = { origin: this.#middle, ...this.options, ...own, format: this.stage.settings.dataFormat };
    return this.#hosted.load(name, path, options, this.#meter);
  }

  async loadBranch(branch: Branch, own: LoadSplatsOptions): Promise<void> {
    await this.#hosted.loadBranch(branch, { ...this.options, ...own }, this.#meter);
    this.absentBranches.delete(branch);
    this.minCounts = minCounts(this.index);
    for (const { tree } of this.users) tree?.replaceLeaves(branch);
    for (const file of this.files) file.measureAgain();
  }

  isOfAbsentBranch(file: number): boolean {
    const { files, levelCount } = this.index;
    return [...this.absentBranches].some(({ first }) =>
      files.subarray(first * levelCount, (first + 1) * levelCount).includes(file),
    );
  }

  /** Placements that share a listener tell it once between them. */
  warn(warning: Problem): void {
    const hosts = new Map([...this.users].map(({ host }) => [host.options.onWarning, host]));
    for (const host of hosts.values()) host.warn(warning);
  }

  close(): void {
    this.#closing.abort();
    this.cache.clear();
  }
}
