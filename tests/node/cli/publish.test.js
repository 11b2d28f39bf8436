import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { compareSplats, readGaussians } from 'splatpack';
import { publishSplats } from 'splatpack/publish';
import { samplePath } from '../../support/samples.js';
import { scratchFolder } from '../write/support.js';
import { splatpack, startView } from './support.js';

const folder = scratchFolder();
const TOY = samplePath('fine.compressed.ply');
const read = (path) => readFileSync(join(folder, path), 'utf8');

test('publish writes the scene with its edits, a page whose title stays text, and the tag for another page', async () => {
  const flags = [
    '--title',
    '"><script>\u001b',
    '--camera-position',
    '0,1,3',
    '--camera-target',
    '0,0.5,0',
    '--upright',
  ];
  const { code, stdout, stderr } = await splatpack(
    folder,
    'publish',
    TOY,
    'my site',
    ...flags,
    '--crop',
    '0,-inf,-inf,inf,inf,inf',
  );
  assert.equal(code, 0);
  const { count, positions } = await readGaussians(join(folder, 'my site/scene.json'));
  assert.equal(count, (await readGaussians(TOY)).positions.filter((value, i) => i % 3 === 0 && value >= 0).length);
  assert.ok(positions.every((value, i) => i % 3 > 0 || value > -1e-3));
  assert.match(stderr, /^Wrote my site: .* 20,000 splats in.*\n {2}Scene .*\n {2}Viewer .*\n {2}Poster /);
  assert.match(stderr, /\nVisitors orbit it, as an object\. If it is a place, add --inside\.\n/);
  assert.match(
    stdout,
    /^<script type="module" src="\.\/my%20site\/splatpack\/splat-viewer\.js"\n.*\n<splat-viewer src="\.\/my%20site\/scene\.json"/,
  );
  const { title, camera } = JSON.parse(read('my site/scene.json')).settings;
  assert.deepEqual([title, camera], [flags[1], { position: [0, 1, 3], target: [0, 0.5, 0], fov: 45 }]);
  for (const text of [stdout, read('my site/index.html')]) {
    assert.doesNotMatch(text, /camera-position|"><script>/);
    assert.doesNotMatch(text, /(src|href)="(\/|http)/);
  }
  assert.ok(!stdout.includes('\u001b'));
});

test('a site is replaced only with --force, which leaves no file of the old scene and touches no other', async () => {
  assert.equal((await splatpack(folder, 'publish', TOY, 'twice')).code, 0);
  assert.ok((await compareSplats(TOY, join(folder, 'twice/scene.json'), { width: 128 })).psnr > 38);
  writeFileSync(join(folder, 'twice/CNAME'), 'kept');
  const again = ['publish', samplePath('toy.ply'), 'twice'];
  assert.match((await splatpack(folder, ...again)).stderr, /index\.html" exists\. Add --force/);
  assert.equal((await splatpack(folder, ...again, '--force')).code, 0);
  assert.match(
    readdirSync(join(folder, 'twice/scene')).sort().join(),
    /^0-\w+\.bin,poster-\w+\.webp,(voxels-\w+\.voxel\.\w+,?){2}$/,
  );
  assert.deepEqual([read('twice/CNAME'), /<title>(.*)</.exec(read('twice/index.html'))[1]], ['kept', 'toy']);
});

test('a publish that fails says why, and leaves nothing', async () => {
  for (const [args, code, words] of [
    [['missing.ply'], 1, /missing\.ply/],
    [[TOY, '--crop', '9,9,9,10,10,10'], 1, /edits left none/],
    [[samplePath('plain.glb')], 1, /no KHR_gaussian_splatting/],
    [[TOY, '--background', 'red;}'], 2, /background must be a colour/],
    [[TOY, '--camera-target', '0,0,0'], 2, /needs --camera-position/],
    [[TOY, '--camera-position', '0,0,1', '--fov', '200'], 2, /between 0 and 180/],
  ]) {
    const result = await splatpack(folder, 'publish', args[0], 'failed/site', ...args.slice(1));
    assert.match(result.stderr, words);
    assert.deepEqual([result.code, existsSync(join(folder, 'failed'))], [code, false]);
  }
});

test('view serves a site, but not its hidden files or what a link in it leads to', async (t) => {
  await splatpack(folder, 'publish', samplePath('toy.ply'), 'viewed');
  writeFileSync(join(folder, 'viewed/.secret'), '');
  symlinkSync(samplePath(''), join(folder, 'viewed/link'), 'junction');
  const page = await startView(t, join(folder, 'viewed'));
  assert.match(await (await fetch(page)).text(), /<splat-viewer/);
  assert.equal((await readGaussians(new URL('scene.json', page))).count, 3000);
  for (const path of ['.secret', 'link/toy.ply']) assert.equal((await fetch(new URL(path, page))).status, 404);
  assert.match((await splatpack(folder, 'view', 'viewed/scene')).stderr, /has no index\.html/);
});

test("publishSplats gives the page last, and with `inside` starts in the scene's hollow", async () => {
  const files = [];
  for await (const file of publishSplats(samplePath('toy.ply'), { inside: true })) files.push(file);
  const page = new TextDecoder().decode(files.at(-1).bytes);
  const { settings } = JSON.parse(new TextDecoder().decode(files.find(({ path }) => path === 'scene.json').bytes));
  const { position } = settings.camera;
  // The toy's body is a shell round this point.
  assert.ok(Math.hypot(position[0], position[1] - 0.3, position[2]) < 0.25 && /^(walk|fly)$/.test(settings.controls));
  const named = [...page.matchAll(/(?:src|href|poster)="(?:\.\/)?([^":?]*)["?]/g)].map(([, path]) => path);
  assert.deepEqual(
    named.filter((path) => !files.some((file) => file.path === path)),
    [],
  );
});

test('the viewer imports on a server, and defines nothing there', async () => {
  const before = Reflect.ownKeys(globalThis);
  assert.deepEqual(Object.keys(await import('splatpack/viewer')), ['SplatViewer', 'explain']);
  assert.deepEqual(Reflect.ownKeys(globalThis), before);
});
