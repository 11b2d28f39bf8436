import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readGaussians } from 'splatpack';
import { publishSplats } from 'splatpack/publish';
import { splatpack } from '../cli/support.js';
import { scratchFolder } from '../write/support.js';
import { furnishedRoom, hut, unmarked } from './scenes.js';

const folder = scratchFolder();

async function publish(source, options) {
  const files = new Map();
  const codes = [];
  for await (const { path, bytes } of publishSplats(source, { ...options, onWarning: ({ code }) => codes.push(code) }))
    files.set(path, bytes);
  const index = files.get('scene.json');
  const { positions } = await readGaussians(index, { axes: 'RUB', resolve: (uri) => files.get(uri) });
  const heights = positions.filter((_, i) => i % 3 === 1).sort();
  const { settings } = JSON.parse(new TextDecoder().decode(index));
  return { files, codes, settings, heights: [heights[0], heights.at(-1)].map((y) => Math.round(10 * y) / 10 + 0) };
}

test('a room with Z up is published upright, to be walked, with its voxels', async () => {
  writeFileSync(join(folder, 'room.ply'), await unmarked(furnishedRoom(), 'ply', 'RFU'));
  const { code, stderr } = await splatpack(folder, 'publish', 'room.ply', 'site', '--inside', '--fov', '90');
  assert.equal(code, 0, stderr);
  assert.equal(stderr.match(/has \+Z up, and was stood upright/g).length, 1);
  const { camera, controls, eyeHeight, voxels } = JSON.parse(readFileSync(join(folder, 'site/scene.json'))).settings;
  assert.deepEqual([controls, eyeHeight, camera.fov], ['walk', 1.6, 90]);
  assert.ok(Math.abs(camera.position[1] - 1.6) < 0.1);
  const { nodeCount, leafDataCount } = JSON.parse(readFileSync(join(folder, 'site', voxels)));
  assert.equal(
    readFileSync(join(folder, 'site', voxels.replace(/json$/, 'bin'))).length,
    4 * (nodeCount + leafDataCount),
  );
});

test('an object is stood upright from either kind of file, and is circled', async () => {
  for (const [type, axes] of [
    ['spz', 'RDF'],
    ['ply', 'RFU'],
  ]) {
    const { files, codes, settings, heights } = await publish(await unmarked(hut(), type, axes));
    assert.deepEqual([heights, codes, settings.controls], [[0, 1.8], ['axes-inferred'], 'orbit']);
    assert.ok(files.has(settings.voxels));
  }
});

test('a stream is left as it is read, and the warning names the axes to try', async () => {
  const { codes, heights } = await publish(new Blob([await unmarked(hut(), 'ply', 'RFU')]).stream());
  assert.deepEqual([heights, codes], [[-2, 2], ['suspect-axes']]);
});
