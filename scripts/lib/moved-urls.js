import { dirname, posix, relative } from 'node:path';
import { slashed } from './shell.js';

/**
 * Keeps each `new URL(…, import.meta.url)` pointing at the same file, from the folder that its module moves to.
 * @param {string} folder
 * @returns {import('rolldown').Plugin}
 */
export const movedUrls = (folder) => ({
  name: 'moved-urls',
  transform(code, id) {
    const way = slashed(relative(folder, dirname(id))) || '.';
    return code.replace(
      /(?<=new URL\(["'`])([\w./-]+)(\?no-inline)?(?=["'`], ?import\.meta\.url\))/g,
      (_, path) => `./${posix.join(way, path)}`,
    );
  },
});
