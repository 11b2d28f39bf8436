// Values at and past the edges of each type, and what a file says about itself.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { unzipSync } from 'fflate';
import { convertSplats, readGaussians, writeSplats } from 'splatpack';
import { assertClose } from '../../support/gaussians.js';
import { parsePly } from '../../support/ply.js';
import { seededRandom } from '../../support/random.js';
import { assertSameLattice, convert, latticeScene, writeWithWarnings } from './support.js';

const TYPES = ['ply', 'compressed-ply', 'spz', 'splat', 'ksplat', 'sog', 'glb'];
const LOOSE = { position: 0.02, rotation: 2, scale: 0.04, color: 0.01, opacity: 0.005, sh: 0.07 };

async function roundTrip(scene, options) {
  const { bytes, warnings } = await writeWithWarnings(scene, options);
  const read = await readGaussians(bytes, { type: options.type, axes: scene.axes, onWarning: assert.fail });
  return { bytes, warnings, read };
}

const columnOf = (element, name) => element.properties.find((property) => property.name === name).values;

for (const type of TYPES) {
  test(`${type}: opaque, clear, flat and invalid splats stay finite, and leave the others intact`, async () => {
    const scene = latticeScene(300, 0, 'RUB');
    scene.opacities.set([1, 0]);
    scene.scales[3 * 2 + 2] = 0;
    scene.colors[3 * 299] = Number.NaN;
    const { read, warnings } = await roundTrip(scene, { type });
    assert.match(warnings.find(({ code }) => code === 'invalid-splats').message, /^1 of 300 /);
    const indexOf = (i) =>
      read.opacities.findIndex((_, j) =>
        [0, 1, 2].every((c) => Math.abs(read.positions[3 * j + c] - scene.positions[3 * i + c]) < 0.1),
      );
    assert.equal(read.opacities[indexOf(0)], 1);
    assert.ok(read.opacities[indexOf(1)] < 1e-9);
    assert.ok(read.scales[3 * indexOf(2) + 2] < 5e-5);
    assert.equal(
      read.opacities.filter((opacity) => opacity < 1e-9).length,
      2 + scene.opacities.filter((a) => a > 0 && a < 0.5 / 255 && !['ply', 'glb'].includes(type)).length,
    );
    // A splat with α = 0 still has its RGB, which a careless WebP encoder discards.
    for (const i of [1, 3, 298]) {
      const j = indexOf(i);
      assertClose(read.colors.subarray(3 * j, 3 * j + 3), scene.colors.subarray(3 * i, 3 * i + 3), { absolute: 0.01 });
    }
  });

  test(`${type}: converts to its own axes and back, and a file, a stream and arrays give the same bytes`, async () => {
    const scene = latticeScene(2500, 1, 'RUF');
    const settings = { type, ...(type === 'sog' && { paletteSize: 4096 }) };
    assertSameLattice((await roundTrip(scene, settings)).read, scene, LOOSE);
    const file = await writeSplats(scene, { type: 'ply' });
    const options = { ...settings, crop: { min: [-8, -8, -8], max: [8, 8, 6] } };
    const [again, once] = [await convert(file, options), await convert(new Blob([file]).stream(), options)];
    assert.ok(Buffer.from(again).equals(once));
    assert.equal(
      (await readGaussians(once, { type })).count,
      (await readGaussians(file)).positions.filter((z, i) => i % 3 === 2 && z <= 6).length,
    );
  });

  test(`${type}: huge values never wrap`, async () => {
    const scene = latticeScene(9, 1);
    for (const name of ['positions', 'colors', 'scales', 'sh']) scene[name][0] = 1e30;
    const { read } = await roundTrip(scene, { type, allowLoss: true });
    for (const [name, min] of [
      ['positions', 8e6],
      ['colors', 0.999],
      ['scales', 300],
      ['sh', 0.98],
    ]) {
      if (read[name]) assert.ok(read[name].every(Number.isFinite) && Math.max(...read[name]) >= min, name);
    }
  });
}

test('PLY has finite numbers for α = 1, α = 0 and no thickness', async () => {
  const scene = latticeScene(3, 0);
  scene.opacities.set([1, 0]);
  scene.scales[8] = 0;
  const [vertex] = parsePly(await writeSplats(scene, { type: 'ply' }));
  assert.ok(vertex.properties.every(({ values }) => values.every(Number.isFinite)));
});

test('one warning counts the clamped values of each attribute', async () => {
  const scene = latticeScene(301, 1);
  scene.sh.set([1.5, -2, 3]);
  scene.colors[902] = 9;
  scene.opacities[7] = scene.opacities[300] = 1.4;
  const { warnings } = await writeWithWarnings(scene, { type: 'spz' });
  const message = '6 values were clamped to fit SPZ: 1 colour, 2 opacity, 3 SH.';
  assert.deepEqual(warnings, [{ code: 'values-clamped', path: '', message }]);
});

test('α above 1 is kept by PLY and SOG 3, and clamped with a warning by the rest', async () => {
  const scene = latticeScene(5, 0);
  const peak = 1.75;
  scene.opacities.set([1.25, peak]);
  const source = await writeSplats(scene, { type: 'ply' });
  for (const options of [
    ...TYPES.map((type) => ({ type })),
    { type: 'sog', version: 2 },
    { type: 'ply', linearOpacity: false },
  ]) {
    const warnings = [];
    const bytes = await convert(source, { ...options, onWarning: ({ message }) => warnings.push(message) });
    const max =
      options.type === 'sog' && !options.version
        ? 1.5625
        : options.type === 'ply' && !('linearOpacity' in options)
          ? peak
          : 1;
    assertClose([Math.max(...(await readGaussians(bytes, { type: options.type })).opacities)], [Math.min(max, peak)], {
      absolute: 0.007,
    });
    assert.equal(/\d+ opacity/.test(warnings.join()), max < peak, JSON.stringify(options));
  }
});

test('SPZ takes fewer fractional bits for x = 2500, and more for a tiny scene', async () => {
  const scene = latticeScene(5, 0, 'RUB');
  scene.positions[0] = 2500;
  const { bytes, read, warnings } = await roundTrip(scene, { type: 'spz' });
  assert.deepEqual([bytes[13], read.positions[0], warnings], [11, 2500, []]);
  scene.positions = scene.positions.map((value) => value * 1e-6);
  assertClose((await roundTrip(scene, { type: 'spz' })).read.positions, scene.positions, { absolute: 2e-6 });
});

test('the chunks of a compressed PLY are compact in a scene of 1000 × 1 × 1000 with an outlier', async () => {
  const count = 65536;
  const random = seededRandom(3);
  const ones = (width) => new Float32Array(width * count).fill(1);
  const positions = ones(3).map((_, i) => random() * (i % 3 === 1 ? 1 : 1000));
  positions[0] = 1e7;
  const scene = { count, positions, rotations: ones(4), scales: ones(3), colors: ones(3), opacities: ones(1) };
  const [chunk] = parsePly(await writeSplats(scene, { type: 'compressed-ply' }));
  const sides = (axis) => columnOf(chunk, `max_${axis}`).map((high, i) => high - columnOf(chunk, `min_${axis}`)[i]);
  // 256 squares would have sides of 62.5. Only the chunks near the outlier in the tree are long.
  const longest = sides('x').map((x, i) => Math.max(x, sides('z')[i]));
  assert.ok(longest.filter((side) => side > 140).length <= 8, `${longest.filter((side) => side > 140)}`);
});

test('the SH palette finds clusters that are there', async () => {
  const random = seededRandom(5);
  const scene = latticeScene(4000, 2);
  const centres = Array.from({ length: 100 }, () => Array.from({ length: 24 }, () => random() - 0.5));
  scene.sh = scene.sh.map((_, i) => centres[Math.floor(i / 24) % 100][i % 24] + 0.02 * (random() - 0.5));
  const { bytes, read } = await roundTrip(scene, { type: 'sog', paletteSize: 256 });
  assert.ok(JSON.parse(Buffer.from(unzipSync(bytes)['meta.json'])).shN.count <= 256);
  assertSameLattice(read, scene, { ...LOOSE, sh: 0.03 });
});

for (const type of ['ply', 'compressed-ply', 'sog']) {
  test(`${type}: records traits, keeps comments on one line and drops the stale ones`, async () => {
    const comments = [
      'Vertical Axis: z',
      'splatpack axes LUF',
      'SplatRenderMode: default',
      'é\nelement face 9\r\nend_header',
    ];
    const scene = { ...latticeScene(20, 0, 'RFU'), antialiased: true, colorSpace: 'linear', metadata: { comments } };
    const read = await readGaussians(await writeSplats(scene, { type, axes: 'RUB' }));
    assert.deepEqual([read.axes, read.antialiased, read.colorSpace], ['RUB', true, 'linear']);
    assert.match(read.metadata.comments[0], /^é element face 9 end.header$/);
    const plain = await readGaussians(await writeSplats({ ...read, antialiased: false, colorSpace: 'srgb' }, { type }));
    assert.deepEqual(
      [plain.axes, plain.antialiased, plain.colorSpace, plain.metadata.comments.length],
      ['RDF', false, 'srgb', 1],
    );
  });
}

test('axes that a file will not be read in are warned of', async () => {
  for (const type of TYPES) {
    for (const axes of ['RDF', 'LUF', 'URF']) {
      const { bytes, warnings } = await writeWithWarnings(latticeScene(4, 0), { type, axes });
      const read = await readGaussians(bytes, { type });
      const expected =
        read.axes === axes ? [] : [`cannot record the axes ${axes}, so readers will take them for ${read.axes}.`];
      assert.deepEqual(
        warnings.map(({ message }) => message.replace(/^\S+ /, '')),
        expected,
      );
    }
  }
});

test("a fault in the input's type names sourceType, since type is the output's", async () => {
  const file = await writeSplats(latticeScene(4, 0), { type: 'splat' });
  await assert.rejects(convert(file, { type: 'ply' }), /Pass sourceType as 'splat'/);
  await assert.rejects(convert(file, { type: 'ply', sourceType: 'obj' }), /^TypeError: sourceType must be/);
  await assert.rejects(convert(file, { type: 'ply', sourceType: 'spz' }), /Leave sourceType out/);
});

test('a scene with no splats is a PLY, and is refused by the types that need one', async () => {
  const options = { crop: { min: [99, 99, 99], max: [100, 100, 100] } };
  for (const type of TYPES) {
    const writing = writeSplats(latticeScene(10, 1), { ...options, type });
    if (type.endsWith('ply')) assert.equal((await readGaussians(await writing)).count, 0);
    else await assert.rejects(writing, { name: 'AssetError', code: 'invalid-data' });
  }
});

test('wrong arguments are TypeErrors', async () => {
  const scene = latticeScene(4, 0);
  for (const options of [
    undefined,
    {},
    { type: 'obj' },
    { type: 'spz', version: 2 },
    { type: 'ply', version: 3 },
    { type: 'sog', paletteSize: 65537 },
    { type: 'ply', axes: 'XYZ' },
  ]) {
    await assert.rejects(writeSplats(scene, options), TypeError);
  }
  await assert.rejects(writeSplats({ ...scene, count: 5 }, { type: 'ply' }), TypeError);
  await assert.rejects(writeSplats('scene.ply', { type: 'ply' }), TypeError);
  assert.throws(() => convertSplats('scene.ply'), TypeError);
});

test('a conversion reads no further than it must, and cancelling it closes the source', async () => {
  const rows = (await writeSplats(latticeScene(2048, 0), { type: 'ply' })).subarray(-2048 * 68);
  const header = Buffer.from(await writeSplats(latticeScene(1, 0), { type: 'ply' }))
    .subarray(0, -68)
    .toString();
  for (const type of ['ply', 'splat']) {
    let batches = 0;
    const closed = {};
    const ended = new Promise((resolve) => Object.assign(closed, { resolve }));
    async function* endless() {
      try {
        yield Buffer.from(header.replace('vertex 1', 'vertex 50000000'));
        for (; ; batches++) yield rows;
      } finally {
        closed.resolve();
      }
    }
    const reader = convertSplats(endless(), { type }).getReader();
    for (let i = 0; i < 60; i++) await reader.read();
    assert.ok(batches >= 58 && batches <= 64, `${batches} batches were read`);
    await reader.cancel();
    await ended;
  }
});

test('an abort and a cut file reject the stream, and the next conversion works', async () => {
  const file = await writeSplats(latticeScene(4000, 1), { type: 'ply' });
  const controller = new AbortController();
  const reason = new Error('enough');
  await assert.rejects(
    convert(file, { type: 'sog', signal: controller.signal, onProgress: () => controller.abort(reason) }),
    reason,
  );
  await assert.rejects(convert(new Blob([file.subarray(0, -99)]).stream(), { type: 'spz' }), { code: 'truncated' });
  const progress = [];
  await convert(file, { type: 'glb', onProgress: (step) => progress.push(step) });
  assert.deepEqual(progress.at(-1), { loaded: 2 * file.length, total: 2 * file.length, fraction: 1 });
});
