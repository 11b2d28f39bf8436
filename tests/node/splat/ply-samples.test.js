import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { AssetError, loadSplats, readGaussians } from 'splatpack';
import { dataPath, needsData } from '../../support/data.js';
import { assertClose, assertSameGaussians, splatAt } from '../../support/gaussians.js';
import { gaussiansOfElement, inChunks, parsePly, writePly } from '../../support/ply.js';
import { seededRandom } from '../../support/random.js';
import { sampleBytes } from '../../support/samples.js';
import { splatTransform } from '../../support/splat-transform.js';

const sample = (name) => new Uint8Array(readFileSync(dataPath(`splats/${name}`)));

describe('real PLY files', needsData(), () => {
  const folder = mkdtempSync(join(tmpdir(), 'splatpack-'));
  after(() => rmSync(folder, { recursive: true }));

  for (const name of [
    'playcanvas-engine/guitar.compressed.ply',
    'playcanvas-engine/test.ply',
    'converted/playbot3.compressed.ply',
    'converted/playbot5.compressed.ply',
    'converted/playbot5.ply',
    'converted/playbot5-quarter.ply',
  ]) {
    test(`${name} equals splat-transform's reading`, async () => {
      splatTransform(dataPath(`splats/${name}`), join(folder, 'plain.ply'));
      const [vertex] = parsePly(readFileSync(join(folder, 'plain.ply')));
      assertSameGaussians(await readGaussians(sample(name), { strict: true }), gaussiansOfElement(vertex));
    });
  }

  test('decimated splats keep their opacity above 1', async () => {
    assert.ok(Math.max(...(await readGaussians(sample('converted/playbot5-quarter.ply'))).opacities) > 1.05);
  });

  // splat-transform misreads ASCII, and refuses point clouds.
  test('an ASCII file equals its own text', async () => {
    const [header, body] = Buffer.from(sample('jsplat/unitCube-ascii.ply')).toString().split('end_header');
    const rows = body
      .trim()
      .split(/\s*\n/)
      .map((line) => line.split(/\s+/).map(Number));
    const properties = [...header.matchAll(/property \w+ (\w+)/g)].map(([, name], i) => ({
      name,
      values: rows.map((row) => row[i]),
    }));
    assertSameGaussians(
      await readGaussians(sample('jsplat/unitCube-ascii.ply')),
      gaussiansOfElement({ count: rows.length, properties }),
    );
  });

  test('a point cloud has its own positions and colours', async () => {
    const columns = Object.fromEntries(parsePly(sample('brush/init.ply'))[0].properties.map((p) => [p.name, p.values]));
    const { position, color } = splatAt(await readGaussians(sample('brush/init.ply')), 99);
    assert.deepEqual(position, [columns.x[99], columns.y[99], columns.z[99]]);
    assertClose(color, [columns.red[99] / 255, columns.green[99] / 255, columns.blue[99] / 255], { relative: 1e-6 });
  });
});

describe('compressed PLY', () => {
  const original = () => sampleBytes('toy.compressed.ply');
  const tables = () => Object.fromEntries(parsePly(original()).map((element) => [element.name, element]));
  const arrays = async (source, options) => ({
    ...(await readGaussians(source, { strict: true, ...options })),
    metadata: null,
  });
  const reversed = (element) => ({ ...element, properties: element.properties.toReversed() });

  test('reads alike in any order of tables and properties, with extras, in any chunks', async () => {
    const { chunk, vertex, sh } = tables();
    const extra = { name: 'label', type: 'uchar', values: Array(3000).fill(1) };
    const labelled = (element) => ({ ...element, properties: [extra, ...element.properties] });
    const other = { name: 'other', count: 7, properties: [extra] };
    const random = seededRandom(2);
    for (const elements of [
      [chunk, vertex, sh],
      [sh, vertex, chunk].map(reversed),
      [other, labelled(chunk), other, labelled(vertex), labelled(sh), other],
    ]) {
      const bytes = writePly(elements, { eol: '\r\n' });
      assert.deepEqual(await arrays(bytes), await arrays(original()));
      assert.deepEqual(await arrays(inChunks(bytes, () => 1 + Math.floor(random() * 3000))), await arrays(original()));
    }
  });

  test('loads with an sh element that has no properties, or at a lower degree', async () => {
    const { chunk, vertex, sh } = tables();
    assert.deepEqual(
      await arrays(writePly([chunk, vertex, { ...sh, properties: [] }])),
      await arrays(original(), { maxShDegree: 0 }),
    );
    assert.deepEqual(
      splatAt(await arrays(original(), { maxShDegree: 1 }), 2999).sh,
      splatAt(await arrays(original()), 2999).sh.slice(0, 9),
    );
  });

  test('with 12 chunk properties, has colours from 0 to 1', async () => {
    const { chunk, vertex } = tables();
    const { color, opacity } = splatAt(
      await arrays(writePly([{ ...chunk, properties: chunk.properties.slice(0, 12) }, vertex])),
      700,
    );
    const word = vertex.properties.find(({ name }) => name === 'packed_color').values[700];
    assertClose(
      [...color, opacity],
      [24, 16, 8, 0].map((shift) => ((word >>> shift) & 255) / 255),
      { relative: 1e-6 },
    );
  });

  test('refuses tables that do not agree', async () => {
    const { chunk, vertex, sh } = tables();
    for (const [elements, code, message] of [
      [[{ ...chunk, count: 11 }, vertex], 'invalid-header', /11 chunks of 256 cannot hold 3000/],
      [[chunk, vertex, { ...sh, count: 2999 }], 'invalid-header', /as many rows/],
      [[vertex], 'invalid-header', /"chunk"/],
      [[{ ...chunk, properties: chunk.properties.slice(0, 17) }, vertex], 'missing-property', /max_b/],
    ]) {
      await assert.rejects(loadSplats(writePly(elements)), { code, message });
    }
  });

  test('when damaged or cut, gives a result or an AssetError', async () => {
    const random = seededRandom(5);
    const whole = original();
    for (let round = 0; round < 300; round++) {
      const bytes = whole.slice(0, round % 4 === 0 ? random() * whole.length : undefined);
      bytes[Math.floor(random() * 2500)] = random() * 256;
      const loading = loadSplats(round % 2 ? bytes : inChunks(bytes, () => 50_000));
      await loading.catch((error) => assert.ok(error instanceof AssetError && error.code !== 'internal', error));
    }
    assert.equal((await loadSplats(whole)).count, 3000);
  });
});
