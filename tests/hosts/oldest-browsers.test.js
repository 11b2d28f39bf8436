// Holds the code to the least versions that docs/installing.md states, by MDN's compatibility data.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { temporaryProject } from '../../scripts/lib/install-tarball.js';
import { root } from '../support/data.js';
import { findWebApis } from './web-apis.js';

const data = createRequire(import.meta.url)('@mdn/browser-compat-data');

/** The manual's name for each browser, and MDN's. */
const BROWSERS = {
  'Chrome, Edge': ['chrome', 'edge'],
  Firefox: ['firefox'],
  'Safari, and any browser on iOS': ['safari', 'safari_ios'],
};

const manual = readFileSync(join(root, 'docs/installing.md'), 'utf8');
const stated = Object.entries(BROWSERS).flatMap(([title, names]) => {
  const [, version] = new RegExp(`^\\| ${title} +\\| ([\\d.]+) `, 'm').exec(manual);
  return names.map((name) => [name, version]);
});

/** What we need that no name in the source shows. */
const UNNAMED = [
  'webassembly.fixed-width-SIMD',
  'webassembly.bulk-memory-operations',
  'webassembly.non-trapping-float-to-int-conversions',
  'webassembly.sign-extension-operations',
  'webassembly.BigInt-to-i64-integration',
  'api.Worker.Worker.ecmascript_modules',
  'api.DecompressionStream.DecompressionStream.deflate-raw',
  'javascript.operators.import.worker_support',
  'javascript.classes.private_class_methods',
  'javascript.classes.static.initialization_blocks',
  'javascript.regular_expressions.lookbehind_assertion',
  'html.elements.script.type.importmap',
];

const featureAt = (path) =>
  path.split('.').reduce((node, key) => (node && Object.hasOwn(node, key) ? node[key] : undefined), data)?.__compat;

/** MDN's path for a use. The fields of plain dictionaries have none. */
function pathOf({ name, owners, isStatic }) {
  const members = owners.flatMap((owner) => [
    `api.${owner}.${name}${isStatic ? '_static' : ''}`,
    `api.${owner}.${name.replace(/^on(.*)/, '$1_event')}`,
    `javascript.builtins.${owner.replace(/^Readonly|^IteratorObject$/, (word) => (word === 'Readonly' ? '' : 'Iterator'))}.${name}`,
    `javascript.builtins.${owner.replace(/^\w+\d\w*Array$/, 'TypedArray')}.${name}`,
    `webassembly.api.${owner}.${name}`,
  ]);
  const globals = [`api.${name}`, `api.Window.${name}`, `javascript.builtins.${name}`];
  const inWasm = [`webassembly.api.${name}`, `webassembly.api.${name}_static`];
  return (owners.includes('WebAssembly') ? inWasm : owners.length > 0 ? members : globals).find(featureAt);
}

const isAtMost = (a, b) => a.localeCompare(b, 'en', { numeric: true }) <= 0;

function has(browser, version, path) {
  return [featureAt(path).support[browser]]
    .flat()
    .some(({ version_added: added, version_removed: removed, flags, prefix, alternative_name }) => {
      if (!/\d/.test(added) || flags || prefix || alternative_name) return false;
      return isAtMost(added.replace('≤', ''), version) && !(removed && isAtMost(removed, version));
    });
}

const lacking = (path) =>
  stated.filter(([browser, version]) => !has(browser, version, path)).map((pair) => pair.join(' '));

/** WebGPU is a choice of the caller's, and its own page says who has it. */
const isWebGpu = (path) => /^api\.(GPU|Navigator\.gpu)/.test(path);

const sources = readdirSync(join(root, 'js'), { recursive: true })
  .filter((file) => /(?<!\.d)\.ts$/.test(file) && !/^(node|cli)\b/.test(file))
  .map((file) => join(root, 'js', file));

const tooNew = join(temporaryProject(), 'too-new.ts');
writeFileSync(
  tooNew,
  `URL.canParse('');
  AbortSignal.any([]);
  const { withResolvers } = Promise;
  new Float16Array(1);
  new Set().union(new Set());
  for await (const chunk of new ReadableStream());
  new Response().bytes();
  new ArrayBuffer(1).transfer?.();
  export {};`,
);

const uses = findWebApis([...sources, tooNew])
  .map((use) => ({ ...use, path: pathOf(use) }))
  .filter(({ path }) => path && !isWebGpu(path));
const isPlanted = ({ place }) => place.includes('too-new.ts');

test('the source uses no API that a stated browser lacks', () => {
  const ours = uses.filter((use) => !isPlanted(use));
  assert.ok(new Set(ours.map(({ path }) => path)).size > 200);
  const complaints = ours.flatMap(({ place, path }) =>
    lacking(path).map((browser) => `${place}: ${browser} lacks ${path}`),
  );
  assert.deepEqual(complaints, []);
});

test('the stated browsers have what the language, the workers and the WASM need', () => {
  assert.deepEqual(
    UNNAMED.flatMap((path) => lacking(path).map((browser) => `${browser} lacks ${path}`)),
    [],
  );
});

test('each kind of use of a newer API is found', () => {
  assert.deepEqual(
    uses.filter((use) => isPlanted(use) && lacking(use.path).length > 0).map(({ name }) => name),
    ['canParse', 'any', 'withResolvers', 'Float16Array', 'union', '@@asyncIterator', 'bytes'],
  );
});
