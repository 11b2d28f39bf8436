// What the owner has done to a site, which publishing again must not lose: its settings, and changes to its page.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SceneSettings } from '../element/settings/types.js';
import { isUnchangedPage, PATHS } from '../publish/page.js';
import { authoredSettings } from '../publish/scene-json.js';
import type { Output } from './output.js';
import { readSceneJson } from './settings-file.js';
import { OLD_INDEX } from './site-folder.js';

const PAGE_COPY = 'index.old.html';

/** Of the pages that `publish` wrote before scene.json. They have no checksum, so changes to them cannot be told. */
const OLD_TAG = `<splat-viewer whole-page loading="eager" src="${OLD_INDEX}"`;

export function settingsToKeep(folder: string): SceneSettings {
  const path = join(folder, PATHS.index);
  return existsSync(path) ? authoredSettings(readSceneJson(path)) : {};
}

/** Writes a site's new page, unless its owner has changed the present one. Gives what the owner must be told, if anything. */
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
