// What we write, as other tools read it. Each limit is half a step of the type's field, with a little to spare.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { editGaussians, readGaussians, writeSplats, writeStreamedSog } from 'splatpack';
import { importPeer } from '../../peers/index.js';
import { assertClose, covariance, splatAt } from '../../support/gaussians.js';
import { SH_C0 } from '../../support/ply.js';
import { splatTransform } from '../../support/splat-transform.js';
import { compressedFile } from './read-back.js';
import { assertSameLattice, latticeScene, saveFiles, scratchFolder, writeWithWarnings } from './support.js';

const folder = scratchFolder();

function readByPeer(path, ...options) {
  splatTransform(...options, path, join(folder, 'by-peer.ply'));
  return readGaussians(join(folder, 'by-peer.ply'));
}

const FLOATS = { position: 1e-5, rotation: 0.001, scale: 1e-5, color: 1e-5, opacity: 1e-5, sh: 1e-6 };
const BYTES = { color: 0.002, opacity: 0.002 };
const SPZ = { position: 1.3e-4, rotation: 0.3, scale: 0.032, color: 0.0038, opacity: 0.002, sh: 0.063 };
const HALVES = { ...BYTES, position: 5e-5, rotation: 0.1, scale: 6e-4, sh: 3e-4 };
const SOG = { position: 3.5e-4, rotation: 1.2, scale: 0.025, color: 0.005, opacity: 0.002, sh: 0.009 };

for (const [name, options, degree, limits] of [
  ['a.ply', { type: 'ply' }, 3, FLOATS],
  [
    'a.compressed.ply',
    { type: 'compressed-ply' },
    3,
    { ...BYTES, position: 0.008, rotation: 0.3, scale: 0.0026, sh: 0.032 },
  ],
  ['v4.spz', { type: 'spz' }, 3, SPZ],
  ['v3.spz', { type: 'spz', version: 3, shBits: 8 }, 3, { ...SPZ, sh: 0.004 }],
  ['a.splat', { type: 'splat' }, 0, { ...FLOATS, ...BYTES, rotation: 1.9 }],
  ['level0.ksplat', { type: 'ksplat', compressionLevel: 0 }, 2, { ...FLOATS, ...BYTES }],
  ['level1.ksplat', { type: 'ksplat' }, 2, HALVES],
  ['level2.ksplat', { type: 'ksplat', compressionLevel: 2 }, 2, { ...HALVES, sh: 0.004 }],
  ['v2.sog', { type: 'sog', paletteSize: 4096 }, 3, SOG],
  ['v3.sog', { type: 'sog', version: 3, paletteSize: 4096 }, 3, { ...SOG, rotation: 1.3, opacity: 0.005 }],
  // It turns a glTF by the letters of its axes, where a viewer does not.
  ['a.glb', { type: 'glb', axes: 'LUF' }, 3, FLOATS],
]) {
  test(`splat-transform reads ${name}, which is the same bytes each time`, async () => {
    // More than one batch, and a ragged last block.
    const scene = latticeScene(4093, 3);
    // splat-transform takes the numbers of an SPZ as they are.
    const settings = { ...options, ...(options.type === 'spz' && { plyAxes: true }) };
    const { bytes, warnings } = await writeWithWarnings(scene, settings);
    assert.deepEqual(
      warnings.map(({ code }) => code),
      degree < 3 ? ['sh-dropped'] : [],
    );
    assert.ok(Buffer.from(await writeSplats(scene, settings)).equals(bytes));
    writeFileSync(join(folder, name), bytes);
    const read = await readByPeer(join(folder, name));
    assert.equal(read.shDegree, degree);
    assertSameLattice(read, scene, limits);
  });
}

for (const type of ['sog', 'spz']) {
  test(`splat-transform reads the same values as we do from a .${type} that was written to a size limit`, async () => {
    const { bytes, scene } = await compressedFile({ type, ...(type === 'spz' && { plyAxes: true }) });
    writeFileSync(join(folder, `small.${type}`), bytes);
    const read = await readByPeer(join(folder, `small.${type}`));
    assert.deepEqual([read.count, read.shDegree], [scene.count, scene.shDegree]);
    for (const name of ['positions', 'rotations', 'scales', 'colors', 'opacities', 'sh'])
      assertClose(read[name] ?? [], scene[name] ?? [], { absolute: 1e-4 }, name);
  });
}

test('a .ksplat with full and partial buckets keeps every splat', async () => {
  const scene = latticeScene(4093, 1);
  const small = await editGaussians(scene, { scale: 0.5 });
  writeFileSync(join(folder, 'buckets.ksplat'), await writeSplats(small, { type: 'ksplat' }));
  const header = readFileSync(join(folder, 'buckets.ksplat')).subarray(4096);
  assert.ok(header.readUint32LE(32) > 0 && header.readUint32LE(36) > 0);
  const read = await editGaussians(await readByPeer(join(folder, 'buckets.ksplat')), { scale: 2 });
  assertSameLattice(read, scene, { ...HALVES, position: 1e-4 });
});

for (const [version, axes] of [
  [4, undefined],
  [3, undefined],
  [4, 'RFU'],
  [3, 'LUF'],
]) {
  test(`@adobe/spz reads version ${version} in ${axes ?? 'the usual'} axes back into the source's`, async () => {
    const spz = await (await importPeer('@adobe/spz')).default();
    const scene = { ...latticeScene(700, 3), antialiased: true };
    // A quarter turn mixes SH coefficients in pairs, which makes them and their errors up to √2 times as large.
    const isRotated = axes === 'RFU';
    if (isRotated) scene.sh = scene.sh.map((value) => value / Math.SQRT2);
    const bytes = await writeSplats(scene, { type: 'spz', version, axes, shBits: isRotated ? 8 : undefined });
    const cloud = spz.loadSpzFromBuffer(bytes, { to: spz.CoordinateSystem.RDF });
    assert.equal(cloud.antialiased, true);
    const read = {
      count: cloud.numPoints,
      shDegree: cloud.shDegree,
      positions: cloud.positions,
      rotations: cloud.rotations,
      scales: cloud.scales.map(Math.exp),
      colors: cloud.colors.map((dc) => 0.5 + SH_C0 * dc),
      opacities: cloud.alphas.map((logit) => 1 / (1 + Math.exp(-logit))),
      sh: cloud.sh,
    };
    assert.equal(read.shDegree, 3);
    assertSameLattice(read, scene, { ...SPZ, sh: isRotated ? 0.004 * Math.SQRT2 : SPZ.sh });
  });
}

test('one splat gets the bits that the reference writers give it', async () => {
  const splat = {
    count: 1,
    axes: 'RUB',
    positions: Float32Array.of(1.5, -2.25, 0.125),
    scales: Float32Array.of(-3, -4, -5).map(Math.exp),
    rotations: Float32Array.of(0.2, -0.4, 0.4, 0.8),
    colors: Float32Array.of(0.5 + SH_C0, 0.5, 0.5 - SH_C0),
    opacities: Float32Array.of(1 / (1 + Math.exp(-1))),
  };
  const spz = gunzipSync(await writeSplats(splat, { type: 'spz', version: 3 })).toString('hex');
  assert.equal(
    spz,
    '4e4753500300000001000000000c0000' + '00180000dcff000200' + 'ba' + 'a68059' + '706050' + '21851cc9',
  );
  const vertex = Buffer.from(await writeSplats(splat, { type: 'compressed-ply', axes: 'RUB' })).subarray(-16);
  assert.equal(vertex.readUint32LE(4), 0x29037b21);
  assert.equal(vertex[12], 186);
});

test('the glTF validator finds no fault in the core of a GLB', async () => {
  const { validateBytes } = await importPeer('gltf-validator');
  const { issues } = await validateBytes(await writeSplats(latticeScene(300, 3), { type: 'glb' }));
  // It does not know the extension, so it refuses the names of its attributes.
  const errors = issues.messages.filter(
    ({ severity, code }) => severity === 0 && code !== 'MESH_PRIMITIVE_INVALID_ATTRIBUTE',
  );
  assert.deepEqual(errors, []);
});

test('splat-transform reads each level of a streamed SOG, and leaves enclose their splats', async () => {
  const levels = [latticeScene(3000, 1), latticeScene(700, 1), latticeScene(5, 1)];
  const options = { leafSplats: 200, fileSplats: 1000, paletteSize: 1024, environment: latticeScene(40, 0) };
  const last = await saveFiles(join(folder, 'lod'), writeStreamedSog(levels, options));
  const index = JSON.parse(readFileSync(last, 'utf8'));
  assert.deepEqual(index.counts, [3000, 700, 5]);
  for (const level of [0, 1]) assertSameLattice(await readByPeer(last, '--select-lod', `${level}`), levels[level], SOG);
  assertSameLattice(
    await readByPeer(join(folder, 'lod', index.environment)),
    { ...options.environment, shDegree: 1, sh: new Float32Array(360) },
    SOG,
  );

  const files = await Promise.all(index.filenames.map((name) => readGaussians(join(folder, 'lod', name))));
  assert.ok(files.length > 4 && files.every(({ count }) => count <= 1000));
  const leavesOf = (node) => node.children?.flatMap(leavesOf) ?? [node];
  assert.equal(leavesOf(index.tree).length, 16);
  for (const { bound, lods } of leavesOf(index.tree)) {
    assert.ok(bound.max.reduce((volume, high, axis) => volume * (high - bound.min[axis]), 1) < 16 ** 3 / 6);
    for (const { file, offset, count } of Object.values(lods)) {
      for (let i = offset; i < offset + count; i++) {
        const splat = splatAt(files[file], i);
        for (const [axis, centre] of splat.position.entries()) {
          const reach = Math.sqrt(covariance(splat)[4 * axis]);
          const inside = Math.min(bound.max[axis] - reach, Math.max(bound.min[axis] + reach, centre));
          assertClose([centre], [inside], { absolute: 0.02 }, 'centre');
        }
      }
    }
  }
});
