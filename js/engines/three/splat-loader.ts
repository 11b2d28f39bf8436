import { Loader, LoaderUtils } from 'three';
import { isStreamed } from '../../render/load/identity.js';
import type { Source } from '../../runtime/options.js';
import { warnOfUnknownOptions } from '../../runtime/schema.js';
import { forwardAbort } from '../../runtime/waiting.js';
import { LOAD_SPLATS_KEYS } from '../../splat/schema.js';
import type { LoadSplatsOptions, PackOptions, ReadOptions } from '../../splat/types.js';
import { type Content, loadedContent, streamedContent } from './content.js';
import { fill, SplatMesh } from './splat-mesh.js';

/** The options of `loadSplats` without `worker`, since workers always decode. */
export interface SplatLoaderOptions extends Omit<ReadOptions, 'worker'>, PackOptions {}

const OPTION_KEYS = LOAD_SPLATS_KEYS.filter((key) => key !== 'worker');

type ReadContent = (options: LoadSplatsOptions) => Promise<Content>;

/**
 * Loads any splat file that splatpack reads, or streams a `lod-meta.json`.
 *
 * @example
 * scene.add(await new SplatLoader().loadAsync('garden.spz'));
 */
export class SplatLoader extends Loader<SplatMesh> {
  options: SplatLoaderOptions = {};
  #aborting = new AbortController();

  /** Adds to the options of later loads. */
  setOptions(options: SplatLoaderOptions): this {
    this.options = { ...this.options, ...options };
    return this;
  }

  override load(
    url: string,
    onLoad?: (mesh: SplatMesh) => void,
    onProgress?: (event: ProgressEvent) => void,
    onError: (error: unknown) => void = console.error,
  ): void {
    const { manager } = this;
    const location = this.path + url;
    const options = this.#optionsFor(this.resourcePath || LoaderUtils.extractUrlBase(location), location, onProgress);
    manager.itemStart(location);
    // With the option `lod`, the caller asks for one level, whole.
    const streams = isStreamed(location) && options.lod === undefined;
    this.#read(options, (all) => (streams ? streamedContent : loadedContent)(location, all))
      .then(onLoad)
      .catch((error) => {
        onError(error);
        manager.itemError(location);
      })
      .finally(() => manager.itemEnd(location));
  }

  /**
   * Reads bytes, a `File` or any other source. `path` is the folder of its companion files, if it has any.
   *
   * @example
   * scene.add(await new SplatLoader().parseAsync(input.files[0]));
   */
  async parseAsync(data: Source, path = this.resourcePath): Promise<SplatMesh> {
    return this.#read(this.#optionsFor(path), (all) => loadedContent(data, all));
  }

  /** `parseAsync` with callbacks, as `GLTFLoader` has it. */
  parse(
    data: Source,
    path: string,
    onLoad: (mesh: SplatMesh) => void,
    onError: (error: unknown) => void = console.error,
  ): void {
    this.parseAsync(data, path).then(onLoad).catch(onError);
  }

  override abort(): this {
    this.#aborting.abort();
    this.#aborting = new AbortController();
    return this;
  }

  /**
   * The loader, its manager and the caller can each abort a load. They outlive it, so its listeners are removed at its
   * end.
   */
  async #read(options: LoadSplatsOptions, read: ReadContent): Promise<SplatMesh> {
    const aborting = new AbortController();
    const signals = [this.#aborting.signal, this.manager.abortController.signal, options.signal];
    const releases = signals.map((signal) => forwardAbort(signal, aborting));
    try {
      await warnOfUnknownOptions(this.options, OPTION_KEYS, options.onWarning);
      return fill(new SplatMesh(), await read({ ...options, signal: aborting.signal }));
    } finally {
      for (const release of releases) release();
    }
  }

  /** Companions lie in `folder`, unless that is only where `location` was before a redirect. */
  #optionsFor(folder: string, location?: string, onProgress?: (event: ProgressEvent) => void): LoadSplatsOptions {
    const { manager, priority, cache, resourcePath } = this;
    const known = OPTION_KEYS.filter((key) => key in this.options).map((key) => [key, this.options[key]]);
    const options: LoadSplatsOptions = Object.fromEntries(known);
    const credentials = this.withCredentials || this.crossOrigin === 'use-credentials' ? 'include' : 'same-origin';
    const request: RequestInit = { headers: { ...this.requestHeader }, credentials, priority, cache };
    const { fetch: send = fetch } = options;
    // The library adds a location's query to the URLs of its companion files.
    const hasQuery = Boolean(location?.includes('?')) && !resourcePath;
    let hasMoved = false;
    return {
      ...options,
      async fetch(url, init) {
        // The manager's URL modifier comes last, so that a file keeps its name and folder when it turns into a blob: URL.
        const response = await send(manager.resolveURL(url), { ...request, ...init });
        if (url === location) hasMoved = response.redirected && !resourcePath;
        return response;
      },
      resolve: async (uri) =>
        (await options.resolve?.(uri)) ?? (hasMoved || hasQuery ? null : LoaderUtils.resolveURL(uri, folder)),
      onProgress(progress) {
        const { loaded, total } = progress;
        options.onProgress?.(progress);
        onProgress?.(new ProgressEvent('progress', { lengthComputable: total !== null, loaded, total: total ?? 0 }));
      },
    };
  }
}
