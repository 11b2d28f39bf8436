// Files and scenes that a writer or a reader must not turn into a wrong picture, or lose a part of.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { unzipSync, zipSync } from 'fflate';
import {
  compareSplats,
  editGaussians,
  inspect,
  loadSplats,
  mergeGaussians,
  readGaussians,
  writeSplats,
  writeStreamedSog,
} from 'splatpack';
import { publishSplats } from 'splatpack/publish';
import { assertClose } from '../../support/gaussians.js';
import { inChunks, parsePly, vertexElement, writePly } from '../../support/ply.js';
import { splatTransform } from '../../support/splat-transform.js';
import { toy } from '../../support/toy.js';
import { flatWebp } from '../../support/vp8l.js';
import { codesOf, convert, latticeScene, placedScene, saveFiles, scratchFolder, withWarnings } from './support.js';

const folder = scratchFolder();
const scene = await editGaussians(toy(4000, 1), { axes: 'RDF' });
const metaOf = (sog) => JSON.parse(Buffer.from(unzipSync(sog)['meta.json']));
const columnsOf = (ply) => Object.fromEntries(parsePly(ply)[0].properties.map(({ name, values }) => [name, values]));

function changedSog(sog, change) {
  const [files, meta] = [unzipSync(sog), metaOf(sog)];
  change(meta, files);
  return zipSync({ ...files, 'meta.json': Buffer.from(JSON.stringify(meta)) });
}

describe('blind data', () => {
  const vertex = vertexElement(latticeScene(3000, 1));
  const column = (name, type, value) => ({ name, type, values: vertex.properties[0].values.map(value) });
  // Each is a function of x, so that it can be checked in any order.
  const COLUMNS = {
    segment_id: ['uchar', (x) => Math.floor(x) + 8],
    object: ['ushort', (x) => 999 * (Math.floor(x) + 8)],
    big: ['uint', (x) => 2 ** 31 + Math.floor(x)],
    weight: ['float', (x) => Math.floor(x) / 4],
  };
  vertex.properties.push(...Object.entries(COLUMNS).map(([name, [type, value]]) => column(name, type, value)));
  const ply = writePly([vertex]);
  const assertKept = (bytes) => {
    const columns = columnsOf(bytes);
    for (const [name, [, value]] of Object.entries(COLUMNS))
      assert.deepEqual(columns[name], columns.x.map(value), name);
  };
  const byPeer = (from, bytes, to) => {
    writeFileSync(join(folder, from), bytes);
    splatTransform('--filter-harmonics', '0', join(folder, from), join(folder, to));
    return readFileSync(join(folder, to));
  };

  test('is written in version 3, as splat-transform reads it, and stays through a further SOG', async () => {
    const sog = await convert(ply, { type: 'sog', version: 3 });
    assertKept(byPeer('ours.sog', sog, 'theirs.ply'));
    const again = await convert(sog, { type: 'sog', filter: { column: 'segment_id', min: 4 } });
    assertKept(await convert(again, { type: 'ply' }));
    assert.equal(metaOf(again).count, columnsOf(ply).segment_id.filter((id) => id >= 4).length);
    const { warnings } = await withWarnings((onWarning) => convert(sog, { type: 'spz', onWarning }));
    assert.match(warnings[0].message, /columns "segment_id", "object"/);
  });

  test('follows the runs of a level of a streamed SOG, and is named in a warning if its files disagree', async () => {
    const sog = await convert(ply, { type: 'sog', version: 3 });
    const renamed = changedSog(sog, (meta) => Object.assign(meta.blind[0].fields[0], { name: 'other' }));
    const bound = { min: [-9, -9, -9], max: [9, 9, 9] };
    const runs = [
      [0, 2000, 300],
      [0, 100, 500],
      [1, 1200, 700],
    ];
    const children = runs.map(([file, offset, count]) => ({ bound, lods: [{ file, offset, count }] }));
    const index = Buffer.from(JSON.stringify({ lodLevels: 1, filenames: ['a.sog', 'b.sog'], tree: { children } }));
    const asPly = (b) =>
      withWarnings((onWarning) =>
        convert(index, { type: 'ply', resolve: (uri) => (uri === 'a.sog' ? sog : b).slice(), onWarning }),
      );
    const { result, warnings } = await asPly(sog);
    assertKept(result);
    assert.deepEqual([columnsOf(result).x.length, warnings], [1500, []]);
    assert.match((await asPly(renamed)).warnings[0].message, /"object"/);
  });

  test('is read in every type of the specification', async () => {
    const sog = await convert(ply, { type: 'sog', version: 3 });
    // The image of `big` holds 0x80000000 + ⌊x⌋.
    const asFields = async (...fields) => {
      const changed = changedSog(sog, (meta) =>
        Object.assign(meta, { blind: [{ files: meta.blind[1].files, fields }] }),
      );
      const { result, warnings } = await withWarnings((onWarning) =>
        convert(changed, { type: 'ply', crop: { min: [3, -9, -9], max: [4, 9, 9] }, onWarning }),
      );
      return [...fields.map(({ name }) => columnsOf(result)[name]?.[0]), ...codesOf(warnings)];
    };
    assert.deepEqual(
      await asFields({ name: 'a', type: 'u24' }, { name: 'b', type: 'unorm8', range: [0, 510] }),
      [3, 256],
    );
    assert.deepEqual(await asFields({ name: 'a', type: 'f16' }, { name: 'b', type: 'unorm16' }), [
      3 * 2 ** -24,
      Math.fround(32768 / 65535),
    ]);
    assert.deepEqual(await asFields({ name: 'a', type: 'u8' }, { name: 'b', type: 'u64' }, { name: 'c', type: 'u8' }), [
      3,
      undefined,
      undefined,
      'data-dropped',
    ]);
  });
});

test('a SOG of a few bytes that declares millions of splats is refused before any image is decoded', async () => {
  const bomb = changedSog(await writeSplats(scene, { type: 'sog', maxShDegree: 0 }), (meta, files) => {
    meta.count = 60e6;
    for (const name of Object.keys(files)) files[name] = flatWebp(7748, 7748);
  });
  for (const open of [loadSplats, (source) => convert(source, { type: 'ply' })]) {
    await assert.rejects(open(bomb), { code: 'limit-exceeded', option: 'limits.splatsPerByte' });
  }
});

test('levels are made of more splats than a load takes', async () => {
  const header = Buffer.from(writePly([{ ...vertexElement(latticeScene(1, 0)), count: 0 }]))
    .toString()
    .replace('vertex 0', 'vertex 259000000');
  const cutShort = () => inChunks(Buffer.from(header), () => 99);
  await assert.rejects(writeStreamedSog([cutShort()], { levels: 'auto' }).next(), { code: 'truncated' });
  await assert.rejects(convert(cutShort(), { type: 'ply' }), { code: 'limit-exceeded' });
});

test('a site and its levels may be made of a billion splats', async () => {
  const header = Buffer.from(writePly([{ ...vertexElement(latticeScene(1, 0)), count: 0 }]))
    .toString()
    .replace('vertex 0', 'vertex 1000000000');
  const cutShort = () => inChunks(Buffer.from(header), () => 99);
  await assert.rejects(publishSplats(cutShort()).next(), { code: 'truncated' });
  await assert.rejects(writeStreamedSog([cutShort()], { levels: 'auto' }).next(), { code: 'truncated' });
});

test('a scene in map coordinates is shifted before it is simplified or rounded, and the shift is recorded', async () => {
  const vertex = vertexElement(scene);
  Object.assign(vertex.properties[0], { type: 'double', values: vertex.properties[0].values.map((x) => x + 4507000) });
  const steps = { simplify: { ratio: 0.5 } };
  const expected = await editGaussians(await readGaussians(writePly([vertexElement(scene)])), steps);
  const { result, warnings } = await withWarnings((onWarning) =>
    convert(writePly([vertex]), { type: 'glb', ...steps, onWarning }),
  );
  assert.deepEqual(codesOf(warnings), ['scene-shifted']);
  assert.ok(
    (await readGaussians(result)).metadata.comments.includes('splatpack subtracted 4507000 0 0 in the axes RUB'),
  );
  assert.ok((await compareSplats(expected, result, { width: 128 })).psnr > 50);
  // A later step is still stated in the file's own numbers.
  const edits = [steps, { crop: { min: [4507000, -9, -9], max: [4507009, 9, 9] } }];
  const { x } = columnsOf(await convert(writePly([vertex]), { type: 'ply', edits }));
  assertClose(
    x.map((value) => value - 4507000).sort((a, b) => a - b),
    expected.positions.filter((value, i) => i % 3 === 0 && value >= 0).sort(),
    { absolute: 1e-6 },
    'x',
  );
});

test('invisible splats far away do not set the grid of an SPZ, and do not get it refused', async () => {
  const strays = { ...placedScene(30, (i) => [10 ** (3 + i / 6), 0, 0]), opacities: new Float32Array(30).fill(1e-6) };
  const spz = await writeSplats(await mergeGaussians([scene, strays]), { type: 'spz' });
  const { psnr } = await compareSplats(scene, spz, { width: 128 });
  assert.ok(psnr > 38, `${psnr} dB`);
});

test('a loss that would show is refused with its remedy, and allowLoss makes it a warning', async () => {
  const kilometres = await editGaussians(scene, { scale: 1e-3 });
  await assert.rejects(writeSplats(kilometres, { type: 'spz' }), {
    code: 'visible-loss',
    message: /Scale the scene to metres.*allowLoss/,
  });
  const { warnings } = await withWarnings((onWarning) =>
    writeSplats(kilometres, { type: 'spz', allowLoss: true, onWarning }),
  );
  assert.ok(codesOf(warnings).includes('precision-lost'));
});

test('colours and SH that a type would clamp throughout are refused, and a few such are only counted', async () => {
  const brighter = (step) => ({
    ...scene,
    colors: scene.colors.map((value, i) => (i % step === 0 ? value + 2 : value)),
  });
  const glossy = { ...scene, sh: scene.sh.map(() => 5) };
  for (const [wide, types] of [
    [brighter(1), ['splat', 'ksplat', 'spz']],
    [glossy, ['spz', 'compressed-ply']],
  ]) {
    for (const type of types) {
      await assert.rejects(writeSplats(wide, { type }), {
        code: 'visible-loss',
        message: /Write SOG, PLY or GLB.*allowLoss/,
      });
      const { warnings } = await withWarnings((onWarning) => writeSplats(wide, { type, allowLoss: true, onWarning }));
      assert.ok(codesOf(warnings).includes('values-clamped'), type);
    }
  }
  const { warnings } = await withWarnings((onWarning) => writeSplats(brighter(100), { type: 'spz', onWarning }));
  assert.deepEqual(codesOf(warnings), ['values-clamped']);
  // Without SH, a negative colour is drawn as black anyway.
  const black = await writeSplats({ ...scene, colors: scene.colors.map(() => -1) }, { type: 'splat' });
  assert.ok((await readGaussians(black, { type: 'splat' })).colors.every((value) => value === 0));
});

describe('an antialiased scene', () => {
  const shrunk = (factor) => ({
    ...scene,
    sh: null,
    shDegree: 0,
    antialiased: true,
    scales: scene.scales.map((scale) => scale * factor),
  });
  const psnrOf = async (a, b) => (await compareSplats(a, b, { width: 384 })).psnr;

  test('keeps its numbers where they give the same picture without antialiasing', async () => {
    const merged = await mergeGaussians([shrunk(1), { source: scene, keep: [] }]);
    assert.deepEqual([merged.antialiased, merged.opacities, merged.scales], [false, scene.opacities, scene.scales]);
  });

  test('is converted for the types that cannot record that, and for a merge with a plain scene', async () => {
    const fine = shrunk(0.42);
    assert.ok((await psnrOf(fine, { ...fine, antialiased: false })) < 35);
    const results = [await mergeGaussians([{ source: scene, keep: [] }, fine])];
    for (const options of [{ type: 'splat' }, { type: 'ply', inriaLayout: true, worker: true }]) {
      results.push(await readGaussians(await writeSplats(fine, options), { type: options.type }));
    }
    for (const result of results) {
      const psnr = await psnrOf(fine, result);
      assert.ok(!result.antialiased && psnr >= 35, `${psnr} dB`);
    }
  });

  test('is refused where no conversion suits both small and large pictures', async () => {
    const needles = { ...shrunk(1), scales: scene.scales.map((scale, i) => scale * (i % 3 === 0 ? 3 : 0.02)) };
    await assert.rejects(writeSplats(needles, { type: 'ksplat' }), { code: 'visible-loss', message: /Write SOG/ });
    await assert.rejects(mergeGaussians([scene, needles], { keep: [] }), { code: 'visible-loss' });
    const { warnings } = await withWarnings((onWarning) =>
      writeSplats(needles, { type: 'ksplat', allowLoss: true, onWarning }),
    );
    assert.ok(codesOf(warnings).includes('precision-lost'));
  });
});

test('a PLY keeps an opacity above 1 however late in its input that comes', async () => {
  const late = latticeScene(70_000, 0);
  late.opacities[69_999] = 1.25;
  const { opacities } = await readGaussians(await convert(await writeSplats(late, { type: 'ply' }), { type: 'ply' }));
  assert.equal(opacities[69_999], 1.25);
});

test('linear colour becomes sRGB in a merge with sRGB, SH included', async () => {
  const linear = { ...scene, colorSpace: 'linear' };
  const merged = await mergeGaussians([linear, { source: scene, keep: [] }]);
  assert.equal(merged.colorSpace, 'srgb');
  const { psnr } = await compareSplats(linear, merged, { width: 128 });
  const unscaled = await compareSplats(linear, { ...merged, sh: scene.sh }, { width: 128 });
  assert.ok(psnr > 45 && psnr > unscaled.psnr, `${psnr} and ${unscaled.psnr} dB`);
});

for (const type of ['spz', 'ksplat']) {
  test(`linear colour becomes sRGB in a .${type}`, async () => {
    const linear = { ...scene, colorSpace: 'linear' };
    const read = await readGaussians(await writeSplats(linear, { type }), { type });
    const { psnr } = await compareSplats(linear, read, { width: 128 });
    assert.ok(read.colorSpace === 'srgb' && psnr > 35, `${read.colorSpace}, ${psnr} dB`);
  });
}

test('a SOG is of version 3 only where opacities above 1 need that', async () => {
  const dense = { ...scene, opacities: scene.opacities.map((opacity, i) => (i === 3999 ? 1.5 : opacity)) };
  const versions = await Promise.all(
    [scene, dense].map(async (one) => metaOf(await writeSplats(one, { type: 'sog' })).version),
  );
  assert.deepEqual(versions, [2, 3]);
});

test('a site keeps opacities above 1', async () => {
  const dense = await writeSplats({ ...scene, opacities: new Float32Array(scene.count).fill(1.5) }, { type: 'ply' });
  const files = new Map();
  for await (const { path, bytes } of publishSplats(dense)) files.set(path, bytes);
  const { opacities } = await readGaussians(files.get('scene.json'), { resolve: (uri) => files.get(uri) });
  assertClose(opacities, new Float32Array(scene.count).fill(1.5), { absolute: 0.05 }, 'opacities');
});

test('refitting gives no SH to a scene that has none in use', async () => {
  const { sh } = await editGaussians(
    { ...scene, sh: new Float32Array(scene.sh.length) },
    { simplify: { ratio: 0.5, quality: 'best' } },
  );
  assert.ok(sh.every((value) => value === 0));
});

test('a SOG whose SH is all zero is smaller when it is refitted to half its splats', async () => {
  const whole = await writeSplats({ ...scene, shDegree: 3, sh: new Float32Array(45 * scene.count) }, { type: 'sog' });
  const half = await convert(whole, { type: 'sog', simplify: { ratio: 0.5, quality: 'best' } });
  assert.ok(half.length < whole.length, `${whole.length} bytes became ${half.length}`);
});

test('a PLY of discs keeps its two scales', async () => {
  const vertex = vertexElement(scene);
  vertex.properties = vertex.properties.filter(({ name }) => name !== 'scale_2');
  const source = writePly([vertex]);
  const cropped = await convert(source, { type: 'ply', crop: { min: [-9, -9, -9], max: [9, 9, 9] } });
  assert.deepEqual(Object.keys(columnsOf(cropped)), Object.keys(columnsOf(source)));
  assert.deepEqual((await readGaussians(cropped)).scales, (await readGaussians(source)).scales);
  assertClose(
    (await readGaussians(cropped)).rotations,
    (await readGaussians(source)).rotations,
    { absolute: 1e-6 },
    'rotations',
  );
});

describe('a PLY with sizes and opacities themselves', () => {
  function activated(opacityOf, format) {
    const vertex = vertexElement(scene);
    for (const property of vertex.properties) {
      if (property.name.startsWith('scale_')) property.values = property.values.map(Math.exp);
      if (property.name === 'opacity') property.values = property.values.map((_, i) => opacityOf(i));
    }
    return writePly([vertex], { format });
  }

  test('is read so, however it arrives', async () => {
    for (const format of ['binary_little_endian', 'ascii']) {
      const file = activated((i) => (i % 8) / 8, format);
      const expected = await readGaussians(file, { plyValues: 'linear' });
      assertClose(expected.scales, scene.scales, { relative: 1e-4 }, 'scales');
      for (const source of [file, inChunks(file, () => 333)]) assert.deepEqual(await readGaussians(source), expected);
      assert.deepEqual(await readGaussians(file, { worker: true }), expected);
    }
  });

  test('is refused where its values leave doubt', async () => {
    await assert.rejects(
      convert(
        activated(() => 0.9),
        { type: 'spz' },
      ),
      { code: 'suspect-values', option: 'plyValues' },
    );
  });
});

describe('a streamed SOG', async () => {
  const noted = { ...scene, metadata: { comments: ['A note'] } };
  const path = await saveFiles(join(folder, 'levels'), writeStreamedSog([noted], { levels: 'auto' }));
  const index = JSON.parse(readFileSync(path, 'utf8'));

  test('has its comments in the index alone', () => {
    const part = JSON.parse(readFileSync(join(folder, 'levels', index.filenames[0]), 'utf8'));
    assert.deepEqual([index.comments, part.comments], [['A note'], undefined]);
  });

  test('whose finest level is empty is read at the next', async () => {
    const emptied = join(folder, 'levels/emptied.json');
    const withoutFinest = (key, value) => (key === 'lods' ? { 1: value[1] } : value);
    writeFileSync(emptied, JSON.stringify({ ...index, count: 2000, counts: [0, 2000] }, withoutFinest));
    assert.deepEqual([(await readGaussians(emptied)).count, (await inspect(emptied)).splats.count], [2000, 2000]);
    const again = await saveFiles(join(folder, 'again'), writeStreamedSog([emptied]));
    assert.deepEqual(JSON.parse(readFileSync(again, 'utf8')).counts, [2000]);
  });
});

test('a SOG 3 may have a palette of over 2^18 entries', async () => {
  const entries = 2 ** 18 + 64;
  const large = changedSog(await writeSplats(scene, { type: 'sog', version: 3 }), (meta, files) => {
    meta.shN.count = entries;
    files['shN_centroids.webp'] = flatWebp(192, entries / 64);
  });
  assert.equal((await readGaussians(large)).count, scene.count);
});
