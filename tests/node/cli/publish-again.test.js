// Publishing over a site keeps what its owner has done to it.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readGaussians, writeSplats } from 'splatpack';
import { root } from '../../support/data.js';
import { toy } from '../../support/toy.js';
import { scratchFolder } from '../write/support.js';
import { splatpack, startView } from './support.js';

const folder = scratchFolder();
const read = (path) => readFileSync(join(folder, path), 'utf8');
const write = (path, content) => writeFileSync(join(folder, path), content);
const settingsOf = (site) => JSON.parse(read(`${site}/scene.json`)).settings;
const publish = (...args) => splatpack(folder, 'publish', ...args, '--force');

write('first.ply', await writeSplats(toy(300), { type: 'ply' }));
write('second.ply', await writeSplats(toy(400), { type: 'ply', translate: [5, 0, 0] }));

test('authored settings stay, flags win over them, and what publish chose is chosen again', async (t) => {
  await publish('first.ply', 'site', '--credit', 'Me', '--background', '112233');
  const page = await startView(t, join(folder, 'site'));
  const first = JSON.parse(read('site/scene.json'));
  const authored = { views: [{ name: 'A', position: [1, 2, 3], target: [0, 0, 0] }], eyeHeight: 'wrong', later: 1 };
  write('site/scene.json', JSON.stringify({ ...first, settings: { ...first.settings, ...authored } }));
  write('site/index.html', read('site/index.html').replaceAll('\n', '\r\n'));

  const { stderr } = await publish('second.ply', 'site', '--background', 'ffffff');
  const { title, credit, background, camera, poster, views, eyeHeight, later } = settingsOf('site');
  assert.deepEqual([title, credit, background, { views, eyeHeight, later }], ['second', 'Me', '#ffffff', authored]);
  assert.ok(camera.target[0] > 4 && poster !== first.settings.poster);
  assert.match(stderr, /eyeHeight must be a positive number/);
  assert.match(stderr, /Kept from the old scene\.json: credit, views, eyeHeight, later/);
  assert.match(read('site/index.html'), /<title>second</);
  assert.equal((await readGaussians(new URL('scene.json', page))).count, 400);

  // The poster follows an authored start, exactly as it does one from flags.
  const start = { position: [5, 3, 1], target: [5, 0, 0] };
  write('site/scene.json', JSON.stringify({ ...JSON.parse(read('site/scene.json')), settings: { camera: start } }));
  await publish('second.ply', 'site');
  await publish('second.ply', 'flags', '--camera-position', '5,3,1', '--camera-target', '5,0,0');
  assert.deepEqual([settingsOf('site').camera, settingsOf('site').poster], [start, settingsOf('flags').poster]);

  const changed = read('site/index.html').replace('<style>', '<style>/* mine */');
  write('site/index.html', changed);
  assert.match(
    (await publish('first.ply', 'site', '--quiet')).stderr,
    /index\.html" has changes of yours, and was kept/,
  );
  assert.deepEqual([read('site/index.html'), settingsOf('site').title], [changed, 'first']);

  write('site/scene.json', '{ "splatpack": 1, "settings": { "title": "A typo", } }');
  const refused = await publish('second.ply', 'site');
  assert.match(refused.stderr, /cannot be read as a site's scene\.json/);
  assert.deepEqual([refused.code, read('site/scene.json').includes('A typo')], [1, true]);
});

test("an earlier release's page is replaced, and a copy of it stays", async () => {
  cpSync(join(root, 'tests/fixtures/releases/fac9228/files/site'), join(folder, 'old'), { recursive: true });
  const old = read('old/index.html');
  assert.match(
    (await publish('first.ply', 'old')).stderr,
    /was replaced\. If you had changed it, see .*index\.old\.html/,
  );
  assert.deepEqual([read('old/index.old.html'), read('old/index.html').includes('src="scene.json"')], [old, true]);
});
