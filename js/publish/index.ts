import type { EditedSource, SceneSource } from '../convert/edit-types.js';
import type { WrittenFile } from '../convert/write-types.js';
import { writeSite } from './site.js';
import type { PublishOptions } from './types.js';

export type { PublishOptions };

/**
 * Makes a web site of a scene, or of several that are merged. Yields each file as it is ready, and `index.html` last.
 *
 * @example
 * for await (const { path, bytes } of publishSplats('scene.ply', { title: 'A robot' })) await save(path, bytes);
 */
export function publishSplats(
  sources: SceneSource | EditedSource | readonly (SceneSource | EditedSource)[],
  options: PublishOptions = {},
): AsyncGenerator<WrittenFile> {
  return writeSite([sources].flat(), options);
}
