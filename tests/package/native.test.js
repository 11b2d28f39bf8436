import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadSplats } from 'splatpack';
import { buildTargets } from '../../scripts/lib/cmake.js';
import { toolchain } from '../../scripts/lib/toolchain.js';
import { root } from '../support/data.js';
import { randomGaussians } from '../support/gaussians.js';
import { vertexElement, writePly } from '../support/ply.js';

const { main, env } = toolchain();
const run = (command, ...args) => execFileSync(command, args, { cwd: root, env, encoding: 'utf8' });

// The core itself is compiled only in the native build, where the next test links the example to it.
test('a C++ project that adds ours as a subdirectory compiles against it', () => {
  const folder = join(root, 'build/native-example');
  const settings = ['-GNinja', '-DCMAKE_CXX_COMPILER=clang++', `-DCMAKE_PREFIX_PATH=${main}`];
  run('cmake', '-S', 'examples/native', '-B', folder, ...settings);
  run('cmake', '--build', folder, '--target', 'CMakeFiles/pack_ply.dir/pack_ply.cpp.o');
  assert.match(run('ninja', '-C', folder, '-t', 'query', 'pack_ply'), /libsplatpack_core\.a/);
});

test('the C++ example gives the bits that WASM gives', async () => {
  const folder = buildTargets('native', ['pack_ply']);
  const bytes = writePly([vertexElement(randomGaussians(5000, 1))]);
  writeFileSync(join(folder, 'scene.ply'), bytes);
  assert.equal(run(join(folder, 'pack_ply'), join(folder, 'scene.ply'), join(folder, 'color.bin')), '5000 splats\n');
  assert.deepEqual(readFileSync(join(folder, 'color.bin')), Buffer.from((await loadSplats(bytes)).color.buffer));
});
