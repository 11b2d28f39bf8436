import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { inspect, loadSplats, readGaussians, renderSplats } from 'splatpack';
import { awkward, awkwardBytes, expectedOf, watching } from '../../support/awkward.js';
import { assertClose, randomGaussians } from '../../support/gaussians.js';
import { gaussiansOfElement, parsePly, vertexElement, writePly } from '../../support/ply.js';
import { seededRandom } from '../../support/random.js';
import { toy } from '../../support/toy.js';
import { assertSameSplats } from '../formats/support.js';
import { convert } from '../write/support.js';

const read = (source, options) => watching(readGaussians, source, options);
const vertex = vertexElement(randomGaussians(20, 1));
const changed = (change, element = vertex) => ({
  ...element,
  properties: element.properties.map((property) => ({ ...property, ...change(property) })),
});
const column = (name, value, type = 'float') => ({ name, type, values: Array(vertex.count).fill(value) });

describe('halves that are declared as ushort', () => {
  for (const worker of [false, true]) {
    test(`are read as halves, with a warning${worker ? ', in a worker' : ''}`, async () => {
      const { result, warnings } = await read(awkward('half-as-ushort.ply'), { worker });
      assertSameSplats(result, { count: 8, shDegree: 3, ...expectedOf('half-as-ushort.ply') });
      assert.match(String(warnings), /^rule-broken: [^:]*16-bit floats\.$/);
      await assert.rejects(readGaussians(awkward('half-as-ushort.ply'), { worker, strict: true }), {
        code: 'rule-broken',
      });
    });
  }

  test('may be the SH alone, in either byte order', async () => {
    const halves = changed(({ name }) => name.startsWith('f_rest') && column(name, 0xb800, 'ushort'));
    for (const format of ['binary_little_endian', 'binary_big_endian']) {
      const { result } = await read(writePly([halves], { format, eol: '\r\n', comments: ['café'] }));
      assertSameSplats(result, { ...gaussiansOfElement(vertex), sh: Array(180).fill(-0.5) });
      assert.deepEqual(result.metadata.comments, ['café']);
    }
  });

  test('are not seen in the whole numbers of a voxel grid', async () => {
    const grid = { ...vertex, properties: ['x', 'y', 'z'].map((name) => column(name, 15360, 'ushort')) };
    assert.equal((await readGaussians(writePly([grid]))).positions[0], 15360);
  });
});

describe('whole numbers, whose range the file does not state', () => {
  const withWhole = (start, value, type) =>
    writePly([changed(({ name }) => name.startsWith(start) && column(name, value, type))]);

  test('are refused in any family of properties, and in the opacity', async () => {
    for (const [start, type] of Object.entries({
      scale: 'short',
      f_dc: 'uchar',
      f_rest: 'char',
      rot: 'uchar',
      opacity: 'uchar',
    })) {
      const message = new RegExp(`whole numbers \\(${type}\\) in ${start}.*with floats`);
      await assert.rejects(readGaussians(withWhole(start, 2, type)), {
        code: 'suspect-values',
        option: 'plyValues',
        message,
      });
    }
  });

  test("are read as they are under plyValues: 'standard'", async () => {
    const { result, warnings } = await read(withWhole('scale', -2, 'short'), { plyValues: 'standard' });
    assertClose([result.scales[0]], [Math.exp(-2)], { relative: 1e-6 });
    assert.deepEqual(warnings, []);
  });

  test('need no range in signed rotations', async () => {
    const { result, warnings } = await read(withWhole('rot', -16384, 'short'));
    assertClose(result.rotations.slice(0, 4).map(Math.abs), [0.5, 0.5, 0.5, 0.5], { absolute: 1e-6 });
    assert.deepEqual(warnings, []);
  });
});

describe('doubles in map coordinates', () => {
  const scene = toy(600);
  function movedBy(offset) {
    const far = vertexElement(scene);
    Object.assign(far.properties[0], { type: 'double', values: far.properties[0].values.map((x) => x + offset) });
    return writePly([far]);
  }

  for (const worker of [false, true]) {
    test(`are refused by a load where rounding would show, with the remedy${worker ? ', in a worker' : ''}`, async () => {
      const message = /stripes\. Convert the file.*allowLoss/;
      await assert.rejects(loadSplats(movedBy(4507000), { worker }), { code: 'visible-loss', message });
      const { result, warnings } = await read(movedBy(4507000), { worker, allowLoss: true });
      assert.deepEqual([result.count, warnings.length], [scene.count, 1]);
      assert.match(warnings[0], /^precision-lost/);
    });
  }

  test('load where it would not show, and can always be inspected and converted', async () => {
    assert.deepEqual((await read(movedBy(4507))).warnings, []);
    const { splats, problems } = await inspect(movedBy(4507000), { measureLoss: false });
    assert.deepEqual(
      [splats.count, problems[0].severity, problems[0].code],
      [scene.count, 'warning', 'precision-lost'],
    );
    assert.equal((await loadSplats(await convert(movedBy(4507000), { type: 'spz' }))).count, scene.count);
  });
});

describe('properties that a point-cloud editor has prefixed', () => {
  for (const worker of [false, true]) {
    test(`are the splats, SH included${worker ? ', in a worker' : ''}`, async () => {
      const { result, warnings } = await read(awkward('cloudcompare-scalar.ply'), { worker, strict: true });
      assertSameSplats(result, { count: 8, ...expectedOf('cloudcompare-scalar.ply') });
      assert.deepEqual(warnings, []);
    });
  }

  test('may have piled up, differently for each', async () => {
    const prefixes = ['scal_', 'scalar_scal_', 'Scalar_scalar_scalar_', ''];
    let next = 0;
    const piled = changed(({ name }) => name.length > 2 && { name: prefixes[next++ % 4] + name });
    for (const format of ['ascii', 'binary_little_endian']) {
      assertSameSplats(await readGaussians(writePly([piled], { format })), gaussiansOfElement(vertex));
    }
  });

  test('yield to the plain name, and do not make splats of a cloud that has one such field', async () => {
    const both = { ...vertex, properties: [column('scalar_opacity', 9), ...vertex.properties] };
    assertSameSplats(await readGaussians(writePly([both])), gaussiansOfElement(vertex));
    const cloud = { ...vertex, properties: [...vertex.properties.slice(0, 3), column('scalar_scale_0', 9)] };
    assert.match(String((await read(writePly([cloud]))).warnings), /^point-cloud/);
  });
});

describe('a PLY without splats', () => {
  test('says that it is a point cloud, and is no error under strict', async () => {
    const { result, warnings } = await read(awkward('points-only.ply'), { strict: true });
    assert.equal(result.count, 8);
    assert.match(
      String(warnings),
      /^point-cloud: The PLY is a point cloud.*opaque, round splat of size [\d.]+, from the spacing/,
    );
    assert.equal((await inspect(awkward('points-only.ply'))).problems[0].code, 'point-cloud');
  });

  /** A file of `count` points, where `at(i)` gives x and y. Padding makes its rows long. */
  function cloudOf(count, at, { type = 'float', padding = 0 } = {}) {
    const Values = type === 'float' ? Float32Array : Float64Array;
    const names = ['x', 'y', 'z', ...Array.from({ length: padding }, (_, i) => `unused_${i}`)];
    const rows = new Values(count * names.length);
    for (let i = 0; i < count; i++) rows.set(at(i), i * names.length);
    const properties = names.map((name) => `property ${type} ${name}\n`).join('');
    const header = `ply\nformat binary_little_endian 1.0\nelement vertex ${count}\n${properties}end_header\n`;
    return Buffer.concat([Buffer.from(header), new Uint8Array(rows.buffer)]);
  }
  const onGrid =
    (side, step, x = 0) =>
    (i) => [x + step * (i % side), step * Math.floor(i / side)];
  const sizeIn = async (file, options) => (await readGaussians(file, options)).scales[0];

  test('has splats of 0.6 times the spacing of its points, in any unit, however it is read', async () => {
    for (const step of [1e-4, 1, 500]) {
      const file = cloudOf(900, onGrid(30, step));
      const sizes = [
        await sizeIn(file),
        await sizeIn(file, { worker: true }),
        await sizeIn(await convert(file, { type: 'ply' })),
      ];
      assertClose(sizes, Array(3).fill(0.6 * step), { relative: 0.01 });
    }
    const far = cloudOf(900, onGrid(30, 0.01, 4507000), { type: 'double' });
    assertClose([await sizeIn(await convert(far, { type: 'glb' }))], [0.006], { relative: 0.01 });
  });

  test('is drawn as a closed surface, in millimetres too', async () => {
    const camera = { position: [14500, -14500, 1000], target: [14500, -14500, 0], orthographicHeight: 10000 };
    const { data } = await renderSplats(cloudOf(900, onGrid(30, 1000)), { camera, width: 64, height: 64 });
    assert.ok(Math.min(...data) > 230, `${Math.min(...data)}`);
  });

  test('that is too long to measure whole gets the size of all its points, in order or shuffled', async () => {
    const random = seededRandom(5);
    // About a quarter of these rows are measured.
    for (const at of [onGrid(256, 1), () => [256 * random(), 256 * random()]])
      assertClose([await sizeIn(cloudOf(65536, at, { padding: 125 }))], [0.6], { relative: 0.15 });
  });

  test('gets a size when it has one point, or its points coincide', async () => {
    for (const count of [1, 5]) assertClose([await sizeIn(cloudOf(count, () => [1, 2]))], [0.01], { relative: 1e-5 });
  });

  test('says that it is a mesh only if it has faces', async () => {
    const [points] = parsePly(awkwardBytes('points-only.ply'));
    const properties = [{ name: 'vertex_indices', lengthType: 'uchar', type: 'int', values: [[0, 1, 2]] }];
    const warningOf = async (count) =>
      String((await read(writePly([points, { name: 'face', count, properties }]))).warnings);
    assert.match(await warningOf(1), /^point-cloud: The PLY is a mesh/);
    assert.match(await warningOf(0), /^point-cloud: The PLY is a point cloud/);
  });
});

describe('sizes and opacities in place of their logarithms and logits', () => {
  const [stored] = parsePly(awkwardBytes('activated.ply'));
  const valuesOf = (name) => stored.properties.find((property) => property.name === name).values;

  for (const worker of [false, true]) {
    test(`are read so, with a warning, unless plyValues decides${worker ? ', in a worker' : ''}`, async () => {
      const { result, warnings } = await read(awkward('activated.ply'), { worker, strict: true });
      const scales = valuesOf('scale_0').flatMap((x, i) => [x, valuesOf('scale_1')[i], valuesOf('scale_2')[i]]);
      assertSameSplats(result, { ...gaussiansOfElement(stored), scales, opacities: valuesOf('opacity') });
      assert.match(String(warnings), /^suspect-values: .*plyValues as 'standard'/);
      assert.deepEqual(await read(awkward('activated.ply'), { worker, plyValues: 'linear' }), { result, warnings: [] });

      const standard = await read(awkward('activated.ply'), { worker, plyValues: 'standard' });
      assertSameSplats(standard.result, gaussiansOfElement(stored));
      assert.deepEqual(standard.warnings, []);
    });

    test(`are put in doubt by the last of many splats${worker ? ', in a worker' : ''}`, async () => {
      const bytes = Buffer.from(awkwardBytes('activated.ply'));
      const rows = bytes.subarray(-8 * 56);
      const header = bytes.toString('latin1', 0, bytes.length - rows.length).replace('vertex 8', 'vertex 40000');
      const many = Buffer.concat([Buffer.from(header), ...Array(5000).fill(rows)]);
      assert.equal((await read(many, { worker })).warnings.length, 1);
      many.writeFloatLE(-3, many.length - 5 * 4);
      await assert.rejects(read(many, { worker }), { code: 'suspect-values' });
    });
  }

  test('are found in ASCII too, and discs stay flat', async () => {
    const discs = { ...stored, properties: stored.properties.filter(({ name }) => name !== 'scale_2') };
    const file = writePly([discs], { format: 'ascii' });
    assert.match(String((await read(file)).warnings), /^suspect-values/);
    const { scales } = await readGaussians(file, { plyValues: 'linear' });
    assertClose(scales.slice(0, 3), [valuesOf('scale_0')[0], valuesOf('scale_1')[0], 0], { relative: 1e-6 });
    await assert.rejects(readGaussians(file, { plyValues: 'log' }), TypeError);
  });
});
