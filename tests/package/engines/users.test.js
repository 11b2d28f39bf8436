import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../support/data.js';
import { installedPackage } from '../../support/packed.js';

function node(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: installedPackage(), encoding: 'utf8' });
  assert.equal(status, 0, stdout + stderr);
  return stdout + stderr;
}

test('importing an engine subpath on a server does nothing', () => {
  // The engines come first: what they do when imported is their own.
  const script = `
    await import('three');
    await import('playcanvas');
    await import('@babylonjs/core/Meshes/GaussianSplatting/gaussianSplattingMesh.js');
    const calls = [];
    const watched = { fetch: globalThis, setTimeout: globalThis, compile: WebAssembly, instantiate: WebAssembly };
    for (const [name, owner] of Object.entries(watched)) owner[name] = () => calls.push(name);
    const before = new Set(Reflect.ownKeys(globalThis));
    const names = [];
    for (const engine of ['three', 'playcanvas', 'babylon']) names.push(Object.keys(await import('splatpack/' + engine)));
    console.log(JSON.stringify({ names, calls, globals: Reflect.ownKeys(globalThis).filter((key) => !before.has(key)) }));`;
  assert.deepEqual(JSON.parse(node('--input-type=module', '--eval', script)), {
    names: [
      ['GLTFAccessorPlugin', 'GLTFSparseMorphPlugin', 'SplatLoader', 'SplatMesh', 'getSplatRenderer'],
      ['SplatParser', 'SplatResource', 'loadSplatResource'],
      ['loadSplatMesh'],
    ],
    calls: [],
    globals: [],
  });
});

test("a user's TypeScript gets the engines' own types, and its mistakes are caught", () => {
  copyFileSync(new URL('user-code.ts', import.meta.url), join(installedPackage(), 'user-code.ts'));
  const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--target', 'es2022'];
  assert.equal(node(join(root, 'node_modules/typescript/bin/tsc'), ...flags, 'user-code.ts'), '');
});
