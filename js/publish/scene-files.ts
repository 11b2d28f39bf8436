// A streamed SOG as a site has it: each of its SOGs is one archive, and so one request in place of eight.
import { zip } from '../codecs/zip.js';
import { readGaussians } from '../splat/load.js';
import type { Gaussians } from '../splat/types.js';
import type { WrittenFile } from '../splat/write/types.js';

/** The poster is drawn from the finest level of no more than this, which is about a million splats. */
const MOST_KEPT_BYTES = 16 << 20;

interface Index {
  filenames: string[];
  environment?: string | undefined;
  lodLevels: number;
}

const INDEX = 'lod-meta.json';
const archiveOf = (meta: string): string => meta.replace('/meta.json', '.sog');

/** The writer names a file "LEVEL_NUMBER". The environment has no level. */
const levelOf = (path: string): number => Number.parseInt(path, 10);

export class SceneFiles {
  /** What may still be needed for the poster. */
  readonly #kept = new Map<string, Uint8Array>();
  #finestKept = 0;
  #index!: Index;

  /** The writer gives each SOG's `meta.json` after its images, and the index last of all. */
  async *bundle(loose: AsyncIterable<WrittenFile>): AsyncGenerator<WrittenFile> {
    let members: Record<string, Uint8Array> = {};
    for await (const { path, bytes } of loose) {
      if (path === INDEX) {
        yield this.#keep({ path, bytes: this.#rewriteIndex(bytes) });
        continue;
      }
      members[path.slice(path.indexOf('/') + 1)] = bytes;
      if (!path.endsWith('/meta.json')) continue;
      yield this.#keep({ path: archiveOf(path), bytes: zip(members) });
      members = {};
    }
  }

  #rewriteIndex(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
    const index: Index = JSON.parse(new TextDecoder().decode(bytes));
    const { filenames, environment } = index;
    this.#index = { ...index, filenames: filenames.map(archiveOf), environment: environment && archiveOf(environment) };
    return new TextEncoder().encode(JSON.stringify(this.#index));
  }

  #keptAt(level: number): string[] {
    return [...this.#kept.keys()].filter((path) => levelOf(path) === level);
  }

  #keep(file: WrittenFile): WrittenFile {
    const level = levelOf(file.path);
    if (level < this.#finestKept) return file;
    // The caller may give away the bytes that it gets.
    this.#kept.set(file.path, file.bytes.slice());
    const paths = this.#keptAt(level);
    if (paths.reduce((sum, path) => sum + (this.#kept.get(path)?.length ?? 0), 0) <= MOST_KEPT_BYTES) return file;
    for (const path of paths) this.#kept.delete(path);
    this.#finestKept = level + 1;
    return file;
  }

  /** The files of the first picture. */
  get first(): string[] {
    const { lodLevels, environment } = this.#index;
    return [INDEX, ...this.#keptAt(lodLevels - 1), ...(environment ? [environment] : [])];
  }

  /** The scene as it was written, at the finest level that was kept. */
  read(signal: AbortSignal | undefined): Promise<Gaussians> {
    const resolve = (uri: string): Uint8Array | undefined => this.#kept.get(uri);
    return readGaussians(this.#kept.get(INDEX) as Uint8Array, { lod: this.#finestKept, resolve, signal });
  }
}
