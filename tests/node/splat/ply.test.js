import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { decodeSplats, loadSplats, readGaussians, streamGaussians } from 'splatpack';
import { assertClose, assertSameGaussians, randomGaussians, splatAt } from '../../support/gaussians.js';
import { inChunks, vertexElement, writePly } from '../../support/ply.js';
import { seededRandom } from '../../support/random.js';

const scene = randomGaussians(300, 2);
const vertex = vertexElement(scene);
const clean = await readGaussians(writePly([vertex]));

const column = (name, type, value, count = vertex.count) => ({
  name,
  type,
  values: Array.from({ length: count }, (_, i) => value(i)),
});
const changed = (change, element = vertex) => ({ ...element, properties: change(element.properties) });
const without = (pattern) => changed((all) => all.filter(({ name }) => !pattern.test(name)));
const plus = (...more) => changed((all) => [...more, ...all]);
/** `vertex` with some values of splat 1 replaced. */
const withValues = (values) =>
  changed((all) => all.map((p) => (p.name in values ? { ...p, values: p.values.with(1, values[p.name]) } : p)));
const lists = (count) => ({ ...column('indices', 'int', (i) => Array(i % 5).fill(i), count), lengthType: 'uchar' });
const faces = { name: 'face', count: 40, properties: [lists(40), column('flag', 'short', () => 10, 40)] };

async function readWithWarnings(source, options) {
  const warnings = [];
  return { ...(await readGaussians(source, { ...options, onWarning: (warning) => warnings.push(warning) })), warnings };
}

test('every count and degree reads as the Gaussians that were written', async () => {
  for (const [i, count] of [0, 1, 3, 5, 255, 256, 257, 2049].entries()) {
    const gaussians = randomGaussians(count, [0, 5, 4, 1, 2, 3, 1, 0][i], i);
    assertSameGaussians(await readGaussians(writePly([vertexElement(gaussians)])), gaussians);
  }
});

describe('reads as the clean file, whole or in chunks of any size:', () => {
  const random = seededRandom(7);
  const shuffled = changed((all) =>
    all
      .map((p) => [random(), p])
      .sort(([a], [b]) => a - b)
      .map(([, p]) => p),
  );
  const header = (editHeader) => writePly([vertex], { editHeader });
  for (const [name, bytes] of Object.entries({
    CRLF: writePly([vertex], { eol: '\r\n' }),
    'CR alone': writePly([vertex], { eol: '\r' }),
    'a BOM': header((text) => `\ufeff${text}`),
    'upper case': header((text) => text.toUpperCase()),
    'padded counts, tabs and blank lines': header((text) =>
      text.replace('vertex ', 'vertex     ').replaceAll('\n', ' \t\n').replace('\nproperty', '\n\n\tproperty'),
    ),
    'sized type names': header((text) => text.replaceAll('float', 'float32')),
    'comments between properties': header((text) =>
      text.replace('property float y', 'comment end_header is near\nobj_info é\nproperty float y'),
    ),
    'a long header': header((text) => text.replace('element', `${'comment padding\n'.repeat(3000)}element`)),
    'big-endian': writePly([vertex], { format: 'binary_big_endian' }),
    ASCII: writePly([vertex], { format: 'ascii' }),
    'ASCII with CRLF and no last line end': writePly([vertex], { format: 'ascii', eol: '\r\n' }).subarray(0, -2),
    'ASCII with lists and other elements': writePly([faces, plus(lists()), faces], { format: 'ascii' }),
    'shuffled properties': writePly([shuffled]),
    'extra properties that unalign the rows': writePly([
      plus(
        column('label', 'uchar', () => 10),
        column('time', 'double', () => 1e300),
      ),
    ]),
    'red, green and blue beside f_dc': writePly([
      plus(...['red', 'green', 'blue'].map((c) => column(c, 'uchar', () => 9))),
    ]),
    'a list in each vertex': writePly([plus(lists())]),
    'elements before and after': writePly([faces, { name: 'void', count: 1e15, properties: [] }, vertex, faces]),
    'an empty face element': writePly([vertex, { ...faces, count: 0 }]),
    doubles: writePly([changed((all) => all.map((p) => ({ ...p, type: 'double' })))]),
  })) {
    test(name, async () => {
      for (const source of [bytes, inChunks(bytes, () => 1 + Math.floor(random() ** 4 * 5000))]) {
        const { metadata, warnings, ...read } = await readWithWarnings(source);
        assert.deepEqual({ ...read, metadata: clean.metadata }, clean);
        assert.deepEqual(warnings, []);
      }
    });
  }

  test('a first data byte of 0A or 0D, even a byte at a time', async () => {
    for (const [eol, byte] of [
      ['\n', 10],
      ['\n', 13],
      ['\r\n', 10],
      ['\r', 10],
    ]) {
      const three = vertexElement(randomGaussians(3));
      const bytes = writePly([changed((all) => [column('first', 'uchar', () => byte, 3), ...all], three)], { eol });
      assert.deepEqual(await readGaussians(inChunks(bytes, () => 1)), await readGaussians(writePly([three])));
    }
  });

  test('at a lower SH degree, in order or shuffled', async () => {
    for (const element of [vertex, shuffled]) {
      const lower = await readGaussians(writePly([element]), { maxShDegree: 1 });
      assert.deepEqual(splatAt(lower, 299).sh, splatAt(clean, 299).sh.slice(0, 9));
    }
  });
});

describe('values', () => {
  const second = async (element, format) =>
    splatAt(await readGaussians(writePly([element], { format }), { strict: true }), 1);

  test('infinite logits and a scale of -∞ are valid, in binary and ASCII', async () => {
    for (const format of ['binary_little_endian', 'ascii']) {
      const flat = await second(withValues({ opacity: Infinity, scale_2: -Infinity }), format);
      assert.deepEqual([flat.opacity, flat.scale[2]], [1, 0]);
      assert.equal((await second(withValues({ opacity: -Infinity }), format)).opacity, 0);
    }
  });

  test('a file without scale_2 is flat, whatever its comments say', async () => {
    const flat = await readGaussians(writePly([without(/scale_2/)], { comments: ['SplatRenderMode: mip'] }));
    assert.deepEqual(
      flat.scales,
      clean.scales.map((scale, i) => (i % 3 === 2 ? 0 : scale)),
    );
    assert.equal(flat.antialiased, false);
  });

  test('a zero quaternion is the identity, and a tiny or huge one is normalised', async () => {
    const rotation = async (value) =>
      (await second(withValues({ rot_0: 0, rot_1: value, rot_2: 0, rot_3: 0 }))).rotation;
    assert.deepEqual(
      [await rotation(0), await rotation(1e-30), await rotation(-1e30)],
      [
        [0, 0, 0, 1],
        [1, 0, 0, 0],
        [-1, 0, 0, 0],
      ],
    );
  });

  test('opacity_linear is α itself, and outranks opacity', async () => {
    assert.equal((await second(plus(column('opacity_linear', 'float', () => 1.25)))).opacity, 1.25);
  });

  test('filter_3D widens each axis and keeps the total opacity', async () => {
    const { scale, opacity } = splatAt(clean, 1);
    const widened = scale.map((s) => Math.hypot(s, 0.25));
    const filtered = await second(plus(column('filter_3D', 'float', () => 0.25)));
    assertClose(
      [...filtered.scale, filtered.opacity],
      [...widened, scale.reduce((a, s, i) => (a * s) / widened[i], opacity)],
      { relative: 3e-6 },
    );
  });

  test('a point cloud has its colours, no rotation and round splats', async () => {
    const colors = ['red', 'green', 'blue', 'alpha'].map((name, i) => column(name, 'uchar', () => 51 * (i + 1)));
    const point = await second(changed((all) => [...all.slice(0, 3), ...colors]));
    assertClose(
      [...point.color, point.opacity, ...point.rotation, ...point.scale.map((scale) => scale / point.scale[0])],
      [0.2, 0.4, 0.6, 0.8, 0, 0, 0, 1, 1, 1, 1],
      { relative: 1e-6 },
    );
    assert.deepEqual((await second(changed((all) => all.slice(0, 3)))).color, [1, 1, 1]);
  });

  test('integer columns are converted by their type', async () => {
    const xyz = [column('x', 'char', () => -5), column('y', 'ushort', () => 65000), column('z', 'int', () => -70000)];
    assert.deepEqual(
      (
        await second(
          changed((all) => [...xyz, ...all.slice(3)]),
          'binary_big_endian',
        )
      ).position,
      [-5, 65000, -70000],
    );
  });

  test('map coordinates that f32 cannot hold get a warning', async () => {
    const far = changed((all) => [column('x', 'double', () => 4_500_000.123), ...all.slice(1)]);
    assert.deepEqual(
      (await readWithWarnings(writePly([far]))).warnings.map(({ code }) => code),
      ['precision-lost'],
    );
  });

  for (const values of [
    { x: NaN },
    { z: -Infinity },
    { f_dc_1: NaN },
    { f_rest_23: NaN },
    { opacity: NaN },
    { scale_0: Infinity },
    { scale_1: NaN },
    { rot_2: NaN },
  ]) {
    test(`${Object.entries(values)} hides one splat, leaves the others and the bounds intact, and warns once`, async () => {
      const bytes = writePly([withValues({ y: 1e9, ...values })]);
      const read = await readWithWarnings(bytes);
      assert.deepEqual(
        read.warnings.map(({ code, message }) => [code, message.slice(0, 8)]),
        [['invalid-splats', '1 of 300']],
      );
      assert.equal(read.opacities[1], 0);
      assert.ok(Object.values(splatAt(read, 1)).flat().every(Number.isFinite));
      for (const i of [0, 2, 3, 299]) assert.deepEqual(splatAt(read, i), splatAt(clean, i));
      const splats = await loadSplats(bytes);
      assert.equal(splats.bounds.max[1], Math.max(...scene.positions.filter((_, n) => n % 3 === 1 && n !== 4)));
      assert.equal((await decodeSplats(splats)).opacities[1], 0);
      await assert.rejects(loadSplats(bytes, { strict: true }), { code: 'invalid-splats' });
    });
  }
});

test('comments are kept, and give the axes and the antialiased flag', async () => {
  for (const [comments, axes, antialiased] of [
    [[], 'RDF', false],
    [['splatrendermode: MIP', 'Vertical Axis: z', '<b>ünï</b>'], 'RFU', true],
    [['SplatRenderMode: mip', 'SplatRenderMode: default', 'Vertical axis: y'], 'RDF', false],
    [['antialiased 1', 'Vertical axis: z'], 'RBD', true],
    [['postshot.anti_aliasing=1', 'Vertical axis: 0.02 0.99 -0.1'], 'RUB', true],
  ]) {
    const read = await loadSplats(writePly([vertex], { comments, eol: '\r\n' }));
    assert.deepEqual([read.metadata.comments, read.axes, read.antialiased], [comments, axes, antialiased]);
  }
});

test('streamGaussians gives the file in blocks that the caller keeps', async () => {
  const bytes = writePly([vertexElement(randomGaussians(17_000))]);
  const blocks = [];
  for await (const block of streamGaussians(bytes)) blocks.push(block);
  assert.deepEqual(
    blocks.map(({ count }) => count),
    [16384, 616],
  );
  assert.deepEqual(
    Buffer.concat(blocks.map(({ scales }) => Buffer.from(scales.buffer))),
    Buffer.from((await readGaussians(bytes)).scales.buffer),
  );
});

describe('refuses', () => {
  const good = writePly([vertex]);
  const header = (from, to, format) => writePly([vertex], { format, editHeader: (text) => text.replace(from, to) });
  const ascii = (from, to) =>
    Buffer.from(
      Buffer.from(writePly([vertex], { format: 'ascii', eol: '\r\n' }))
        .toString()
        .replace(from, to),
    );
  for (const [name, bytes, code, path, message] of [
    ['a file cut short', good.subarray(0, -1), 'truncated', `byte ${good.length - 1}`, /300 splats/],
    ['a header cut short', good.subarray(0, 99), 'truncated', 'byte 99', /end_header/],
    ['an unknown format', header('binary_little_endian', 'binary'), 'invalid-header', 'line 2', /format/],
    ['an unknown type', header('float y', 'real y'), 'invalid-header', 'line 5', /unknown type/],
    ['a negative count', header('300', '-3'), 'invalid-header', 'line 3', /whole number/],
    [
      'a control character, without repeating it',
      header('property float y', '\x1b[2J'),
      'invalid-header',
      'line 5',
      /"\\x1b\[2J"/,
    ],
    ['a property declared twice', header('float nx', 'float x'), 'invalid-header', 'line 4', /twice/],
    ['a missing property', writePly([without(/rot_3/)]), 'missing-property', 'line 3', /rot_3/],
    ['a gap in the SH', header('f_rest_5\n', 'f_rest_99\n'), 'missing-property', 'line 3', /f_rest_5/],
    ['part of an SH degree', writePly([without(/f_rest_23/)]), 'invalid-header', 'line 3', /23 f_rest/],
    ['a file without vertices', writePly([faces]), 'missing-property', '', /vertex/],
    [
      'a codebook PLY',
      writePly([vertex, { ...faces, name: 'codebook_centers' }]),
      'unsupported-feature',
      '',
      /Codebook PLY/,
    ],
    ['a count past 64 bits', header('300', '9'.repeat(30)), 'limit-exceeded', '', /limits\.splats/],
    ['more splats than its bytes can hold', header('300', '60000000'), 'truncated', /^byte/, /60000000 splats/],
    ['a decimal comma', ascii(/(end_header\r\n.*\r\n.*?)\./, '$1,'), 'invalid-data', 'line 47', /decimal points/],
    ['an ASCII row with a value too few', ascii(/(end_header\r\n)\S+ /, '$1'), 'invalid-data', 'line 46', /too few/],
    [
      'an ASCII row with a value too many',
      ascii('end_header\r\n', 'end_header\r\n1 '),
      'invalid-data',
      'line 46',
      /too many/,
    ],
    ['an HTML page', Buffer.from('\n<!DOCTYPE html><title>404</title>'), 'not-an-asset', '', /HTML/],
    [
      'a Git LFS pointer',
      Buffer.from('version https://git-lfs.github.com/spec/v1\noid sha256:0\n'),
      'not-an-asset',
      '',
      /git lfs pull/,
    ],
    ['an empty file', new Uint8Array(), 'not-an-asset', '', /empty/],
    ['noise', Buffer.from('hello, world'), 'unknown-type', '', /type/],
  ]) {
    test(name, () => assert.rejects(loadSplats(bytes), { name: 'AssetError', code, path, message }));
  }

  test('a stream that ends early, naming the row', () =>
    assert.rejects(loadSplats(inChunks(good.subarray(0, -200), () => 999)), {
      code: 'truncated',
      message: /298 of the 300/,
    }));

  test('bytes past the declared count only under strict', async () => {
    const understated = header('300', '299');
    assert.deepEqual(
      (await readWithWarnings(understated)).warnings.map(({ code }) => code),
      ['trailing-data'],
    );
    await assert.rejects(loadSplats(understated, { strict: true }), { code: 'trailing-data' });
  });
});
