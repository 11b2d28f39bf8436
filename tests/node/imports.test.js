// The layers of docs/architecture.md.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { test } from 'node:test';
import { root } from '../support/data.js';

/** Each file under `folder`, with what the first group of `pattern` finds in it. */
function references(folder, pattern) {
  const files = readdirSync(join(root, folder), { recursive: true }).filter((file) => /\.(ts|js|cpp|hpp)$/.test(file));
  const found = files.flatMap((name) => {
    const code = readFileSync(join(root, folder, name), 'utf8').replace(/^\s*(\/\/|\/?\*).*/gm, '');
    return [...code.matchAll(pattern)].map((match) => ({ from: join(folder, name), to: match[1] }));
  });
  assert.ok(found.length > 10, `found only ${found.length} references under ${folder}`);
  return found;
}

const IMPORT = /(?:(?<!import type \{\} )\bfrom |\bimport\(|^import )'([^']+)'/gm;
const assertNone = (edges) =>
  assert.deepEqual(
    edges.map(({ from, to }) => `${from} → ${to}`),
    [],
  );
const part = (path, depth) => path.split('/')[depth].replace(/\.\w+$/, '');

const all = references('js', IMPORT);
const internal = all
  .filter(({ to }) => to.startsWith('.') && !to.includes('/node_modules/'))
  .map(({ from, to }) => ({ from, to: relative(root, join(root, dirname(from), to)) }));

test('TypeScript imports only from its own layer or one below', () => {
  const layers = [
    ['cli'],
    ['node', 'editor'],
    ['engines', 'element', 'publish', 'index', 'worker'],
    ['render', 'inspect'],
    ['stream', 'mesh', 'collision'],
    ['convert'],
    ['splat'],
    ['gltf'],
    ['codecs'],
    ['runtime', 'math'],
    ['wasm'],
  ];
  const layerOf = (path) => layers.findIndex((names) => names.includes(part(path, 1)));
  // The browser's worker script is a program of its own, which the runtime only locates.
  const edges = internal.filter(({ from, to }) => !`${from} ${to}`.includes('js/web-worker/'));
  assertNone(edges.filter(({ from, to }) => layerOf(from) < 0 || layerOf(to) < layerOf(from)));
});

/** The imports that are part of a cycle, among the nodes that `nodeOf` maps files to. */
function inCycles(edges, nodeOf) {
  const across = edges.filter(({ from, to }) => nodeOf(from) !== nodeOf(to));
  const outgoing = new Map(across.map(({ from }) => [nodeOf(from), new Set()]));
  for (const { from, to } of across) outgoing.get(nodeOf(from)).add(nodeOf(to));
  const reachedFrom = (start) => {
    const reached = new Set([start]);
    for (const node of reached) for (const next of outgoing.get(node) ?? []) reached.add(next);
    return reached;
  };
  const reached = new Map([...outgoing.keys()].map((node) => [node, reachedFrom(node)]));
  return across.filter(({ from, to }) => reached.get(nodeOf(to))?.has(nodeOf(from)));
}

/** At each depth, a folder counts as one node together with all of its subfolders. */
const inFolderCycles = (edges) =>
  [2, 3, 4, Infinity].flatMap((depth) => inCycles(edges, (path) => dirname(path).split('/').slice(0, depth).join('/')));

test('the folders of js/ and of src/ form no cycle, at any depth', () => {
  assertNone(inFolderCycles(internal));
  const includes = references('src', /^#include "(.*)"/gm);
  assertNone(inFolderCycles(includes.map(({ from, to }) => ({ from, to: join('src', to) }))));

  // The check finds a cycle between a folder and its parent, and one that only shows when subfolders are joined.
  const edge = (from, to) => ({ from: `js/${from}/file.ts`, to: `js/${to}/file.js` });
  assert.notDeepEqual(inFolderCycles([edge('a', 'a/b'), edge('a/b', 'a')]), []);
  assert.notDeepEqual(inFolderCycles([edge('a/x', 'b/x'), edge('b/y', 'a/y')]), []);
});

test('no files of the renderer or of streaming import each other in a cycle, even for a type', () => {
  const edges = internal.filter(({ from }) => ['render', 'stream'].includes(part(from, 1)));
  assert.ok(edges.length > 300, `found only ${edges.length} imports`);
  assertNone(inCycles(edges, (path) => path.replace(/\.[jt]s$/, '')));
});

test('neither back ends nor engines import each other', () => {
  const sibling = (path) => /^js\/(render\/web\w+|engines\/\w+)\//.exec(path)?.[1];
  assertNone(
    internal.filter(
      ({ from, to }) => part(from, 1) === part(to, 1) && sibling(from) && sibling(to) && sibling(from) !== sibling(to),
    ),
  );
});

test("only Node's entries import Node, and only codecs and engines import packages", () => {
  const allowed = ({ from, to }) =>
    to.startsWith('.') || (to.startsWith('node:') ? ['node', 'cli'] : ['codecs', 'engines']).includes(part(from, 1));
  assertNone(all.filter((edge) => !allowed(edge)));
});

test('only the runtime touches a WASM heap', () => {
  const readers = references('js', /(\.HEAPU8\b|\bimport\b)/g).filter(({ to }) => to !== 'import');
  assertNone(readers.filter(({ from }) => !['runtime', 'codecs'].includes(part(from, 1))));
});

test('the demo uses the package by its public name', () => {
  assertNone(
    references('web-demo/src', IMPORT).filter(
      ({ from, to }) => to.startsWith('.') && !join(dirname(from), to).startsWith('web-demo/'),
    ),
  );
});

test('C++ knows nothing of Emscripten, its core nothing of files or threads, and its formats nothing of each other', () => {
  const includes = references('src', /^#include [<"](.*)[>"]/gm);
  const isNative = (path) => /^src\/(native|read)\/|\/(file|meta)_reader\./.test(path);
  assertNone(includes.filter(({ to }) => /^(emscripten|iostream)/.test(to)));
  assertNone(
    includes.filter(
      ({ from, to }) => !isNative(from) && (/^(fstream|cstdio|filesystem|thread)/.test(to) || isNative(`src/${to}`)),
    ),
  );
  // WebP is the exception, since a SOG is made of WebP images.
  const isOtherFormat = ({ from, to }) =>
    to.startsWith('formats/') && !to.startsWith('formats/webp/') && !from.startsWith(`src/formats/${part(to, 1)}/`);
  assertNone(includes.filter((edge) => edge.from.startsWith('src/formats/') && isOtherFormat(edge)));
  assertNone(
    includes.filter(({ from, to }) => from.startsWith('src/core/') && /^(?!core\/|simde\/|splatpack\/)\w+\//.test(to)),
  );
});
