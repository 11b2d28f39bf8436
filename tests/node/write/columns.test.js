// What a PLY has beside its Gaussians, and what each conversion says that it drops.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { mergeGaussians, readGaussians, writeSplats, writeStreamedSog } from 'splatpack';
import { assertClose } from '../../support/gaussians.js';
import { inChunks, parsePly, vertexElement, writePly } from '../../support/ply.js';
import {
  codesOf,
  convert,
  latticeScene,
  saveFiles,
  scratchFolder,
  withWarnings,
  writeWithWarnings,
} from './support.js';

const folder = scratchFolder();
const convertWithWarnings = (sources, options) =>
  withWarnings((onWarning) => convert(sources, { ...options, onWarning }));
const columnsOf = (bytes) =>
  Object.fromEntries(parsePly(bytes)[0].properties.map((property) => [property.name, property]));
const headerOf = (bytes) => Buffer.from(bytes).toString('latin1').split('end_header\n')[0];

/** A vertex element with extra columns, each `[type, valueOfRow]`. One of a usual name replaces that. */
function vertexWith(scene, columns) {
  const vertex = vertexElement(scene);
  const extra = Object.entries(columns).map(([name, [type, value]]) => ({
    name,
    type,
    values: Array.from({ length: scene.count }, (_, i) => value(i)),
  }));
  return { ...vertex, properties: [...extra, ...vertex.properties.filter(({ name }) => !(name in columns))] };
}

const scene = latticeScene(2500, 1);
const EXTRA_COLUMNS = {
  segment_id: ['uchar', (i) => i % 7],
  Time: ['double', (i) => 1.7e9 + i / 8],
  row: ['uint', (i) => 4e9 + i],
  weight: ['float', (i) => Math.fround((i % 10) / 10)],
};
const tagged = vertexWith(scene, EXTRA_COLUMNS);

for (const format of ['binary_little_endian', 'binary_big_endian', 'ascii']) {
  test(`extra columns follow their splats through edits, from ${format}`, async () => {
    const file = writePly([tagged], { format });
    const options = {
      type: 'ply',
      crop: { min: [0, -9, -9], max: [9, 9, 9] },
      filter: { column: 'segment_id', min: 3, max: 3, invert: true },
      scale: 2,
    };
    const kept = [...scene.opacities.keys()].filter((i) => scene.positions[3 * i] >= 0 && i % 7 !== 3);
    const { result, warnings } = await convertWithWarnings(file, options);
    const columns = columnsOf(result);
    assert.deepEqual(warnings, []);
    assertClose(
      columns.x.values,
      kept.map((i) => 2 * scene.positions[3 * i]),
      {},
    );
    for (const [name, [type, value]] of Object.entries(EXTRA_COLUMNS))
      assert.deepEqual(columns[name], { name, type, values: kept.map(value) });
    // A stream is held, where bytes are read twice.
    assert.deepEqual(
      await convert(
        inChunks(file, () => 7001),
        options,
      ),
      result,
    );
  });
}

test('every other type names the columns that it drops, and can still filter by them', async () => {
  for (const type of ['compressed-ply', 'spz', 'splat', 'ksplat', 'sog', 'glb']) {
    const options = { type, maxShDegree: 0, filter: { column: 'weight', min: 0.1, max: 0.1 } };
    const { result, warnings } = await convertWithWarnings(writePly([tagged]), options);
    assert.deepEqual(codesOf(warnings), ['data-dropped']);
    assert.match(warnings[0].message, /"segment_id", "Time", "row", "weight"\. A plain PLY keeps them/);
    assert.equal((await readGaussians(result, { type })).count, 250);
  }
});

test('a merge has the columns of every input, in a type that holds them all', async () => {
  const few = latticeScene(2, 0);
  const files = [{ id: ['uchar', () => 200] }, { id: ['char', () => -5], time: ['float', () => 0.5] }].map((columns) =>
    writePly([vertexWith(few, columns)]),
  );
  const { result, warnings } = await convertWithWarnings([...files, few], { type: 'ply' });
  const { id, time } = columnsOf(result);
  assert.deepEqual([id.type, id.values, time.values], ['double', [200, 200, -5, -5, 0, 0], [0, 0, 0.5, 0.5, 0, 0]]);
  assert.match(warnings[0].message, /Not every input has the columns "id", "time"/);
});

test('lists, normals and other elements are named, and a plain file gives no warning', async () => {
  const few = latticeScene(3, 0);
  const vertex = vertexWith(few, { nz: ['float', () => 1], id: ['int', (i) => -i] });
  vertex.properties.unshift({ name: 'views', type: 'int', lengthType: 'uchar', values: [[1], [], [2, 3]] });
  const camera = { name: 'camera', count: 1, properties: [{ name: 'fov', type: 'float', values: [50] }] };
  const { result, warnings } = await convertWithWarnings(
    writePly([camera, vertex, { ...camera, name: 'face', count: 0 }]),
    { type: 'ply' },
  );
  assert.deepEqual(codesOf(warnings), Array(3).fill('data-dropped'));
  assert.match(warnings.map(({ message }) => message).join(), /elements "camera"\..*"views".*normals/);
  assert.deepEqual(columnsOf(result).id.values, [0, -1, -2]);
  const linear = await writeSplats(few, { type: 'ply', linearOpacity: true });
  assert.deepEqual((await convertWithWarnings(linear, { type: 'spz' })).warnings, []);
});

test('doubles are moved and cropped before they are rounded, and a PLY keeps them', async () => {
  const offsets = [0.01, 0.06, 0.11];
  const file = writePly([vertexWith(latticeScene(3, 0), { x: ['double', (i) => 4e6 + offsets[i]] })]);
  const moved = await convertWithWarnings(file, { type: 'ply', translate: [-4e6, 0, 0] });
  assertClose(columnsOf(moved.result).x.values, offsets, { absolute: 1e-8 });
  assert.deepEqual(moved.warnings, []);
  const crop = { min: [4000000.05, -9, -9], max: [4000000.07, 9, 9] };
  assertClose(columnsOf(await convert(file, { type: 'ply', crop, translate: [-4000000.05, 0, 0] })).x.values, [0.01], {
    absolute: 1e-8,
  });
  const kept = await convertWithWarnings(file, { type: 'ply' });
  assert.deepEqual([columnsOf(kept.result).x.values, kept.warnings], [offsets.map((offset) => 4e6 + offset), []]);
});

test('a header is ASCII, holds no statement within a comment, and is read back as it was given', async () => {
  const comments = [
    'Café 東京 😀',
    'C:\\u00e9\\scans',
    'é \\u00e9',
    'splatpack escaped \\u0041',
    'element vertex 9',
    'end_header',
  ];
  for (const type of ['ply', 'compressed-ply']) {
    const bytes = await writeSplats({ ...latticeScene(3, 0), metadata: { comments } }, { type });
    assert.match(headerOf(bytes), /^[ -~\n]*\ncomment C:\\u00e9\\scans\n[ -~\n]*$/);
    assert.deepEqual(headerOf(bytes).match(/element vertex \d+/g), ['element vertex 3']);
    assert.deepEqual((await readGaussians(bytes)).metadata.comments, comments);
  }
});

test('each type names the comments and extras that it drops, and so does a merge', async () => {
  const marked = {
    ...latticeScene(3, 0),
    metadata: { comments: ['Scanned by Ada', 'SH degree: 0'], extras: { id: 1 } },
  };
  for (const type of ['ply', 'compressed-ply', 'spz', 'splat', 'ksplat', 'sog', 'glb']) {
    const { bytes, warnings } = await writeWithWarnings(marked, { type });
    const { comments, extras } = (await readGaussians(bytes, { type })).metadata;
    const said = warnings.map(({ message }) => message).join();
    assert.equal(/the comments "Scanned by Ada"\./.test(said), comments.length === 0, type);
    assert.equal(/extras/.test(said), extras === undefined, type);
  }
  const other = { ...marked, metadata: { comments: [], extras: { id: 2 } } };
  const { warnings } = await withWarnings((onWarning) => mergeGaussians([marked, marked, other], { onWarning }));
  assert.deepEqual(codesOf(warnings), ['data-dropped']);
});

test("the INRIA layout is the trainer's 62 floats at any degree, and names what it leaves out", async () => {
  const names = vertexElement(latticeScene(1, 3)).properties.map(({ name }) => `property float ${name}\n`);
  const file = writePly([tagged], { comments: ['mine', 'SplatRenderMode: mip'] });
  const { result, warnings } = await convertWithWarnings(file, { type: 'ply', inriaLayout: true, allowLoss: true });
  assert.equal(headerOf(result), `ply\nformat binary_little_endian 1.0\nelement vertex 2500\n${names.join('')}`);
  assert.equal(result.length, `${headerOf(result)}end_header\n`.length + 248 * 2500);
  assert.match(warnings.map(({ message }) => message).join(), /"segment_id".*"mine"/);
  const padded = (degree) =>
    Array.from({ length: 45 * 2500 }, (_, i) =>
      i % 45 < 9 * degree ? scene.sh[9 * Math.floor(i / 45) + (i % 45)] : 0,
    );
  assertClose((await readGaussians(result)).sh, padded(1), {});
  assertClose(
    (await readGaussians(await writeSplats(scene, { type: 'ply', inriaLayout: true, maxShDegree: 0 }))).sh,
    padded(0),
    {},
  );
  assert.deepEqual(
    codesOf((await writeWithWarnings(latticeScene(2, 4), { type: 'ply', inriaLayout: true })).warnings),
    ['sh-dropped'],
  );
  await assert.rejects(writeSplats(scene, { type: 'ply', inriaLayout: true, linearOpacity: true }), TypeError);
});

test("with plyAxes, an SPZ has a PLY's numbers and no record of them", async () => {
  const { bytes, warnings } = await writeWithWarnings(scene, { type: 'spz', version: 3, plyAxes: true });
  const plain = gunzipSync(bytes);
  assert.deepEqual([plain[14], plain.length, warnings], [0, 16 + 29 * scene.count, []]);
  assertClose((await readGaussians(bytes)).positions, scene.positions, { absolute: 1.3e-4 });
  await assert.rejects(writeSplats(scene, { type: 'spz', plyAxes: true, axes: 'RUB' }), TypeError);
});

test('a streamed SOG keeps its levels, environment and model in another, and a single file says that it has one level', async () => {
  const levels = [900, 200, 3].map((count) => ({ ...latticeScene(count, 0), antialiased: true }));
  const sky = { ...latticeScene(40, 0), antialiased: true };
  const source = await saveFiles(
    join(folder, 'source'),
    writeStreamedSog(levels, { environment: sky, leafSplats: 100 }),
  );
  const rewrite = async (name, options) => {
    const save = (onWarning) => saveFiles(join(folder, name), writeStreamedSog([source], { ...options, onWarning }));
    const { result, warnings } = await withWarnings(save);
    return { path: result, warnings, ...JSON.parse(readFileSync(result)) };
  };
  const xs = async (path, options) =>
    (await readGaussians(path, options)).positions.filter((_, i) => i % 3 === 0).sort();
  const movedXs = ({ positions }) =>
    positions
      .filter((_, i) => i % 3 === 0)
      .map((x) => x + 1)
      .sort();

  const moved = await rewrite('moved', { translate: [1, 0, 0] });
  assert.deepEqual([moved.counts, moved.model, moved.warnings], [[900, 200, 3], 'antialiased', []]);
  for (const [lod, level] of levels.entries())
    assertClose(await xs(moved.path, { lod, environment: false }), movedXs(level), { absolute: 1e-3 });
  assertClose(await xs(join(folder, 'moved', moved.environment)), movedXs(sky), { absolute: 1e-3 });

  const one = await rewrite('one', { lod: 1, worker: true });
  assert.deepEqual([one.counts, one.environment, one.warnings], [[200], 'env/meta.json', []]);
  const cropped = await rewrite('cropped', { crop: { min: [3, -9, -9], max: [9, 9, 9] } });
  assert.deepEqual(
    [cropped.lodLevels, cropped.warnings.map(({ message }) => message)],
    [2, ['Level 2 has no splats left, and was dropped.']],
  );

  assert.match(
    (await convertWithWarnings(source, { type: 'ply' })).warnings[0].message,
    /finest of the input's 3 levels/,
  );
  assert.deepEqual((await convertWithWarnings(source, { type: 'ply', lod: 0 })).warnings, []);
});
