import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root, toolScript } from '../../scripts/lib/shell.js';
import { installedPackage, TARBALL } from '../support/packed.js';

const project = installedPackage();
const installed = join(project, 'node_modules/splatpack');

function assertPasses(script, ...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [script, ...args], { cwd: project, encoding: 'utf8' });
  assert.equal(status, 0, stdout + stderr);
}

test('publint finds nothing', () =>
  assertPasses(toolScript('publint', 'publint', 'tests/peers'), 'run', TARBALL, '--strict'));

test('types resolve for every entry of an ES module package', () =>
  assertPasses(
    toolScript('@arethetypeswrong/cli', 'attw', 'tests/peers'),
    TARBALL,
    '--profile',
    'esm-only',
    '--no-definitely-typed',
  ));

test("a user's strict TypeScript checks our declarations with nothing else installed", () => {
  const source = `
    import { AssetError, loadGltf, loadSplats, type ProblemCode } from 'splatpack';
    import { createSplatRenderer } from 'splatpack/webgl2';
    export * as shaders from 'splatpack/shaders';
    export * as webgpu from 'splatpack/webgpu';
    const plane: Uint32Array = (await loadSplats('a.ply')).color;
    const count: number = (await loadGltf('a.glb')).accessor(0).count;
    const code: ProblemCode = new AssetError('truncated', '', '').code;
    // @ts-expect-error: not a layout
    createSplatRenderer(new OffscreenCanvas(1, 1).getContext('webgl2')!, { dataFormat: 'small' });`;
  writeFileSync(join(project, 'typed.ts'), source);
  const options = ['--noEmit', '--strict', '--target', 'es2022', '--module', 'nodenext'];
  assertPasses(toolScript('typescript', 'tsc'), ...options, 'typed.ts');
});

test('the fields that Parcel reads name the same entries as exports', () => {
  const { exports, module, alias } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
  const entries = Object.entries(exports).flatMap(([path, target]) => (target.default ? [[path, target.default]] : []));
  assert.deepEqual({ '.': module, ...alias }, Object.fromEntries(entries));
});

test('the package installs nothing else, runs nothing on install, and holds only what it needs', () => {
  const { dependencies, scripts } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
  assert.deepEqual([dependencies, scripts.preinstall, scripts.install, scripts.postinstall], Array(4).fill(undefined));
  assert.deepEqual(readdirSync(installed).sort(), ['CHANGELOG.md', 'LICENSE', 'README.md', 'dist', 'package.json']);
});

test('the licence of each bundled library ships with it', () => {
  const notices = readFileSync(join(installed, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
  for (const name of ['simdjson', 'meshoptimizer', 'draco', 'webp', 'zstd', 'fflate', 'Emscripten']) {
    assert.match(notices, new RegExp(`^=+\\n.*${name}.*\\n=+$`, 'm'));
  }
});

test('the tag has types in JSX: with nothing else installed, and with React', () => {
  const source = `
    import 'splatpack/viewer';
    export const tag = <splat-viewer src="a.sog" auto-rotate><button slot="hotspot" /></splat-viewer>;
    // @ts-expect-error: not a kind of controls
    export const wrong = <splat-viewer controls="swim" />;
    document.querySelector('splat-viewer')?.addEventListener('progress', ({ detail }) => detail.loaded + 1);`;
  const options = ['--noEmit', '--strict', '--target', 'es2022', '--module', 'nodenext', '--jsx'];
  writeFileSync(join(project, 'plain.tsx'), source.replace('<button slot="hotspot" />', ''));
  assertPasses(toolScript('typescript', 'tsc'), ...options, 'preserve', 'plain.tsx');
  // The repository has React's types, and resolves the package by its own name.
  const withReact = join(root, 'build/with-react.tsx');
  writeFileSync(withReact, source);
  assertPasses(toolScript('typescript', 'tsc'), ...options, 'react-jsx', '--skipLibCheck', withReact);
});
