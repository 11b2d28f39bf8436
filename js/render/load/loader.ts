import { AssetError, describe, type Problem } from '../../runtime/errors.js';
import type { Progress } from '../../runtime/options.js';
import { type Retry, withRetries } from '../../runtime/retry.js';
import { layoutOf } from '../../splat/layouts.js';
import type { PartsHeader, PartsReceiver } from '../../splat/parts.js';
import type { Axes, LoadSplatsOptions, SplatFormat } from '../../splat/types.js';
import type { SceneBounds } from '../base/types.js';
import { CoreSampler } from './core-sampler.js';
import type { LoadingOptions } from './identity.js';
import { type Addable, type DeliveryOptions, type Provider, providerOf, type Receiver } from './provider.js';
import { type SetOwner, SplatSet } from './splat-set.js';
import { Storage } from './storage.js';

/** A placement, as its loader sees it. */
export interface LoaderUser {
  /** Called when the loader has gained its set, its bounds, or both. */
  loaderChanged(): void;
  progress(progress: Progress): void;
  warn(warning: Problem): void;
}

/** The renderer, as its loaders see it. */
export interface LoaderOwner {
  readonly world: SetOwner & { expectRoom(count: number): void };
  readonly dataFormat: SplatFormat;
  /** Whether GPU memory can be lost and then be usable again. */
  readonly recovers: boolean;
  /** Starts to compile the shaders that such a scene needs. */
  expect(header: PartsHeader): void;
  /** Lets the set's storage, which is still empty, use the set's slots in the work buffer. */
  allocateInPlace(set: SplatSet): void;
  /** Called when a read has ended, with its duration if it succeeded. */
  finished(milliseconds: number | null): void;
  forget(loader: Loader): void;
  report(error: unknown): void;
}

/**
 * The interval between showing more of a scene. Each time, it is all sorted again, on the cores that decode the rest.
 */
const PUBLISH_MS = 200;

/** Keeps a whole scene on the GPU for any number of placements, and reads it again when it has to. */
export class Loader {
  readonly users = new Set<LoaderUser>();
  readonly identity: unknown[];
  /** Settles when the scene is on the GPU or has failed. It is replaced after the GPU has lost the scene. */
  loaded!: Promise<void>;
  set: SplatSet | null = null;
  axes: Axes = 'RUB';
  /** The bounds in the scene's own axes. */
  bounds: SceneBounds | null = null;
  /** Sees each part before it is uploaded. */
  watcher: Omit<PartsReceiver, 'palette'> | undefined;
  readonly #owner: LoaderOwner;
  readonly #provider: Provider;
  readonly #options: LoadingOptions;
  readonly #lifetime = new AbortController();
  #settle: { resolve(): void; reject(reason: unknown): void } | undefined;
  #reading: AbortController | null = null;
  /** The format that was last asked for. */
  #format: SplatFormat;

  constructor(owner: LoaderOwner, source: Addable, options: LoadingOptions, identity: unknown[]) {
    this.#owner = owner;
    this.#provider = providerOf(source, this.#lifetime.signal, owner.recovers);
    this.#options = options;
    this.#format = owner.dataFormat;
    this.identity = identity;
  }

  get busy(): boolean {
    return this.#reading !== null;
  }

  get #isWhole(): boolean {
    return this.set?.storage?.ready === (this.set?.count ?? -1);
  }

  /**
   * The first user starts the load, so that its slots exist when the first splats arrive. A later user restarts it if
   * needed.
   */
  join(user: LoaderUser): void {
    this.users.add(user);
    user.loaderChanged();
    if (!this.busy && !this.#isWhole) this.load();
  }

  /** Reads a scene that is not on the GPU. Anyone waiting for an earlier read then waits for this one. */
  load(): void {
    const earlier = this.#settle;
    this.loaded = new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
    // This also keeps a failure from being unhandled: each placement passes it on through a promise of its own.
    this.loaded.then(earlier?.resolve, earlier?.reject ?? (() => {}));
    void this.#read();
  }

  leave(user: LoaderUser): void {
    this.users.delete(user);
    if (this.users.size > 0) return;
    this.#owner.forget(this);
    this.#lifetime.abort();
    this.#reading?.abort();
    this.set?.release();
  }

  #tell(message: (user: LoaderUser) => void): void {
    for (const user of [...this.users]) message(user);
  }

  /** Makes new storage for a read. The set gets it at once if it has nothing else to show. */
  #startStorage(header: PartsHeader): Storage {
    if (this.set && header.count !== this.set.count) {
      this.#owner.forget(this);
      throw new AssetError('invalid-data', '', 'The file has changed since it was first read. Add it again.');
    }
    this.#owner.world.expectRoom(header.count);
    this.set ??= new SplatSet(this.#owner.world, header, false);
    this.axes = header.axes;
    const storage = new Storage(this.#owner.world.memory, header);
    if (this.set.storage) return storage;
    this.set.adopt(storage);
    this.#tell((user) => user.loaderChanged());
    this.#owner.allocateInPlace(this.set);
    return storage;
  }

  #publish(storage: Storage): void {
    if (storage.publish() && storage === this.set?.storage) this.#owner.world.setChanged(this.set, false);
  }

  /** Fills a storage with the whole scene, assigns it to the set, and returns the scene's bounds. */
  async #fill(options: DeliveryOptions & { signal: AbortSignal }): Promise<SceneBounds> {
    const { signal } = options;
    let storage: Storage | undefined;
    let sampler!: CoreSampler;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const publishRegularly = (): void => {
      if (!storage || signal.aborted) return;
      this.#publish(storage);
      timer = storage.ready > 0 ? setTimeout(publishRegularly, PUBLISH_MS) : undefined;
    };
    const write = (upload: (to: Storage) => void): void => {
      signal.throwIfAborted();
      upload(storage as Storage);
      if (timer === undefined) publishRegularly();
      else if (storage?.hasArrived) this.#publish(storage);
    };
    const receiver: Receiver = {
      start: (header) => {
        signal.throwIfAborted();
        sampler = new CoreSampler(header);
        this.watcher?.start(header);
        storage = this.#startStorage(header);
        // This comes last, because making planes waits for the GPU, and so would wait for its compiler.
        this.#owner.expect(header);
      },
      part: (part, consume) => {
        sampler.add(part);
        this.watcher?.part(part);
        write((to) => to.write(part, consume));
      },
      palette: (palette) => write((to) => to.writePalette(palette)),
    };
    try {
      const bounds = await this.#provider.deliver(receiver, options);
      signal.throwIfAborted();
      this.#publish(storage as Storage);
      if (storage !== this.set?.storage) this.set?.adopt(storage as Storage);
      return sampler.finish(bounds);
    } finally {
      clearTimeout(timer);
      if (storage !== this.set?.storage) storage?.destroy();
    }
  }

  /** Reads the scene in the renderer's format: at first, after a change of that, and after a lost context. */
  async #read(): Promise<void> {
    const first = this.bounds === null;
    const reading = new AbortController();
    const began = performance.now();
    this.#reading?.abort();
    this.#reading = reading;
    if (this.#provider.formats === 'any') this.#format = this.#owner.dataFormat;
    const listeners: LoadSplatsOptions = {
      onProgress: (progress) => this.#tell((user) => user.progress(progress)),
      onWarning: (warning) => this.#tell((user) => user.warn(warning)),
    };
    const options = { ...this.#options, ...(first && listeners), format: this.#format, signal: reading.signal };
    let milliseconds: number | null = null;
    try {
      // A first read reports its failure to the caller. A scene that the GPU has lost has no caller, so it is retried.
      const isLost = !first && !this.#isWhole;
      const fill = (retry?: Retry) => this.#fill({ ...options, retry });
      const bounds = await (isLost ? withRetries(fill, reading.signal) : fill());
      milliseconds = performance.now() - began;
      this.bounds ??= bounds;
      // Splats that were decoded beforehand may be in another format.
      if (first) this.#format = this.set?.storage?.header.format ?? this.#format;
      this.#tell((user) => user.loaderChanged());
      this.#settle?.resolve();
    } catch (error) {
      if (reading.signal.aborted) return;
      if (first) this.#owner.forget(this);
      else if (this.#isWhole) this.#warnWidened(`it could not be read again. ${describe(error)}`);
      else this.#owner.report(error);
      this.#settle?.reject(error);
    }
    if (this.#reading === reading) this.#reading = null;
    this.#owner.finished(milliseconds);
    if (!this.#lifetime.signal.aborted && !this.busy) this.followFormat();
  }

  #warnWidened(reason: string): void {
    const held = this.set?.storage?.header.format ?? 'large';
    if (layoutOf(held).precision >= layoutOf(this.#format).precision) return;
    const message = `A scene keeps the precision of '${held}' in '${this.#format}', because ${reason}`;
    this.#tell((user) => user.warn({ code: 'precision-lost', path: '', message }));
  }

  /** Reacts to a change of `dataFormat`. A first read is left to finish. */
  followFormat(): void {
    const { formats } = this.#provider;
    if (this.#format === this.#owner.dataFormat || this.bounds === null || formats === 'chosen by the caller') return;
    this.#format = this.#owner.dataFormat;
    const storage = this.set?.storage;
    if (formats === 'first') {
      this.#warnWidened('a stream or a Response cannot be read twice. Add it by URL, or as a Blob.');
    } else if (storage?.header.format === this.#format && storage.ready === storage.header.count) {
      this.#reading?.abort();
      this.#reading = null;
    } else {
      void this.#read();
    }
  }
}
