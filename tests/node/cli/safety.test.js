// At their defaults, the commands lose nothing, publish nothing that is not shown, and give the right picture.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { unzipSync } from 'fflate';
import { compareSplats, editGaussians, inspect, readGaussians, renderSplats, writeSplats } from 'splatpack';
import { dataPath, needsData } from '../../support/data.js';
import { parsePly, vertexElement, writePly } from '../../support/ply.js';
import { toy } from '../../support/toy.js';
import { decodeByLibwebp } from '../formats/webp.js';
import { scratchFolder } from '../write/support.js';
import { bin, splatpack } from './support.js';

const scratch = scratchFolder();
const scene = await editGaussians(toy(4000, 1), { axes: 'RDF' });
const ply = await writeSplats(scene, { type: 'ply' });

/** A new folder with these files. */
function folderOf(files) {
  const folder = mkdtempSync(join(scratch, 'case-'));
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  const path = (name) => join(folder, name);
  const run = (...line) => splatpack(folder, ...(line.length === 1 ? line[0].split(' ') : line));
  const succeed = async (...line) => {
    const result = await run(...line);
    assert.equal(result.code, 0, result.stderr);
    return result;
  };
  const filesIn = (name) =>
    readdirSync(path(name), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .sort();
  return { folder, path, run, succeed, filesIn, read: (name) => readFileSync(path(name)) };
}

function changedPly(change, others = [], options = {}) {
  const vertex = vertexElement(scene);
  change(vertex.properties);
  return writePly([vertex, ...others], options);
}

const MAP_ORIGIN = [583000, -30, 4507000];
const mapPly = changedPly((properties) => {
  for (const [axis, property] of properties.slice(0, 3).entries()) {
    Object.assign(property, { type: 'double', values: property.values.map((value) => value + MAP_ORIGIN[axis]) });
  }
});

function changedGlb(glb, change) {
  const bytes = Buffer.from(glb);
  const end = 20 + bytes.readUInt32LE(12);
  const json = JSON.parse(bytes.subarray(20, end));
  change(json);
  const text = JSON.stringify(json);
  const changed = Buffer.concat([
    bytes.subarray(0, 20),
    Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4))),
    bytes.subarray(end),
  ]);
  changed.writeUInt32LE(changed.length, 8);
  changed.writeUInt32LE(4 * Math.ceil(text.length / 4), 12);
  return changed;
}
const glb = await writeSplats(scene, { type: 'glb' });

describe('converting a file onto itself', () => {
  const faces = {
    name: 'face',
    count: 1,
    properties: [{ name: 'i', lengthType: 'uchar', type: 'int', values: [[0, 1, 2]] }],
  };
  const ids = { name: 'id', type: 'double', values: new Array(scene.count).fill(1) };
  for (const [what, name, bytes] of [
    ['faces', 'a.ply', changedPly(() => {}, [faces])],
    ['normals', 'a.ply', changedPly((properties) => properties[3].values.fill(1))],
    [
      '64-bit ids',
      'a.ply',
      changedPly((properties) => properties.push(ids), [], {
        editHeader: (text) => text.replace('double id', 'uint64 id'),
      }),
    ],
    [
      'meshes',
      'a.glb',
      changedGlb(glb, (json) => json.meshes.push({ primitives: [{ mode: 0, attributes: { POSITION: 0 } }] })),
    ],
    [
      'a camera',
      'a.glb',
      changedGlb(glb, (json) =>
        Object.assign(json, { cameras: [{ type: 'perspective', perspective: { yfov: 1, znear: 1 } }] }),
      ),
    ],
    ['a copyright', 'a.glb', changedGlb(glb, (json) => Object.assign(json.asset, { copyright: 'CC BY' }))],
  ]) {
    test(`is refused where it would lose ${what}`, async () => {
      const { run, succeed, read, folder } = folderOf({ [name]: bytes });
      const { code, stderr } = await run(`convert ${name} ${name} --force`);
      assert.deepEqual(
        [code, /left as it is/.test(stderr), read(name).equals(bytes), readdirSync(folder)],
        [1, true, true, [name]],
      );
      await succeed(`convert ${name} ${name} --force --allow-loss`);
    });
  }

  test('keeps doubles', async () => {
    const { succeed, read } = folderOf({ 'a.ply': mapPly });
    await succeed('convert a.ply a.ply --force --drop-invisible');
    assert.deepEqual(parsePly(read('a.ply'))[0].properties.slice(0, 3), parsePly(mapPly)[0].properties.slice(0, 3));
  });

  for (const [type, options, version] of [
    ['sog', { version: 3 }, 3],
    ['ksplat', { compressionLevel: 0 }, 0],
    ['spz', { version: 3, shBits: 8 }, 3],
  ]) {
    test(`keeps the version and the precision of a .${type}`, async () => {
      const bytes = await writeSplats(scene, { type, ...options });
      const { succeed, path } = folderOf({ [`a.${type}`]: bytes });
      await succeed(`convert a.${type} a.${type} --force`);
      assert.equal((await inspect(path(`a.${type}`))).version, version);
      if (type !== 'sog')
        assert.deepEqual((await readGaussians(path(`a.${type}`))).sh, (await readGaussians(bytes, { type })).sh);
    });
  }
});

test("the last file of a shell's pattern is not taken for the output", async () => {
  const spz = await writeSplats(scene, { type: 'spz' });
  const { run, succeed, read, path } = folderOf({ 'a.spz': spz, 'b.spz': spz, 'c.spz': spz });
  const { code, stderr } = await run('convert a.spz b.spz c.spz --force');
  assert.deepEqual([code, /with -o/.test(stderr), read('c.spz').equals(spz)], [2, true, true]);
  await succeed('convert a.spz b.spz -o c.spz --force');
  assert.equal((await readGaussians(path('c.spz'))).count, 2 * scene.count);
});

describe('a site', () => {
  test('has no comment, no extras and no hidden splat, and has the credit that was given', async () => {
    const opacities = scene.opacities.map((opacity, i) => (i % 4 === 0 ? 0 : opacity));
    const secret = { ...scene, opacities, metadata: { comments: ['C:\\Users\\secret'], extras: { gps: 'secret' } } };
    const { succeed, filesIn, read, path } = folderOf({ 'a.glb': await writeSplats(secret, { type: 'glb' }) });
    await succeed('publish', 'a.glb', 'site', '--credit', '<b>CC BY');
    for (const file of filesIn('site/scene')) {
      const parts = file.endsWith('.sog') ? Object.values(unzipSync(readFileSync(file))) : [readFileSync(file)];
      assert.ok(!parts.some((part) => Buffer.from(part).includes('secret')), file);
    }
    assert.equal((await readGaussians(path('site/scene.json'))).count, 3000);
    assert.equal(JSON.parse(read('site/scene.json')).settings.credit, '<b>CC BY');
  });

  const secrets = ['C:\\Users\\someone\\scan', 'someone@example.com', 'GPS 48.858370 2.294481'];
  for (const [what, name, bytes] of [
    ["a PLY's comments", 'a.ply', changedPly(() => {}, [], { comments: secrets })],
    ["a GLB's extras", 'a.glb', changedGlb(glb, (json) => Object.assign(json, { extras: { secrets } }))],
  ]) {
    test(`has ${what} in none of its files, its index and its page among them`, async () => {
      const { succeed, filesIn, path } = folderOf({ [name]: bytes });
      const isSecret = (text) => text.includes('someone') || text.includes('48.858370');
      assert.ok(isSecret(JSON.stringify((await readGaussians(path(name))).metadata)));
      await succeed(`publish ${name} site`);
      assert.deepEqual(
        filesIn('site').filter((file) => isSecret(readFileSync(file))),
        [],
      );
    });
  }

  test('of a GLB has the poster that render draws from the same camera', async () => {
    // The scene is far from its origin, so a camera that is half a turn out sees nothing.
    const { succeed, filesIn, read } = folderOf({
      'a.glb': await writeSplats(scene, { type: 'glb', translate: [0, 0, -20] }),
    });
    const view = '--camera-position 0,1,17 --camera-target 0,0.3,20 --background 000000';
    await succeed(`render a.glb a.webp ${view}`);
    await succeed(`publish a.glb site ${view}`);
    const poster = filesIn('site').find((file) => /poster[\w-]*\.webp$/.test(file));
    const litShare = async (webp) => {
      const pixels = await decodeByLibwebp(webp);
      return pixels.filter((value, i) => i % 4 === 0 && value > 32).length / (pixels.length / 4);
    };
    const [drawn, shown] = [await litShare(read('a.webp')), await litShare(readFileSync(poster))];
    assert.ok(drawn > 0.02 && shown > drawn / 2 && shown < 2 * drawn, `${drawn} and ${shown}`);
  });

  /** Starts a publish that stops dead, or waits, when it has staged some files. */
  async function interrupted(folder, action) {
    const script = `import fs from 'node:fs'; import { syncBuiltinESMExports } from 'node:module';
      const { openSync } = fs; let count = 0;
      fs.openSync = (path, ...rest) => { if (/tmp$/.test(path) && ++count === 3) { fs.writeSync(1, '!'); ${action} } return openSync(path, ...rest); };
      syncBuiltinESMExports();`;
    const line = [
      '--import',
      `data:text/javascript,${encodeURIComponent(script)}`,
      bin,
      'publish',
      'a.ply',
      'site',
      '--force',
    ];
    const child = spawn(process.execPath, line, { cwd: folder, stdio: ['ignore', 'pipe', 'ignore'] });
    const ended = once(child, 'exit');
    await once(child.stdout, 'data');
    return { child, ended };
  }

  test('keeps nothing of a publish that was killed', async () => {
    const { folder, succeed, filesIn, path } = folderOf({ 'a.ply': ply });
    await (await interrupted(folder, "process.kill(process.pid, 'SIGKILL');")).ended;
    assert.ok(filesIn('site').some((file) => file.endsWith('.tmp')));
    for (const name of ['site', 'clean']) await succeed(`publish a.ply ${name} --force --crop 0,-9,-9,9,9,9`);
    assert.deepEqual(
      filesIn('site').map((file) => file.replace(path('site'), path('clean'))),
      filesIn('clean'),
    );
  });

  test("leaves a user's folder whose name is like that of a leftover", async () => {
    const { succeed, path } = folderOf({ 'a.ply': ply });
    const own = path('site/scene/splatpack-9999999-backup');
    mkdirSync(own, { recursive: true });
    await succeed('publish a.ply site');
    assert.ok(existsSync(own));
  });

  test('is written by one command at a time', async (t) => {
    const { folder, run, succeed } = folderOf({ 'a.ply': ply });
    const { child, ended } = await interrupted(folder, 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);');
    t.after(() => child.kill('SIGKILL'));
    const { code, stderr } = await run('publish a.ply site --force');
    assert.deepEqual([code, stderr.includes(`Process ${child.pid} is writing`)], [1, true]);
    child.kill('SIGKILL');
    await ended;
    await succeed('publish a.ply site --force');
  });

  test('is titled by the whole name of its file', async () => {
    const { succeed, read } = folderOf({ 'Room #2.ply': ply });
    await succeed('publish', 'Room #2.ply', 'site');
    assert.match(String(read('site/index.html')), /<title>Room #2</);
  });

  test('of a small capture is as good as a plain SOG', needsData(), async () => {
    const { succeed, path } = folderOf({});
    const capture = dataPath('splats/yashica/yashica-t4-top8192.ply');
    await succeed('publish', capture, 'site');
    const { psnr } = await compareSplats(capture, path('site/scene.json'));
    assert.ok(psnr >= 40, `${psnr} dB`);
  });

  test('of a scene in map coordinates starts at the camera that was given, and does not say where it is', async () => {
    const { succeed, read, path } = folderOf({ 'a.ply': mapPly });
    // Upright, Y and Z change their signs.
    const { stderr } = await succeed(
      'publish a.ply site --camera-position 583000,31,-4506997 --camera-target 583000,30,-4507000',
    );
    assert.match(stderr, /583000 -30 4507000 in the axes RDF.*scene-shifted/);
    const { position, target } = JSON.parse(read('site/scene.json')).settings.camera;
    assert.deepEqual([...position, ...target], [0, 1, 3, 0, 0, 0]);
    assert.doesNotMatch(String(read('site/scene.json')), /583000/);
    const camera = { position: [583000, 31, -4506997], target: [583000, 30, -4507000] };
    const [far, near] = await Promise.all([
      renderSplats(path('a.ply'), { camera, width: 64 }),
      renderSplats(ply, { camera: { position: [0, 1, 3], target: [0, 0, 0] }, width: 64 }),
    ]);
    assert.ok(far.data.every((value, i) => Math.abs(value - near.data[i]) <= 1));
  });
});

test('a GLB faces the way of the PLY that it came from, and so does what is made of any GLB', async () => {
  const foreign = changedGlb(glb, (json) => Object.assign(json.asset, { extras: undefined }));
  const { succeed, path } = folderOf({ 'a.ply': ply, 'foreign.glb': foreign });
  await succeed('convert a.ply a.glb');
  await succeed('convert foreign.glb b.ply');
  await succeed('convert a.ply foreign.glb both.ply');
  for (const name of ['a.glb', 'foreign.glb', 'b.ply'])
    assert.ok((await compareSplats(ply, path(name), { width: 96 })).psnr > 60, name);
  const { positions } = await readGaussians(path('both.ply'));
  assert.deepEqual(positions.subarray(0, 3 * scene.count), positions.subarray(3 * scene.count));
});

test('a lod-meta.json of one scene gets levels', async () => {
  const { succeed, read } = folderOf({ 'a.ply': ply });
  await succeed('convert a.ply out/lod-meta.json');
  assert.deepEqual(JSON.parse(read('out/lod-meta.json')).counts, [4000, 2000]);
});

test('a model is repacked under the ending .vrm, and drawing it gives one message', async () => {
  const model = changedGlb(glb, (json) => {
    const targets = Array.from({ length: 82 }, () => ({
      POSITION: json.accessors.push({ count: scene.count, componentType: 5126, type: 'VEC3' }) - 1,
    }));
    json.meshes[0].primitives = [{ mode: 0, attributes: { POSITION: 0 }, targets }];
  });
  const { run, succeed, read } = folderOf({ 'a.vrm': model });
  await succeed('convert a.vrm b.vrm --sparse');
  assert.equal(read('b.vrm').toString('latin1', 0, 4), 'glTF');
  const { code, stderr } = await run('render a.vrm a.png');
  assert.deepEqual([code, stderr.trim().split('\n').length], [1, 1], stderr);
});

test('a scene with nothing visible gives a message, and no blank picture', async () => {
  const { run, path } = folderOf({
    'a.ply': await writeSplats({ ...scene, opacities: new Float32Array(scene.count) }, { type: 'ply' }),
  });
  const { code, stderr } = await run('render a.ply a.png');
  assert.deepEqual(
    [code, /^error: .*no visible splats.*\n$/.test(stderr), existsSync(path('a.png'))],
    [1, true, false],
  );
});
