import { AssetError, describe, type Problem } from '../runtime/errors.js';
import type { Progress, Source } from '../runtime/options.js';
import { isRereadable } from '../runtime/source.js';
import { loadSplatsInWorker } from '../splat/in-worker.js';
import type { Axes, LoadSplatsOptions, SplatFormat, Splats } from '../splat/types.js';
import { ExtentSampler } from './extent.js';
import { identityOf, isSplats } from './load-identity.js';
import { GpuSource, type SourceHeader, Storage } from './source.js';
import type { SceneBounds } from './types.js';
import type { World } from './world.js';

/** A placement, as its asset sees it. */
export interface AssetUser {
  /** The asset has gained its source, its bounds, or both. */
  assetChanged(): void;
  progress(progress: Progress): void;
  warn(warning: Problem): void;
}

/** The renderer, as its assets see it. */
export interface AssetOwner {
  readonly world: World;
  readonly dataFormat: SplatFormat;
  readonly assets: Set<Asset>;
  loadMs: number;
  changed(): void;
  report(error: unknown): void;
}

const BY_PRECISION: SplatFormat[] = ['tight', 'compact', 'large'];

/** A whole scene on the GPU, which any number of placements share. It reads its input again when it has to. */
export class Asset {
  readonly users = new Set<AssetUser>();
  readonly identity: unknown[];
  readonly loaded: Promise<void>;
  source: GpuSource | null = null;
  axes: Axes = 'RUB';
  /** In its own axes. */
  bounds: SceneBounds | null = null;
  readonly #owner: AssetOwner;
  readonly #input: Source | Splats;
  readonly #options: Omit<LoadSplatsOptions, 'lod'>;
  #settle!: { resolve(): void; reject(reason: unknown): void };
  #reading: AbortController | null = null;
  /** The format of the last reading that was begun. */
  #format: SplatFormat;
  /** The splats of an input that cannot be read twice, kept in case the context is lost. */
  readonly #kept: Splats[] = [];
  #header: SourceHeader | null = null;

  constructor(owner: AssetOwner, input: Source | Splats, options: Omit<LoadSplatsOptions, 'lod'>) {
    this.#owner = owner;
    this.#input = input;
    this.#options = options;
    this.identity = identityOf(input, options);
    this.#format = owner.dataFormat;
    this.loaded = new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
    // Each placement passes a failure on through a promise of its own.
    this.loaded.catch(() => {});
    owner.assets.add(this);
    void this.#read();
  }

  get busy(): boolean {
    return this.#reading !== null;
  }

  get #rereadable(): boolean {
    return !isSplats(this.#input) && isRereadable(this.#input);
  }

  #tell(message: (user: AssetUser) => void): void {
    for (const user of [...this.users]) message(user);
  }

  /** Reads the input into new storage. That shows at once if there is nothing else to show, and otherwise when it is full. */
  async #read(): Promise<void> {
    const { world } = this.#owner;
    const first = this.bounds === null;
    const reading = new AbortController();
    const began = performance.now();
    this.#reading?.abort();
    this.#reading = reading;
    this.#format = this.#owner.dataFormat;
    let spare = null as Storage | null;
    let sampler = null as ExtentSampler | null;
    let bounds: Splats['bounds'] = { min: [0, 0, 0], max: [0, 0, 0] };

    const start = (header: Omit<SourceHeader, 'shEncoding'> & Pick<Splats, 'axes'>): void => {
      reading.signal.throwIfAborted();
      if (this.source && header.count !== this.source.count) {
        throw new AssetError('invalid-data', '', 'The file has changed since it was first read. Add it again.');
      }
      if (!this.source) world.expectRoom(header.count);
      const shEncoding = header.format === 'large' ? 'sh16' : 'sh8';
      this.#header = { shEncoding: header.shDegree > 0 ? shEncoding : null, ...header };
      this.source ??= new GpuSource(world, this.#header);
      this.axes = header.axes;
      sampler = new ExtentSampler(header.count);
      const storage = new Storage(world, this.#header);
      if (this.source.storage) spare = storage;
      else this.source.adopt(storage);
      this.#tell((user) => user.assetChanged());
    };
    const part = (from: number, splats: Splats): void => {
      reading.signal.throwIfAborted();
      (spare ?? this.source?.storage)?.append(splats);
      if (this.source && !spare) world.sourceChanged(this.source, false);
      if (first) sampler?.add(from, splats);
      if (world.backend.recovers && !this.#rereadable) this.#kept.push(splats);
      bounds = splats.bounds;
    };

    try {
      if (isSplats(this.#input)) {
        start(this.#input);
        part(0, this.#input);
      } else {
        const options: LoadSplatsOptions = { ...this.#options, format: this.#format, signal: reading.signal };
        if (first) {
          options.onProgress = (progress) => this.#tell((user) => user.progress(progress));
          options.onWarning = (warning) => this.#tell((user) => user.warn(warning));
        }
        await loadSplatsInWorker(this.#input, options, { start, part });
        reading.signal.throwIfAborted();
      }
      if (spare) this.source?.adopt(spare);
      this.bounds ??= sampler?.finish(bounds) ?? null;
      this.#owner.loadMs = performance.now() - began;
      this.#tell((user) => user.assetChanged());
      this.#settle.resolve();
    } catch (error) {
      spare?.destroy();
      if (reading.signal.aborted) return;
      if (first) this.#fail(error);
      else if (this.source?.storage?.ready !== this.source?.count) this.#owner.report(error);
      else this.#warnWidened(`it could not be read again. ${describe(error)}`);
    }
    this.#reading = null;
    this.#owner.changed();
    if (this.#owner.assets.has(this)) this.reformat();
  }

  #fail(error: unknown): void {
    this.#owner.assets.delete(this);
    this.#settle.reject(error);
  }

  #warnWidened(reason: string): void {
    const held = this.source?.storage?.header.format ?? 'large';
    if (BY_PRECISION.indexOf(held) >= BY_PRECISION.indexOf(this.#format)) return;
    const message = `A scene keeps the precision of '${held}' in '${this.#format}', because ${reason}`;
    this.#tell((user) => user.warn({ code: 'precision-lost', path: '', message }));
  }

  /** Follows a change of `dataFormat`. A first reading is left to finish. */
  reformat(): void {
    if (this.#format === this.#owner.dataFormat || this.bounds === null || isSplats(this.#input)) return;
    this.#format = this.#owner.dataFormat;
    if (!this.#rereadable) {
      this.#warnWidened('a stream or a Response cannot be read twice. Add it by URL, or as a Blob.');
    } else if (
      this.source?.storage?.header.format === this.#format &&
      this.source.storage.ready === this.source.count
    ) {
      this.#reading?.abort();
      this.#reading = null;
    } else {
      void this.#read();
    }
  }

  /** Fills the source again after a lost context. */
  recover(): void {
    if (this.#rereadable) return void this.#read();
    if (!this.source || !this.#header) return;
    const storage = new Storage(this.#owner.world, this.#header);
    for (const part of this.#kept) storage.append(part);
    this.source.adopt(storage);
  }

  leave(user: AssetUser): void {
    this.users.delete(user);
    if (this.users.size > 0) return;
    this.#owner.assets.delete(this);
    this.#reading?.abort();
    this.source?.release();
  }
}
