// The edits of `splatpack convert`, and what it does to keep a scene from being lost.
import assert from 'node:assert/strict';
import { linkSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { mergeGaussians, readGaussians, writeSplats, writeStreamedSog } from 'splatpack';
import { assertClose } from '../../support/gaussians.js';
import { splatpack } from '../cli/support.js';
import { latticeScene, saveFiles, scratchFolder } from './support.js';

const folder = scratchFolder();
const [a, b] = [latticeScene(3000, 0), latticeScene(500, 0)];
writeFileSync(join(folder, 'a.ply'), await writeSplats(a, { type: 'ply' }));
writeFileSync(join(folder, 'b.ply'), await writeSplats(b, { type: 'ply' }));
const convert = (line) => splatpack(folder, 'convert', ...line.split(' '));

test('steps are made in the order of the line, for one input or for the whole', async () => {
  const { stderr } = await convert(
    'a.ply b.ply steps.ply --upright --for b.ply --translate 0,2,0 --for 2 --erase -9,-9,-9,0,9,9 --then --rotate 0,0,1,1 ' +
      '--then --crop-sphere 0,1,0,7 --filter size=..0.2 --filter y!=-1..1 --then --erase-sphere 1,3,1,2',
  );
  const own = [{ translate: [0, 2, 0] }, { erase: { min: [-9, -9, -9], max: [0, 9, 9] } }];
  const filter = [
    { column: 'size', max: 0.2 },
    { column: 'y', min: -1, max: 1, invert: true },
  ];
  const edits = [
    { rotate: [0, 0, 1, 1] },
    { crop: { center: [0, 1, 0], radius: 7 }, filter },
    { erase: { center: [1, 3, 1], radius: 2 } },
  ];
  const expected = await mergeGaussians([a, { source: b, edits: own }], { edits, upright: true });
  assert.match(stderr, new RegExp(`^Wrote steps.ply: [\\d.]+ kB; 3,500 splats in, ${expected.count} out\n$`));
  assertClose((await readGaussians(join(folder, 'steps.ply'))).positions, expected.positions, {});
});

test('an edit between two inputs still moves both, and says so', async () => {
  const { stderr } = await convert('a.ply --translate 2,0,0 b.ply both.ply');
  assert.match(stderr, /^warning: --translate applies to every input.*--for/);
  assertClose(
    (await readGaussians(join(folder, 'both.ply'))).positions,
    (await mergeGaussians([a, b], { translate: [2, 0, 0] })).positions,
    {},
  );
});

test('a wrong step exits with 2, and says how to put it right', async () => {
  const cases = [
    ['a.ply x.ply --scale 2 --scale 3', /only once in a step.*--then/],
    ['a.ply b.ply x.ply --scale 2 --for b.ply --scale 3', /put --for before/],
    ['a.ply b.ply x.ply --for c.ply --scale 3', /from 1 to 2, not "c.ply"/],
    ['a.ply a.ply x.ply --for a.ply --scale 3', /--for 1/],
    ['a.ply x.ply --for 1', /must be followed by/],
    ['a.ply x.ply --filter size<3', /COLUMN=MIN..MAX/],
    ['a.ply x.ply --erase-sphere 0,0,0,-1', /--erase-sphere takes a centre/],
    ['a.ply x.ply --ply-axes', /does not apply/],
    ['a.ply x.ply --inria-layout --linear-opacity', /--inria-layout cannot be combined with --linear-opacity/],
  ];
  for (const [line, message] of cases) {
    const { code, stderr } = await convert(line);
    assert.equal(code, 2, line);
    assert.match(stderr, message);
  }
});

test('an empty result warns, and never replaces an input under any of its names', async () => {
  const before = readFileSync(join(folder, 'a.ply'));
  linkSync(join(folder, 'a.ply'), join(folder, 'linked.ply'));
  for (const line of [
    'a.ply a.ply -f --min-opacity 50',
    'b.ply linked.ply -o ./a.ply -f -q --crop 50,50,50,60,60,60',
  ]) {
    const { code, stderr } = await convert(line);
    assert.equal(code, 1);
    assert.match(stderr, /^warning: The edits left none.*\nerror: .*was left as it is/);
    assert.deepEqual(readFileSync(join(folder, 'a.ply')), before);
  }
  const { code, stderr } = await convert('a.ply empty.ply --crop 50,50,50,60,60,60');
  assert.equal(code, 0);
  assert.match(stderr, /--upright\. \(empty-result\)\nWrote empty.ply: \d+ bytes; 3,000 splats in, 0 out/);
});

test('a streamed scene becomes a streamed scene with every level and the environment, moved', async () => {
  const source = await saveFiles(join(folder, 's'), writeStreamedSog([a, b], { environment: latticeScene(40, 0) }));
  const { stderr } = await convert('s/lod-meta.json t/lod-meta.json --translate 1,0,0');
  assert.match(stderr, /^Wrote .*; 3,540 splats in, 3,540 out\n$/);
  const target = join(folder, 't/lod-meta.json');
  assert.deepEqual(JSON.parse(readFileSync(target)).counts, [3000, 500]);
  const xs = async (path, lod) => (await readGaussians(path, { lod })).positions.filter((_, i) => i % 3 === 0).sort();
  for (const lod of [0, 1])
    assertClose(
      await xs(target, lod),
      (await xs(source, lod)).map((x) => x + 1),
      { absolute: 1e-3 },
    );
});

test('info gives the core of a scene with outliers, beside its bounds', async () => {
  const scene = latticeScene(20_000, 0);
  const bulk = Math.max(...scene.positions.map(Math.abs));
  for (let i = 0; i < 20; i++) scene.positions[3000 * i + (i % 3)] = i % 2 ? 5000 : -5000;
  writeFileSync(join(folder, 'outliers.ply'), await writeSplats(scene, { type: 'ply' }));
  const { bounds, core } = JSON.parse((await splatpack(folder, 'info', 'outliers.ply', '--json')).stdout).splats;
  assert.deepEqual(bounds, { min: [-5000, -5000, -5000], max: [5000, 5000, 5000] });
  assertClose([...core.min, ...core.max].map(Math.abs), Array(6).fill(bulk), { absolute: 0.1 }, 'core');
  assert.match((await splatpack(folder, 'info', 'outliers.ply')).stdout, /^Core +\(-\d\d?\./m);
});
