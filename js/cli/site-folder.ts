// Publishing over an old site: removing its stale files, and keeping the owner's settings and changes to its page.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { SceneSettings } from '../element/settings/types.js';
import { isUnchangedPage, PATHS } from '../publish/page.js';
import { authoredSettings } from '../publish/scene-json.js';
import type { Output } from './output.js';
import { filesOfScene } from './scene-folder.js';
import { readSceneJson } from './settings-file.js';

/** The index of a site from before scene.json. */
export const OLD_INDEX = `${PATHS.scene}lod-meta.json`;

const HASHED_NAME = /^(\d+|env|branch\d+|poster|voxels)-[\da-v]{10}\.[a-z.]+$/;
/** A version of the viewer, or the loose files that sites had before their viewer got a hashed folder. */
const VIEWER_NAME = /^([\da-f]{10}|wasm|web-worker|splat-viewer-.*\.js|LICENSE|THIRD-PARTY-NOTICES\.txt)$/;

const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);

export class ReplacedSite {
  readonly #folder: string;
  /** The old scene's index and the files that it refers to, if the site has `OLD_INDEX`. */
  readonly #oldScene: string[];
  readonly #entryScript: string;

  /** Construct this before the new site is committed. */
  constructor(folder: string) {
    const [index, entry] = [join(folder, OLD_INDEX), join(folder, PATHS.entry)];
    const files = filesOfScene(index);
    this.#folder = folder;
    // A streamed SOG that `convert` wrote there has loose files, and is not ours to remove.
    this.#oldScene = files.length > 0 && files.every((path) => path.endsWith('.sog')) ? [index, ...files] : [];
    this.#entryScript = existsSync(entry) ? readFileSync(entry, 'utf8') : '';
  }

  get hasOldIndex(): boolean {
    return this.#oldScene.length > 0;
  }

  /**
   * Removes the scene's files that are not among `written`, whichever run left them. The viewer that the old entry
   * script named stays, because browsers may have that script in their caches.
   */
  remove(written: ReadonlySet<string>): void {
    const folder = this.#folder;
    const isUsed = (viewer: string): boolean =>
      this.#entryScript.includes(`'./${viewer}/splat-viewer.js'`) ||
      written.has(`${PATHS.code}${viewer}/splat-viewer.js`);
    const data = namesIn(join(folder, PATHS.scene)).filter(
      (name) => HASHED_NAME.test(name) && !written.has(PATHS.scene + name),
    );
    const code = namesIn(join(folder, PATHS.code)).filter((name) => VIEWER_NAME.test(name) && !isUsed(name));
    for (const path of [...this.#oldScene, ...data.map((name) => join(folder, PATHS.scene, name))])
      rmSync(path, { force: true });
    for (const name of code) rmSync(join(folder, PATHS.code, name), { recursive: true });
  }
}

const PAGE_COPY = 'index.old.html';

/** The tag in pages that `publish` wrote before scene.json. They have no checksum, so edits cannot be detected. */
const OLD_TAG = `<splat-viewer whole-page loading="eager" src="${OLD_INDEX}"`;

export function settingsToKeep(folder: string): SceneSettings {
  const path = join(folder, PATHS.index);
  return existsSync(path) ? authoredSettings(readSceneJson(path)) : {};
}

/** Writes a site's new page, unless the owner has edited the current one. Returns a notice for the owner, if any. */
export function writePage(output: Output, folder: string, page: Uint8Array): string | undefined {
  const [path, copy] = [join(folder, PATHS.page), join(folder, PAGE_COPY)];
  const present = existsSync(path) ? readFileSync(path) : undefined;
  if (!present || isUnchangedPage(present.toString())) return void output.write(path, page);
  if (!present.includes(OLD_TAG) || existsSync(copy))
    return `"${path}" has changes of yours, and was kept. For a new page, delete it and publish again.`;
  output.write(copy, present);
  output.write(path, page);
  return `"${path}" named the old index, and was replaced. If you had changed it, see "${copy}". If not, delete that.`;
}
