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

/** A file that a scene's index names, whether or not it has been fetched. */
export abstract class SceneFile implements Fetchable {
  /** The file's splats on the GPU. A branch never has any. */
  set: UploadedSet | null = null;
  /** The highest need of any placement for it; see `FileUse` in src/lod/tree.hpp. */
  need = 0;
  pinned = false;
  /** Why its last try failed. */
  error: AssetError | null = null;
  protected readonly scene: StreamedScene;
  /** Its index among the scene's files. */
  protected readonly id: number;

  constructor(scene: StreamedScene, id: number) {
    this.scene = scene;
    this.id = id;
  }

  /** Whether it would have to be fetched if it were needed. */
  abstract get isMissing(): boolean;

  abstract load(signal: AbortSignal, retry: Retry): Promise<void>;

  protected get name(): string {
    const { filenames, environment } = this.scene.index;
    return filenames[this.id] ?? environment;
  }

  protected get path(): string {
    const { index } = this.scene;
    return this.id < index.filenames.length ? pathOfFile(index, this.id) : '/environment';
  }

  get isSmall(): boolean {
    return this.scene.index.isSite && this.scene.minCounts[this.id] <= SMALL_SPLATS;
  }

  protected locate(problem: Problem): Problem {
    return { ...problem, path: this.path, message: `In ${quote(this.name)}: ${problem.message}` };
  }

  failed(cause: unknown): void {
    const first = this.error === null;
    const problem = this.locate(
      cause instanceof AssetError ? plainProblem(cause) : { code: 'read-failed', path: '', message: describe(cause) },
    );
    this.error = new AssetError(problem.code, problem.path, problem.message, { ...problem, cause });
    if (first) this.scene.warn(problem);
  }
}

/** One SOG of a scene. */
class SplatFile extends SceneFile implements Cacheable {
  /** The branches that describe some of this file's leaves, and that have not been loaded yet. */
  readonly pendingBranches = new Set<BranchFile>();
  #format: SplatFormat | null = null;
  /** A copy of the splats, kept while branches are pending. A leaf's opacity can be measured only once its branch is known. */
  #unmeasured: Parts | null = null;

  get bytes(): number {
    return this.set?.bytes ?? 0;
  }

  /** Also true if the file is on the GPU in a format other than the renderer's. */
  get isMissing(): boolean {
    return !this.set || this.#format !== this.scene.stage.settings.dataFormat;
  }

  async load(signal: AbortSignal, retry: Retry): Promise<void> {
    const { scene, id } = this;
    const warnings: Problem[] = [];
    const own = { signal, fetch: retry.begin(scene.options.fetch), onWarning: (w: Problem) => warnings.push(w) };
    const splats = await scene.load(this.name, this.path, own);
    signal.throwIfAborted();
    const expected = this.set?.count ?? Math.max(splats.count, scene.minCounts[id] ?? 0);
    if (splats.count !== expected) {
      throw new AssetError('invalid-reference', '', `It has ${splats.count} splats, but ${expected} are needed.`);
    }
    scene.coreFinder.add(id, splats);
    scene.tree?.measure(id, splats);
    this.#unmeasured = this.pendingBranches.size > 0 ? structuredClone(splats) : null;
    if (this.set) this.set.replace(splats);
    else this.set = scene.stage.upload(splats);
    const first = this.#format === null;
    this.#format = splats.format;
    scene.axes = splats.axes;
    scene.cache.add(this);
    if (first) for (const warning of warnings) scene.warn(this.locate(warning));
  }

  /** Measures the leaves that the branch has made known. */
  branchLoaded(branch: BranchFile): void {
    this.pendingBranches.delete(branch);
    if (this.#unmeasured) this.scene.tree?.measure(this.id, this.#unmeasured);
    if (this.pendingBranches.size === 0) this.#unmeasured = null;
  }

  evict(): void {
    this.set?.release();
    this.set = this.#unmeasured = null;
  }
}

/** One branch of a site's index. */
class BranchFile extends SceneFile {
  isMissing = true;
  readonly #branch: Branch;
  /** The files that hold the branch's leaves at the coarse levels, which can be loaded before the branch is. */
  readonly #coarseFiles: SplatFile[];

  constructor(scene: StreamedScene, branch: Branch, splatFiles: SplatFile[]) {
    super(scene, branch.file);
    const { files, levelCount } = scene.index;
    const ids = files.subarray(branch.first * levelCount, (branch.first + 1) * levelCount);
    this.#branch = branch;
    this.#coarseFiles = [...ids].flatMap((id) => splatFiles[id] ?? []);
    for (const file of this.#coarseFiles) file.pendingBranches.add(this);
  }

  async load(signal: AbortSignal, retry: Retry): Promise<void> {
    const { scene } = this;
    await scene.loadBranch(this.#branch, { signal, fetch: retry.begin(scene.options.fetch) });
    this.isMissing = false;
    for (const file of this.#coarseFiles) file.branchLoaded(this);
  }
}

/** An index and its files, which all placements of it share. */
export class StreamedScene {
  readonly stage: StreamStage;
  readonly users = new Set<SceneUser>();
  readonly cache = new FileCache<SplatFile>();
  readonly opened: Promise<LodIndex>;
  /** In the index's order, and then the environment. */
  files: SceneFile[] = [];
  environment: SceneFile | null = null;
  /** The index does not state the axes, so they are a SOG's default until a file has been loaded. */
  axes: Axes;
  readonly identity: readonly unknown[];
  readonly options: LoadSplatsOptions;
  /** This and the next two fields are set once `opened` has resolved. */
  index!: LodIndex;
  coreFinder!: CoreFinder;
  minCounts!: Float64Array;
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
    this.#middle = middleOf(index);
    this.coreFinder = new CoreFinder(index, this.#middle);
    const length = index.filenames.length - index.branches.length;
    const splatFiles = Array.from({ length }, (_, i) => new SplatFile(this, i));
    this.files = [...splatFiles, ...index.branches.map((branch) => new BranchFile(this, branch, splatFiles))];
    if (index.environment) {
      this.environment = new SplatFile(this, this.files.length);
      this.files.push(this.environment);
    }
    return index;
  }

  /** The tree of any placement that has started. */
  get tree(): LevelTree | null | undefined {
    return [...this.users].find(({ tree }) => tree)?.tree;
  }

  load(name: string, path: string, own: LoadSplatsOptions): Promise<Parts> {
    const options = { origin: this.#middle, ...this.options, ...own, format: this.stage.settings.dataFormat };
    return this.#hosted.load(name, path, options, this.#meter);
  }

  async loadBranch(branch: Branch, own: LoadSplatsOptions): Promise<void> {
    await this.#hosted.loadBranch(branch, { ...this.options, ...own }, this.#meter);
    minCounts(this.index, branch, this.minCounts);
    for (const { tree } of this.users) tree?.replaceLeaves(branch);
  }

  /** A listener that several placements share is called only once. */
  warn(warning: Problem): void {
    const hosts = new Map([...this.users].map(({ host }) => [host.options.onWarning, host]));
    for (const host of hosts.values()) host.warn(warning);
  }

  close(): void {
    this.#closing.abort();
    this.cache.clear();
  }
}
