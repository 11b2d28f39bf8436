import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { inspect, readGaussians } from 'splatpack';
import { awkward, awkwardBytes, expectedOf, watching } from '../../support/awkward.js';
import { assertClose, randomGaussians } from '../../support/gaussians.js';
import { gaussiansOfElement, parsePly, vertexElement, writePly } from '../../support/ply.js';
import { assertSameSplats } from '../formats/support.js';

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

  test('are not seen in the whole numbers of a voxel grid, and other integers are only suspected', async () => {
    const grid = { ...vertex, properties: ['x', 'y', 'z'].map((name) => column(name, 15360, 'ushort')) };
    assert.equal((await readGaussians(writePly([grid]))).positions[0], 15360);
    const { result, warnings } = await read(
      writePly([changed(({ name }) => name.startsWith('scale') && column(name, -2, 'short'))]),
    );
    assertClose([result.scales[0]], [Math.exp(-2)], { relative: 1e-6 });
    assert.match(String(warnings), /^suspect-values: scale_0 .*short/);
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
    assert.match(String(warnings), /^point-cloud: The PLY is a point cloud.*a default size and opacity/);
    assert.equal((await inspect(awkward('points-only.ply'))).problems[0].code, 'point-cloud');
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
