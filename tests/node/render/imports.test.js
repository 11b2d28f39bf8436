// The renderer and streaming can be read from the bottom up: no import, even of a type, leads back to where it began.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { test } from 'node:test';
import { root } from '../../support/data.js';

const FOLDERS = ['js/render', 'js/stream'];

/** Pairs of a file and one that it imports, as paths without an extension. */
const imports = FOLDERS.flatMap((folder) =>
  readdirSync(`${root}/${folder}`, { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .flatMap((name) => {
      const from = `${folder}/${name.replaceAll('\\', '/').slice(0, -'.ts'.length)}`;
      const found = readFileSync(`${root}/${from}.ts`, 'utf8').matchAll(/(?:\bfrom |\bimport\()'(\.[^']+)\.js'/g);
      return [...found].map(([, path]) => [from, posix.join(posix.dirname(from), path)]);
    }),
);

/** The edges from whose end there is a way back to their start. */
function edgesInCycles(edges) {
  const reachedFrom = (start) => {
    const reached = new Set([start]);
    for (const node of reached) for (const [from, to] of edges) if (from === node) reached.add(to);
    return reached;
  };
  const cyclic = edges.filter(([from, to]) => from !== to && reachedFrom(to).has(from));
  return [...new Set(cyclic.map(([from, to]) => `${from} → ${to}`))];
}

test('no files of the renderer or of streaming import each other in a cycle', () => {
  assert.ok(imports.length > 300, `found only ${imports.length} imports`);
  assert.deepEqual(edgesInCycles(imports), []);
});

test('no folders of them do, at any depth', () => {
  for (const depth of [2, 3, 4]) {
    const folderOf = (path) => path.split('/').slice(0, depth).join('/');
    assert.deepEqual(edgesInCycles(imports.map((edge) => edge.map(folderOf))), []);
  }
});
