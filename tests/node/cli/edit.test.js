// The server of `view --edit`, and the merging of the editor's changes with the file's.
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { mergeSettings } from '../../../dist/editor/merge.js';
import { scratchFolder } from '../write/support.js';
import { splatpack, startView } from './support.js';

const folder = scratchFolder();
const FILE = { splatpack: 1, settings: { title: 'Old', future: true }, data: { bounds: [0.1, -2e-7] } };

function makeSite(name, text = JSON.stringify(FILE)) {
  mkdirSync(join(folder, name));
  writeFileSync(join(folder, name, 'index.html'), '');
  writeFileSync(join(folder, name, 'scene.json'), text);
  return join(folder, name);
}

const sceneOf = (site) => JSON.parse(readFileSync(join(site, 'scene.json'), 'utf8'));

/** Sends what the editor at `page` would, apart from `changes`. Unlike fetch, this sends any header as it is. */
function put(page, body, { path = '/.splatpack/settings', ...changes } = {}) {
  const headers = { origin: page.origin, authorization: `Bearer ${page.hash.slice(1)}`, ...changes };
  return new Promise((resolve, reject) => {
    const answered = async (response) => resolve([response.statusCode, await json(response).catch(() => null)]);
    request({ host: '127.0.0.1', port: page.port, path, method: 'PUT', headers }, answered)
      .on('error', reject)
      .end(JSON.stringify(body));
  });
}

test('view --edit takes a write only from its own page, and only of valid settings', async (t) => {
  const site = makeSite('guarded');
  const page = await startView(t, site, '--edit');
  const expected = FILE.settings;
  const settings = { ...expected, title: 'A [\n1,2\n]', camera: { position: [0, 1e-7, -3] } };
  const elsewhere = `elsewhere.test:${page.port}`;
  for (const [status, body, changes] of [
    [403, { expected, settings }, { authorization: '' }],
    [403, { expected, settings }, { authorization: `Bearer ${crypto.randomUUID()}` }],
    [403, { expected, settings }, { origin: `http://${elsewhere}` }],
    [403, { expected, settings }, { origin: '' }],
    [403, { expected, settings }, { host: elsewhere, origin: `http://${elsewhere}` }],
    [405, { expected, settings }, { path: '/scene.json' }],
    [405, { expected, settings }, { path: '/.splatpack/index.js' }],
    [400, { expected, settings: { background: 'url(x)' } }],
    [400, { expected, settings: { data: {} } }],
    [400, { expected, settings: [] }],
    [400, null],
    [409, { expected: {}, settings }],
  ]) {
    assert.equal((await put(page, body, changes))[0], status, JSON.stringify([body, changes]));
  }
  assert.deepEqual(sceneOf(site), FILE);
  assert.equal((await fetch(page.origin, { redirect: 'manual' })).headers.get('location'), '/index.html');

  // The data has been published again since the editor opened.
  const republished = { ...FILE, data: { bounds: [5] } };
  writeFileSync(join(site, 'scene.json'), JSON.stringify(republished));
  const lock = join(site, `.splatpack-${process.pid}-a.lock`);
  writeFileSync(lock, '');
  assert.match((await put(page, { expected, settings }))[1].message, /is writing into/);
  rmSync(lock);
  assert.deepEqual(await put(page, { expected, settings, data: {} }), [200, { settings }]);
  assert.deepEqual([sceneOf(site), readdirSync(site)], [{ ...republished, settings }, ['index.html', 'scene.json']]);
});

test('view without --edit has no editor, and serves files that appear after it has started', async (t) => {
  const site = makeSite('plain');
  const page = await startView(t, site);
  assert.equal((await put(page, { expected: FILE.settings, settings: {} }))[0], 405);
  assert.equal((await fetch(new URL('/.splatpack/', page))).status, 404);
  mkdirSync(join(site, 'new é'));
  writeFileSync(join(site, 'new é/index.html'), 'new');
  assert.equal(await (await fetch(new URL('/new é/', page))).text(), 'new');
});

test('view --edit refuses at once what it could not save', async () => {
  const wrong = makeSite('wrong', JSON.stringify({ ...FILE, settings: { eyeHeight: 'tall' } }));
  const bare = makeSite('bare');
  rmSync(join(bare, 'scene.json'));
  for (const [path, code, words] of [
    [wrong, 1, /settings\.eyeHeight must be a positive number/],
    [makeSite('cut', '{ "splatpack": 1,'), 1, /cannot be read as a site's scene\.json/],
    [bare, 1, /has no scene\.json/],
    [join(wrong, 'scene.json'), 2, /takes a folder/],
  ]) {
    const result = await splatpack(folder, 'view', path, '--edit');
    assert.match(result.stderr, words);
    assert.equal(result.code, code);
  }
});

test('a merge keeps the changes of both sides, and names the settings that they disagree on', () => {
  const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((name) => ({ name }));
  const base = { title: 'Old', credit: 'Old', poster: 'old', views: [a, b], limits: { minDistance: 1 } };
  const editor = { title: 'Mine', credit: 'Mine', poster: 'old', views: [b, a, c], limits: { maxDistance: 9 } };
  const file = { ...base, title: 'Theirs', poster: 'new', views: [b, d], limits: { minDistance: 1, panning: 'none' } };
  const agreed = { credit: 'Mine', poster: 'new', views: [b, c, d], limits: { maxDistance: 9, panning: 'none' } };
  for (const [winner, title] of Object.entries({ editor: 'Mine', file: 'Theirs' })) {
    const merged = JSON.parse(JSON.stringify(mergeSettings(base, editor, file, winner)));
    assert.deepEqual(merged, { settings: { title, ...agreed }, conflicts: ['title'] });
  }
});
