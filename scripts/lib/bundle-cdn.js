import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { movedUrls } from './moved-urls.js';
import { root, slashed } from './shell.js';

const folder = join(root, 'dist/cdn');

/**
 * What the entries import at once is gathered in these files, by the first pattern that matches. They share the files,
 * so a page that uses two entries still has one `AssetError`, one set of workers and one `configure`.
 */
const SHARED = {
  core: /^(?!render\/|mesh\/|engines\/|element\/|publish\/)/,
  render: /^(render\/(?!webgpu\/)|mesh\/)/,
};

/** Writes dist/cdn: each entry of the package as NAME.js, minified, for pages without a bundler. */
export async function bundleCdn() {
  const { build } = await import('rolldown');
  /** @type {{ exports: Record<string, { default?: string }>, peerDependencies: object }} */
  const { exports, peerDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const entries = Object.entries(exports).flatMap(([subpath, target]) =>
    target.default ? [[subpath.slice('./'.length) || 'splatpack', join(root, target.default)]] : [],
  );
  const groups = Object.entries(SHARED).map(([name, paths]) => ({
    name,
    tags: /** @type {['$initial']} */ (['$initial']),
    test: (/** @type {string} */ id) => paths.test(slashed(relative(join(root, 'dist'), id))),
  }));
  await build({
    input: Object.fromEntries(entries),
    external: (id) => Object.keys(peerDependencies).some((name) => id === name || id.startsWith(`${name}/`)),
    platform: 'browser',
    plugins: [movedUrls(folder)],
    preserveEntrySignatures: 'strict',
    checks: { ineffectiveDynamicImport: false },
    output: {
      dir: folder,
      format: 'esm',
      // A cache may hold an earlier release's chunk of the same name.
      chunkFileNames: '[name]-[hash].js',
      minify: true,
      codeSplitting: { groups },
    },
  });
}
