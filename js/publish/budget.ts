import type { WrittenFile } from '../convert/write-types.js';
import { AssetError } from '../runtime/errors.js';
import type { SiteSurvey } from './survey.js';

/** What the page and the settings in scene.json usually stay under. */
const PAGE_BYTES = 5000;
const POSTER_SHARE = 0.08;
const MAX_POSTER_BYTES = 150_000;
/** The share for voxels when their size is not known until the scene has been written. */
const LATE_VOXEL_SHARE = 0.15;

/** Shares `maxBytes` among the files that a visitor downloads besides the viewer's code, and holds the site to it. */
export class SiteBudget {
  readonly forPoster: number = Infinity;
  /** For the pieces and their index. */
  readonly forScene: number | undefined;
  readonly #maxBytes: number;
  #bytes = 0;

  constructor(maxBytes: number | undefined, survey: SiteSurvey | undefined) {
    this.#maxBytes = maxBytes ?? Infinity;
    if (maxBytes === undefined) return;
    const voxels = survey?.voxels;
    const forVoxels = survey ? (voxels?.bin.length ?? 0) + (voxels?.json.length ?? 0) : LATE_VOXEL_SHARE * maxBytes;
    this.forPoster = Math.min(MAX_POSTER_BYTES, POSTER_SHARE * maxBytes);
    this.forScene = Math.max(1, Math.floor(maxBytes - PAGE_BYTES - forVoxels - this.forPoster));
  }

  /** Counts a file, and returns it. */
  count(file: WrittenFile): WrittenFile {
    this.#bytes += file.bytes.length;
    return file;
  }

  /** Throws if the counted files are too large. A larger target gets more splats, so the one that it names has room. */
  check(): void {
    if (this.#bytes <= this.#maxBytes) return;
    const nearest = 1000 * Math.ceil((1.4 * this.#bytes + PAGE_BYTES) / 1000);
    const message = `The site does not fit in ${this.#maxBytes} bytes. The nearest target that can be met is about ${nearest} bytes.`;
    throw new AssetError('target-unreachable', '', message);
  }
}
