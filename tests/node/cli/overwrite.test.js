import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { readGaussians, writeSplats } from 'splatpack';
import { onPosix } from '../../support/systems.js';
import { latticeScene, scratchFolder } from '../write/support.js';
import { bin, splatpack } from './support.js';

const scratch = scratchFolder();
const PLYS = {
  'old.ply': await writeSplats(latticeScene(60, 1), { type: 'ply' }),
  'new.ply': await writeSplats(latticeScene(40, 0), { type: 'ply', translate: [1, 2, 3] }),
};

function workFolder() {
  const folder = mkdtempSync(join(scratch, 'work-'));
  for (const [name, bytes] of Object.entries(PLYS)) writeFileSync(join(folder, name), bytes);
  return folder;
}

const namesUnder = (folder) => readdirSync(folder, { recursive: true }).sort();

for (const [index, oldInputs] of [
  ['lod-meta.json', ['old.ply', 'old.ply', '--environment', 'old.ply']],
  ['meta.json', ['old.ply']],
]) {
  test(`at every step of an overwrite, a ${index} is the old scene or the new, and the old one's files go`, async () => {
    const folder = workFolder();
    const at = (...path) => join(folder, ...path);
    await splatpack(folder, 'convert', ...oldInputs, `scene/${index}`);
    await splatpack(folder, 'convert', 'new.ply', `fresh/${index}`);
    for (const name of ['scene', 'fresh']) writeFileSync(at(name, 'poster.webp'), 'mine');
    const scenes = { old: await readGaussians(at('scene', index)), new: await readGaussians(at('fresh', index)) };

    const preload = ['--import', new URL('snapshots.js', import.meta.url).href];
    const env = { ...process.env, SNAPSHOT_OF: at('scene'), SNAPSHOTS: at('steps') };
    execFileSync(process.execPath, [...preload, bin, 'convert', '-qf', at('new.ply'), at('scene', index)], { env });

    const seen = [];
    const steps = readdirSync(at('steps')).sort();
    for (const step of steps) {
      const scene = await readGaussians(at('steps', step, index));
      seen.push(scene.count === scenes.new.count ? 'new' : 'old');
      assert.deepEqual(scene, scenes[seen.at(-1)], `step ${step}`);
    }
    assert.match(seen.join(' '), /^(old )+(new ?)+$/);
    assert.deepEqual(namesUnder(at('scene')), namesUnder(at('fresh')));
    assert.deepEqual(readFileSync(at('scene', index)), readFileSync(at('fresh', index)));

    const interrupted = at('steps', steps.at(-3));
    assert.equal((await splatpack(folder, 'convert', '-f', 'new.ply', join(interrupted, index))).code, 0);
    const isLeftByKill = (name) => basename(name).endsWith('.tmp');
    assert.deepEqual(
      namesUnder(interrupted).filter((name) => !isLeftByKill(name)),
      namesUnder(at('fresh')),
    );
  });
}

test('at every step of a publish over a site, its page and its index lead to one whole scene', async () => {
  const folder = workFolder();
  const at = (...path) => join(folder, ...path);
  await splatpack(folder, 'publish', 'old.ply', 'site');
  const preload = ['--import', new URL('snapshots.js', import.meta.url).href];
  const env = { ...process.env, SNAPSHOT_OF: at('site'), SNAPSHOTS: at('steps') };
  execFileSync(process.execPath, [...preload, bin, 'publish', '-qf', at('new.ply'), at('site')], { env });

  const seen = [];
  for (const step of readdirSync(at('steps')).sort()) {
    const page = readFileSync(at('steps', step, 'index.html'), 'utf8');
    const index = at('steps', step, /<splat-viewer[^>]* src="([^"]*)"/.exec(page)[1]);
    const { title, poster } = JSON.parse(readFileSync(index)).settings;
    // The start and the poster are in the index, so the page cannot hold those of another scene.
    assert.doesNotMatch(page, /camera-position/);
    assert.ok(existsSync(at('steps', step, poster)), `step ${step}`);
    assert.equal((await readGaussians(index)).count, { old: 60, new: 40 }[title], `step ${step}`);
    seen.push(title);
  }
  assert.match(seen.join(' '), /^(old )+(new ?)+$/);
});

test("an overwrite removes nothing outside the index's folder, whatever the old index names", onPosix, async () => {
  const folder = workFolder();
  await splatpack(folder, 'convert', 'old.ply', 'sky/meta.json');
  const sky = namesUnder(join(folder, 'sky'));
  mkdirSync(join(folder, 'scene'));
  symlinkSync('../sky', join(folder, 'scene/linked'));
  const index = { filenames: ['linked/meta.json', join(folder, 'old.ply'), '.'], environment: '../sky/meta.json' };
  writeFileSync(join(folder, 'scene/lod-meta.json'), JSON.stringify(index));
  assert.equal((await splatpack(folder, 'convert', '-f', 'new.ply', 'scene/lod-meta.json')).code, 0);
  assert.deepEqual(namesUnder(join(folder, 'sky')), sky);
  assert.ok(existsSync(join(folder, 'old.ply')));
});

test('an overwritten file keeps its mode, and a link stays while its target is written', onPosix, async () => {
  const folder = workFolder();
  const at = (path) => join(folder, path);
  for (const mode of [0o600, 0o666]) {
    chmodSync(at('old.ply'), mode);
    await splatpack(folder, 'convert', '-f', 'old.ply', 'old.ply');
    assert.equal(statSync(at('old.ply')).mode & 0o777, mode);
  }
  for (const target of ['old.ply', 'absent.ply']) {
    const link = `links/to-${target}`;
    mkdirSync(at('links'), { recursive: true });
    symlinkSync(`../${target}`, at(link));
    assert.match((await splatpack(folder, 'convert', 'new.ply', link)).stderr, /--force/);
    await splatpack(folder, 'convert', '-f', 'new.ply', link);
    assert.ok(lstatSync(at(link)).isSymbolicLink());
    assert.equal((await readGaussians(at(target))).count, 40);
  }
  symlinkSync('circle.ply', at('circle.ply'));
  symlinkSync('links', at('folder.ply'));
  assert.match((await splatpack(folder, 'convert', '-f', 'new.ply', 'circle.ply')).stderr, /too many symbolic links/);
  assert.match((await splatpack(folder, 'convert', '-f', 'new.ply', 'folder.ply')).stderr, /is not a file/);
});

test('info keeps its exit code when nobody reads its output', async () => {
  const folder = workFolder();
  writeFileSync(join(folder, 'cut.ply'), PLYS['old.ply'].subarray(0, -9));
  for (const [file, code] of Object.entries({ 'cut.ply': 1, 'old.ply': 0 })) {
    const child = spawn(process.execPath, [bin, 'info', file], { cwd: folder, stdio: ['ignore', 'pipe', 'ignore'] });
    child.stdout.destroy();
    assert.deepEqual(await once(child, 'exit'), [code, null], file);
  }
});
