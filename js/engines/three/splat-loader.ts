import { Loader, LoaderUtils } from 'three';
import { isStreamed } from '../../render/load/identity.js';
import type { Source } from '../../runtime/options.js';
import type { LoadSplatsOptions, PackOptions, ReadOptions } from '../../splat/types.js';
import { type Content, loadedContent, streamedContent } from './content.js';
import { fill, SplatMesh } from './splat-mesh.js';

/** Those of `loadSplats`. `worker` is true unless it is given. */
export interface SplatLoaderOptions extends ReadOptions, PackOptions {
  /**
   * With `false`, the page keeps no copy of a scene once it is on the GPU, and `mesh.splats` is `null`. The file is read
   * again for a second renderer, or after a lost context. Default `true`.
   */
  keepSplats?: boolean;
}

const meshOf = (content: Content): SplatMesh => fill(new SplatMesh(), content);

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
    const options = this.#optionsFor(this.resourcePath || LoaderUtils.extractUrlBase(location), onProgress);
    manager.itemStart(location);
    // With the option `lod`, the caller asks for one level, whole.
    const loading =
      isStreamed(location) && options.lod === undefined
        ? streamedContent(location, options)
        : this.#read(location, options);
    loading
      .then(meshOf)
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
    return meshOf(await this.#read(data, this.#optionsFor(path)));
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

  #read(source: Source, options: LoadSplatsOptions): Promise<Content> {
    return loadedContent(source, options, this.options.keepSplats ?? true);
  }

  #optionsFor(folder: string, onProgress?: (event: ProgressEvent) => void): LoadSplatsOptions {
    const { manager, priority, cache } = this;
    const { keepSplats, ...options } = this.options;
    const credentials = this.withCredentials || this.crossOrigin === 'use-credentials' ? 'include' : 'same-origin';
    const request: RequestInit = { headers: { ...this.requestHeader }, credentials, priority, cache };
    const signals = [this.#aborting.signal, manager.abortController?.signal, options.signal];
    const { fetch: send = fetch } = options;
    return {
      worker: true,
      ...options,
      signal: AbortSignal.any(signals.filter((signal) => signal !== undefined)),
      // The manager's URL modifier comes last, so that a file keeps its name and folder when it turns into a blob: URL.
      fetch: (url, init) => send(manager.resolveURL(url), { ...request, ...init }),
      resolve: async (uri) => (await options.resolve?.(uri)) ?? LoaderUtils.resolveURL(uri, folder),
      onProgress(progress) {
        const { loaded, total } = progress;
        options.onProgress?.(progress);
        onProgress?.(new ProgressEvent('progress', { lengthComputable: total !== null, loaded, total: total ?? 0 }));
      },
    };
  }
}
