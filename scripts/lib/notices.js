import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, slashed } from './shell.js';
import { toolchain } from './toolchain.js';
import { zstdSource } from './zstd.js';

/** Packages that state a licence but ship no text of it: whose work they hold, and another package's copy of that text. */
const WITHOUT_TEXT = new Map([
  ['draco3d', { credit: 'Copyright The Draco Authors.', text: '@nozbe/simdjson/LICENSE' }],
  ['draco3dgltf', { credit: 'Copyright The Draco Authors.', text: '@nozbe/simdjson/LICENSE' }],
]);

/** @param {string[]} path */
const read = (...path) => readFileSync(join(...path), 'utf8').trim();

/** @param {string} name */
function packageNotice(name) {
  const folder = join(root, 'node_modules', name);
  const { version, license } = JSON.parse(read(folder, 'package.json'));
  const texts = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => /(^|\/)licen[cs]e[^/]*$/i.test(slashed(file)))
    .sort()
    .map((file) => read(folder, file));
  const borrowed = WITHOUT_TEXT.get(name);
  if (borrowed) texts.push(borrowed.credit, read(root, 'node_modules', borrowed.text));
  if (texts.length === 0) throw new Error(`${name} is bundled, but has no licence text to ship with it.`);
  return [`${name} ${version} (${license})`, ...texts];
}

/**
 * Writes the licences of all third-party code in dist: the bundled packages, simdjson, zstd, and what Emscripten links in.
 * @param {string[]} bundled
 */
export function writeNotices(bundled) {
  const { emscripten } = toolchain();
  const notices = [
    ...[...new Set(['@nozbe/simdjson', ...bundled])].sort().map(packageNotice),
    ['Zstandard (zstd)', read(zstdSource, 'LICENSE')],
    ['Emscripten', read(emscripten, 'LICENSE')],
    ['musl', read(emscripten, 'system/lib/libc/musl/COPYRIGHT')],
    ['libc++', read(emscripten, 'system/lib/libcxx/LICENSE.TXT')],
  ];
  const rule = '='.repeat(100);
  const sections = notices.map(([title, ...texts]) => `${rule}\n${title}\n${rule}\n\n${texts.join('\n\n')}\n`);
  writeFileSync(
    join(root, 'dist/THIRD-PARTY-NOTICES.txt'),
    ['splatpack contains the following work of others.\n', ...sections].join('\n'),
  );
}
