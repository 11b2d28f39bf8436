// A published site whose index has branches: streamed, read whole, exported, and published again.
import assert from 'node:assert/strict';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { compareSplats, loadSplats, readGaussians, writeSplats } from 'splatpack';
import { root } from '../../support/data.js';
import { building, sceneOf } from '../../support/places.js';
import { splatpack, startView } from '../cli/support.js';
import { readBySplatTransform } from '../formats/support.js';
import { scratchFolder } from '../write/support.js';
import { look, openLabelled, Stage } from './rig.js';

const ROOT = 'https://splats.invalid/';
const folder = scratchFolder();
const path = (name) => join(folder, name);
const whole = sceneOf(building(3, 30), { axes: 'RUB' });
writeFileSync(path('in.ply'), await writeSplats(whole, { type: 'ply', axes: 'RDF' }));
const CAMERA = look([1, 1.5, 1.5], [3, 1.5, 1.3]);

async function publish(site, ...flags) {
  const result = await splatpack(folder, 'publish', 'in.ply', site, '--source-axes', 'RDF', ...flags);
  assert.equal(result.code, 0, result.stderr);
  return result;
}

await publish('site', '--leaf-splats', '32', '--file-splats', '256');
const { data } = JSON.parse(readFileSync(path('site/scene.json'), 'utf8'));
const levelSplats = data.counts.map((counts) => counts.reduce((sum, count) => sum + count));

/** Streams the site. `answer(url, init)` may reply in the host's place, and `asked` lists the requests. */
function visit(t, { budget, query = '', answer, ...options } = {}) {
  const asked = [];
  const fetch = async (address, init) => {
    const url = new URL(address);
    asked.push({ name: url.pathname.slice(1), cache: init.cache, headers: init.headers });
    return (await answer?.(url, init)) ?? new Response(readFileSync(path(`site${url.pathname}`)));
  };
  const stage = new Stage(budget);
  t.after(() => stage.close());
  stage.frame(CAMERA);
  const add = (more) => {
    const host = stage.add(openLabelled, { source: `${ROOT}scene.json${query}`, fetch, ...options, ...more });
    return Object.assign(host, { worldMatrix: [1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1] });
  };
  return { stage, asked, add, host: add() };
}

test('the first picture needs no branch, only scene.json is revalidated, and no request has a range', async (t) => {
  assert.ok(data.branches.length > 1);
  const { stage, asked, host } = visit(t);
  stage.drawn = 0;
  await host.stream.loaded;
  const coarsest = `scene/${levelSplats.length - 1}-`;
  assert.deepEqual(
    asked.filter(({ name }) => !name.startsWith(coarsest)),
    [{ name: 'scene.json', cache: 'no-cache', headers: undefined }],
  );
  stage.drawn = 1;
  await stage.settle(CAMERA);
  assert.ok(asked.some(({ name }) => name.startsWith('scene/branch')));
  assert.deepEqual(
    asked.slice(1).filter(({ cache, headers }) => cache || headers),
    [],
  );
});

test('each level streams as it reads, in two placements at once, and the finest has every splat once', async (t) => {
  assert.equal(levelSplats[0], whole.count);
  const { stage, host, add } = visit(t);
  const other = add();
  for (const level of [...levelSplats.keys()].reverse()) {
    host.lod = other.lod = { level };
    await stage.settle(CAMERA);
    const { count } = await loadSplats(path('site/scene.json'), { lod: level });
    assert.deepEqual([host.count, other.count, count], new Array(3).fill(levelSplats[level]));
    const covered = host.ranges.flatMap(({ set, first, count }) =>
      Array.from({ length: count }, (_, i) => `${set.name} ${first + i}`),
    );
    assert.equal(new Set(covered).size, count);
  }
  assert.deepEqual(host.warnings, []);
  const camera = { position: [1, 1.5, 1.5], target: [3, 1.5, 1.3] };
  const { psnr } = await compareSplats(path('in.ply'), path('site/scene.json'), { cameras: [camera], width: 160 });
  assert.ok(psnr > 42, `${psnr} dB`);
});

test('a branch that is missing or wrong leaves its part coarse, is reported, and is used once it is mended', async (t) => {
  const name = `scene/branch0-${data.branches[0]}.json`;
  const wrong = JSON.parse(readFileSync(path(`site/${name}`), 'utf8'));
  wrong.counts[0][0]++;
  let reply = () => new Response(null, { status: 404 });
  const { stage, host } = visit(t, {
    lod: { level: 0 },
    answer: (url) => (url.pathname.endsWith(name) ? reply() : undefined),
  });
  for (const next of [() => Response.json(wrong), () => undefined]) {
    await stage.settle(CAMERA);
    assert.ok(host.count > whole.count / 3 && host.count < whole.count, `${host.count} splats`);
    reply = next;
  }
  assert.deepEqual(
    host.warnings.map(({ code, message }) => [code, message.includes(name)]),
    [['read-failed', true]],
  );
  await stage.settle(CAMERA);
  assert.equal(host.count, whole.count);
});

test("files get the index's query if they need it, and do without it if it is refused", async (t) => {
  const forbidden = () => new Response(null, { status: 403 });
  for (const isAllowed of [
    ({ search }) => search === '?sig=a/b',
    ({ search, pathname }) => (search === '?sig=a/b') === (pathname === '/scene.json'),
  ]) {
    const answer = (url) => (isAllowed(url) ? undefined : forbidden());
    const { stage, host } = visit(t, { query: '?sig=a/b', lod: { level: 1 }, answer });
    await stage.settle(CAMERA);
    assert.deepEqual([host.count, host.warnings], [levelSplats[1], []]);
  }
});

test("a query does not go to another host's files", async () => {
  const asked = [];
  const index = { lodLevels: 1, filenames: ['//other.invalid/a.sog', 'https://other.invalid/b.sog'] };
  const leaf = (file) => ({ bound: { min: [0, 0, 0], max: [1, 1, 1] }, lods: [{ file, count: 1 }] });
  const fetch = async (url) =>
    asked.push(url) === 1
      ? Response.json({ ...index, tree: { children: [0, 1].map(leaf) } })
      : new Response(null, { status: 404 });
  await assert.rejects(loadSplats(`${ROOT}lod-meta.json?secret`, { fetch }), { code: 'read-failed' });
  assert.deepEqual(asked.slice(1).sort(), ['https://other.invalid/a.sog', 'https://other.invalid/b.sog']);
});

test('convert exports a streamed SOG with the same levels, which splat-transform reads', async () => {
  assert.equal((await splatpack(folder, 'convert', 'site/scene.json', 'out/lod-meta.json')).code, 0);
  for (const [lod, count] of levelSplats.entries()) {
    assert.equal((await readBySplatTransform(path('out/lod-meta.json'), lod)).count, count);
  }
  const { count, ...read } = await readBySplatTransform(path('out/lod-meta.json'), 0);
  const arrays = ['positions', 'rotations', 'scales', 'colors', 'opacities'].map((name) => [
    name,
    Float32Array.from(read[name]),
  ]);
  const theirs = { count, axes: 'RDF', ...Object.fromEntries(arrays) };
  assert.ok((await compareSplats(path('in.ply'), theirs, { width: 96 })).psnr > 40);
});

test('view serves a scene.json with its branches and pieces', async (t) => {
  const page = await startView(t, path('site/scene.json'));
  assert.equal((await readGaussians(new URL(page.searchParams.get('url'), page))).count, whole.count);
});

test('publishing again gives each file that differs a new name, and leaves none of the old ones', async () => {
  const filesOf = () =>
    new Map(readdirSync(path('again/scene')).map((name) => [name, readFileSync(path(`again/scene/${name}`))]));
  await publish('again');
  const old = filesOf();
  await publish('again', '--force', '--crop', '-inf,-inf,-inf,6,inf,inf');
  const now = filesOf();
  assert.deepEqual(
    [...now.keys()].filter((name) => old.has(name)),
    [],
  );
  assert.ok((await readGaussians(path('again/scene.json'))).count < whole.count);
});

test("publishing over a release's site removes its scene, and says what to change in tags", async () => {
  cpSync(join(root, 'tests/fixtures/releases/fac9228/files/site'), path('old'), { recursive: true });
  const { stderr } = await publish('old', '--force');
  assert.match(stderr, /now scene\.json.* in place of scene\/lod-meta\.json/);
  assert.deepEqual(
    readdirSync(path('old/scene')).filter((name) => /\.sog$|lod-meta/.test(name)),
    [],
  );

  // A streamed SOG that the user keeps in that place is no site of ours.
  assert.equal((await splatpack(folder, 'convert', 'in.ply', 'kept/scene/lod-meta.json')).code, 0);
  assert.doesNotMatch((await publish('kept')).stderr, /in place of/);
  assert.ok(existsSync(path('kept/scene/0_0/meta.json')) && existsSync(path('kept/scene/lod-meta.json')));
});
