import { type Asset, type GraphicsDevice, http, type ResourceHandler } from 'playcanvas';
import type { Source } from '../../runtime/options.js';
import { nameOf } from '../../runtime/source.js';
import { loadSplats } from '../../splat/api/load.js';
import { decodeSplats, encodeSplats } from '../../splat/api/pack.js';
import type { ReadOptions, SplatFileType } from '../../splat/types.js';
import { isLeftHanded, SplatResource } from './resource.js';

/** The options of `loadSplats`, without the tight format. */
export interface SplatResourceOptions extends ReadOptions {
  format?: 'compact' | 'large';
}

/**
 * Reads any splat file into a resource for `gsplat` components.
 *
 * @example
 * const resource = await loadSplatResource('garden.spz', app.graphicsDevice);
 * app.root.addChild(resource.instantiate());
 */
export async function loadSplatResource(
  source: Source,
  device: GraphicsDevice,
  options: SplatResourceOptions = {},
): Promise<SplatResource> {
  const splats = await loadSplats(source, options);
  if (options.axes || !isLeftHanded(splats.axes)) return new SplatResource(device, splats);
  // A file's axes are known only once it has been read, and a stream cannot be read again, so convert afterwards.
  const mirrored = await decodeSplats(splats, { axes: 'RUB' });
  return new SplatResource(device, await encodeSplats(mirrored, { format: splats.format }));
}

const typeByName = (source: unknown) =>
  /\.(k?splat)$/i.exec(nameOf(source))?.[1].toLowerCase() as SplatFileType | undefined;

/**
 * Makes splatpack the reader of `gsplat` assets. A `meta.json` or `lod-meta.json` stays PlayCanvas's own to stream.
 *
 * @example
 * app.loader.getHandler('gsplat').addParser(new SplatParser());
 * app.assets.add(new Asset('garden', 'gsplat', { url: 'garden.spz' }));
 */
export class SplatParser {
  /** Set by `addParser`. */
  declare handler: ResourceHandler;
  readonly #options: SplatResourceOptions;

  constructor(options: SplatResourceOptions = {}) {
    this.#options = options;
  }

  canParse({ ext }: { ext: string }): boolean {
    return /^(ply|spz|splat|ksplat|s?sog|glb)$/.test(ext);
  }

  load(
    url: string | { load: string; original: string },
    callback: (error: string | null, resource?: SplatResource) => void,
    asset?: Asset,
  ): void {
    const { load, original } = typeof url === 'string' ? { load: url, original: url } : url;
    const source = (asset?.file as { contents?: Source } | null)?.contents ?? load;
    // A blob: URL or bytes have no name to identify these two types. A name is preferred, since content can override
    // it.
    const type = typeByName(source) ? undefined : typeByName(original);
    const options: SplatResourceOptions = {
      fetch: (from, init) => fetch(from, { ...init, credentials: http.withCredentials ? 'include' : 'same-origin' }),
      ...(type && { type }),
      ...this.#options,
      onProgress: (progress) => {
        this.#options.onProgress?.(progress);
        asset?.fire('progress', progress.loaded, progress.total ?? 0);
      },
    };
    Promise.resolve(source)
      .then((arrived) => loadSplatResource(arrived, this.handler.app.graphicsDevice, options))
      .then((resource) => callback(null, resource), callback);
  }
}
