import { join } from 'node:path';
import { root } from './shell.js';

/**
 * An entry with the exports of the first of `paths`, which are in dist. It holds the others too, though they are imported lazily.
 * @param {string} name
 * @param {string[]} paths
 * @returns {import('rolldown').Plugin}
 */
export const eagerEntry = (name, paths) => ({
  name: 'eager-entry',
  resolveId: (id) => (id === name ? `\0${name}` : null),
  load(id) {
    const exports = paths.map(
      (path, i) => `export * ${i > 0 ? `as eager${i} ` : ''}from ${JSON.stringify(join(root, 'dist', path))};`,
    );
    return id === `\0${name}` ? exports.join('\n') : null;
  },
});
