import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { GSplatOctreeResource } from 'playcanvas';
import { compareSplats, mergeGaussians, readGaussians, renderSplats, writeSplats, writeStreamedSog } from 'splatpack';
import { root } from '../../support/data.js';
import { splatAt } from '../../support/gaussians.js';
import { ball, sceneOf, sky } from '../../support/places.js';
import { splatTransform } from '../../support/splat-transform.js';
import { toy } from '../../support/toy.js';
import { splatpack } from '../cli/support.js';
import { codesOf, saveFiles, scratchFolder, withWarnings } from '../write/support.js';
import { meanOf } from './support.js';

const folder = scratchFolder();
const leavesOf = (node) => node.children?.flatMap(leavesOf) ?? [node];

async function make(name, source, options) {
  const path = await saveFiles(join(folder, name), writeStreamedSog([source], { levels: 'auto', ...options }));
  const index = JSON.parse(readFileSync(path, 'utf8'));
  return { path, index, file: (file) => join(folder, name, file) };
}

async function filesOf(files) {
  const all = [];
  for await (const file of files) all.push(file);
  return all;
}

/** The scene that a viewer draws with leaf `i` at level `levelOf(i)`. */
async function mixOf({ index, file }, levelOf) {
  const files = await Promise.all(index.filenames.map((name) => readGaussians(file(name))));
  return mergeGaussians(
    leavesOf(index.tree).map(({ lods }, i) => {
      const { file: number, offset, count } = lods[levelOf(i)];
      return { source: files[number], keep: Array.from({ length: count }, (_, k) => offset + k) };
    }),
  );
}

describe("levels: 'auto'", () => {
  const scene = toy(20_000);
  let made;
  before(async () => {
    made = await make('toy', scene, { leafSplats: 2000, fileSplats: 8000 });
  });

  test('levels halve down to a first picture of under 100 KB, and each still looks like the scene', async () => {
    const { path, index, file } = made;
    assert.deepEqual(index.counts, [20_000, 10_000, 5000, 2500]);
    const coarsest = readdirSync(file('3_0')).map((name) => file(`3_0/${name}`));
    assert.ok([path, ...coarsest].reduce((sum, name) => sum + statSync(name).size, 0) < 100_000);
    for (const [lod, count] of index.counts.entries()) {
      const keep = Array.from({ length: count }, (_, i) => i << lod);
      const thinned = await writeSplats(scene, { type: 'sog', paletteSize: 256, keep });
      const { psnr } = await compareSplats(scene, await readGaussians(path, { lod }), { width: 96 });
      const min = lod === 0 ? 38 : (await compareSplats(scene, thinned, { width: 96 })).psnr + 2;
      assert.ok(psnr > min, `level ${lod} has ${psnr} dB, not ${min}`);
    }
  });

  test('every leaf has every level, inside its box, in files of the size that was asked for', async () => {
    const files = await Promise.all(made.index.filenames.map((name) => readGaussians(made.file(name))));
    assert.ok(files.every(({ count }) => count <= 8000));
    const leaves = leavesOf(made.index.tree);
    assert.equal(leaves.length, 16);
    for (const { bound, lods } of leaves) {
      assert.deepEqual(Object.keys(lods), ['0', '1', '2', '3']);
      for (const { file, offset, count } of Object.values(lods)) {
        for (let i = offset; i < offset + count; i++) {
          const { position } = splatAt(files[file], i);
          assert.ok(position.every((at, axis) => at > bound.min[axis] - 0.001 && at < bound.max[axis] + 0.001));
        }
      }
    }
  });

  test('splat-transform and PlayCanvas read it', async () => {
    splatTransform('--select-lod', '2', made.path, join(folder, 'by-peer.ply'));
    const ours = await readGaussians(made.path, { lod: 2 });
    assert.ok((await compareSplats(ours, join(folder, 'by-peer.ply'), { width: 64 })).psnr > 55);
    const { octree } = new GSplatOctreeResource('lod-meta.json', made.index, null);
    const counts = [0, 1, 2, 3].map((level) => octree.nodes.reduce((sum, { lods }) => sum + lods[level].count, 0));
    assert.deepEqual(counts, made.index.counts);
  });

  for (const quality of ['fast', 'best']) {
    test(`neighbours at different levels show no seam and no step in brightness, at ${quality}`, async () => {
      const grey = sceneOf(ball(14_000, { colorAt: () => [0.6, 0.6, 0.6] }));
      const levels = await make(`grey-${quality}`, grey, { leafSplats: 500, quality });
      const options = { camera: { position: [0.3, 0.4, 3], target: [0, 0, 0], fov: 22 }, width: 64, height: 64 };
      const finest = await renderSplats(grey, options);
      for (const levelOf of [(i) => i % 2, (i) => 2 * (i % 2), (i) => i % 4]) {
        const mixed = await renderSplats(await mixOf(levels, levelOf), options);
        assert.ok(Math.abs(meanOf(mixed, 0) / meanOf(finest, 0) - 1) < 0.02, `${levelOf}: the mean`);
        const darkest = mixed.data.reduce((min, value) => Math.min(min, value));
        assert.ok(darkest > 0.85 * 0.6 * 255, `${levelOf}: a pixel has ${darkest}`);
      }
    });
  }

  test('a scene of several regions gives the same bytes with workers as without', async () => {
    const copies = Array.from({ length: 7 }, (_, i) => ({ source: scene, translate: [3 * i, 0, 0] }));
    const write = (worker) => filesOf(writeStreamedSog(copies, { levels: 'auto', maxShDegree: 0, worker }));
    const files = await write(true);
    assert.deepEqual(files, await write(false));
    assert.equal(JSON.parse(Buffer.from(files.at(-1).bytes)).counts[0], 140_000);
  });

  test('a far backdrop is set aside as the environment, unless that is refused or given', async () => {
    const outdoors = sceneOf([...ball(6000), ...sky(900)]);
    const auto = await make('sky', outdoors);
    assert.deepEqual([auto.index.counts[0], (await readGaussians(auto.file('env/meta.json'))).count], [6000, 900]);
    const { index } = await make('no-sky', outdoors, { environment: false });
    assert.deepEqual([index.counts[0], index.environment], [6900, undefined]);

    const given = await make('own-sky', scene, { environment: sceneOf(sky(50, 10)), translate: [100, 0, 0] });
    const { count, shDegree, positions } = await readGaussians(given.file(given.index.environment));
    assert.deepEqual([count, shDegree, positions[0] > 80], [50, scene.shDegree, true]);
  });

  test('odd scenes get levels or a clear error', async () => {
    const plain = { position: [1, 2, 3], scale: [0.1, 0.1, 0.1] };
    const many = (place) => sceneOf(Array.from({ length: 9000 }, (_, i) => ({ ...plain, position: place(i) })));
    assert.deepEqual((await make('one', sceneOf([plain]))).index.counts, [1]);
    const point = await make(
      'point',
      many(() => plain.position),
      { leafSplats: 3000 },
    );
    assert.deepEqual([point.index.counts, leavesOf(point.index.tree).length], [[9000, 4500, 2250], 4]);
    const { result, warnings } = await withWarnings((onWarning) =>
      make(
        'nans',
        many((i) => [i % 3 ? i / 100 : Number.NaN, 0, 0]),
        { onWarning, environment: false },
      ),
    );
    assert.deepEqual([result.index.counts[0], codesOf(warnings).includes('invalid-splats')], [9000, true]);
    await assert.rejects(make('empty', sceneOf([])), { code: 'invalid-data', message: /no splats/ });
    await assert.rejects(make('wrong', scene, { levels: 3 }), { name: 'TypeError', message: /'auto'/ });
  });

  for (const worker of [false, true]) {
    test(`reports progress, and stops when it is aborted, ${worker ? 'with' : 'without'} workers`, async () => {
      const seen = [];
      await make('watched', scene, { worker, onProgress: ({ encoded = 0 }) => seen.push(encoded) });
      assert.deepEqual([seen.at(-1), seen, new Set(seen).size > 8], [1, seen.toSorted((a, b) => a - b), true]);
      for (const at of [0.1, 0.6]) {
        const controller = new AbortController();
        const onProgress = ({ encoded }) => encoded > at && controller.abort(new Error('enough'));
        await assert.rejects(make('watched', scene, { worker, onProgress, signal: controller.signal }), /enough/);
      }
    });
  }
});

describe('--levels auto', () => {
  before(async () => {
    writeFileSync(join(folder, 'in.ply'), await writeSplats(toy(8000), { type: 'ply' }));
    // The first 8 MB of a scene stay in memory.
    writeFileSync(join(folder, 'large.ply'), await writeSplats(toy(200_000), { type: 'ply' }));
  });

  /** Converts with a temporary folder of its own. `preload` may change what `node:fs` does. */
  function convertIn(name, preload = '') {
    const temporary = join(folder, name);
    mkdirSync(temporary);
    const script = `import fs from 'node:fs'; import { syncBuiltinESMExports } from 'node:module';
      const { writeSync } = fs; let writes = 0; ${preload}; syncBuiltinESMExports();`;
    const line = [
      join(root, 'dist/cli/main.js'),
      'convert',
      'large.ply',
      `${name}-out/lod-meta.json`,
      '--levels',
      'auto',
    ];
    const env = { ...process.env, TMPDIR: temporary, TEMP: temporary };
    const preloading = ['--import', `data:text/javascript,${encodeURIComponent(script)}`];
    const result = spawnSync(process.execPath, [...preloading, ...line], { cwd: folder, env, encoding: 'utf8' });
    return { ...result, left: readdirSync(temporary), isWritten: readdirSync(folder).includes(`${name}-out`) };
  }

  const atEighthWrite = (fault) =>
    `fs.writeSync = (...args) => { if (++writes === 8) { ${fault} } return writeSync(...args); }`;

  test('leaves nothing in the temporary folder, even when it is killed', () => {
    const done = convertIn('done');
    assert.deepEqual([done.status, done.left, done.isWritten], [0, [], true]);
    assert.match(done.stderr, /200,000 splats in, 200,000 out/);
    const killed = convertIn('killed', atEighthWrite("process.kill(process.pid, 'SIGKILL');"));
    assert.deepEqual([killed.status === 0, killed.left, killed.isWritten], [false, [], false]);
  });

  test('a full disk gets an error that names the folder and the cure', () => {
    const { status, stderr, left, isWritten } = convertIn(
      'full',
      atEighthWrite("throw new Error('ENOSPC: no space left on device');"),
    );
    assert.deepEqual([status, left, isWritten], [1, [], false]);
    assert.match(stderr, /temporary folder .*full: ENOSPC.*TMPDIR\. \(scratch-failed\)/);
  });

  test('follows --simplify, and is refused for other types', async () => {
    await splatpack(folder, ...'convert in.ply few/lod-meta.json --simplify 50% --levels auto'.split(' '));
    assert.deepEqual(JSON.parse(readFileSync(join(folder, 'few/lod-meta.json'), 'utf8')).counts, [4000, 2000]);
    const { code, stderr } = await splatpack(folder, ...'convert in.ply x.sog --levels auto'.split(' '));
    assert.deepEqual([code, /--levels does not apply/.test(stderr)], [2, true]);
  });
});
