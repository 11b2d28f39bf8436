// Whatever is odd about a scene, each writer either gives its picture or refuses it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compareSplats, editGaussians, mergeGaussians, readGaussians, writeSplats } from 'splatpack';
import { publishSplats } from 'splatpack/publish';
import { vertexElement, writePly } from '../../support/ply.js';
import { seededRandom } from '../../support/random.js';
import { toy } from '../../support/toy.js';
import { convert, onSphere, placedScene } from './support.js';

const MIN_PSNR = 35;
const SEEDS = Number(process.env.SPLATPACK_SEEDS ?? 12);
const TYPES = ['ply', 'compressed-ply', 'spz', 'splat', 'ksplat', 'sog', 'glb', 'site'];

const strays = (count, opacity, random) => ({
  ...placedScene(count, () => onSphere(random).map((part) => part * 10 ** (2 + 6 * random()))),
  opacities: new Float32Array(count).fill(opacity),
});

/** Each changes Gaussians. */
const ODDITIES = {
  'dead strays': (scene, random) => mergeGaussians([scene, strays(30, 1e-6, random)]),
  'a faint stray': (scene, random) => mergeGaussians([scene, strays(1, 0.02, random)]),
  'tiny units': (scene, random) => editGaussians(scene, { scale: 10 ** (-1 - 3 * random()) }),
  'huge units': (scene, random) => editGaussians(scene, { scale: 10 ** (1 + 3 * random()) }),
  'linear colour': (scene) => ({ ...scene, colorSpace: 'linear' }),
  antialiasing: (scene) => ({ ...scene, antialiased: true }),
  'opacity above 1': (scene, random) => ({ ...scene, opacities: scene.opacities.map((a) => a * (1 + 0.5 * random())) }),
  'flat splats': (scene) => ({ ...scene, scales: scene.scales.map((scale, i) => (i % 3 === 2 ? 0 : scale)) }),
};

/** The PLY of a scene, with doubles that put it millions of units from its origin. */
function farPly(scene, offset) {
  const vertex = vertexElement({ ...scene, opacities: scene.opacities.map((a) => Math.min(a, 0.999)) });
  for (const [axis, property] of vertex.properties.slice(0, 3).entries()) {
    Object.assign(property, { type: 'double', values: property.values.map((value) => value + offset[axis]) });
  }
  const comments = [
    `splatpack axes ${scene.axes}`,
    scene.antialiased && 'antialiased 1',
    scene.colorSpace === 'linear' && 'splatpack color-space linear',
  ];
  return writePly([vertex], { comments: comments.filter(Boolean) });
}

async function write(source, type) {
  if (type !== 'site') return new File([await convert(source, { type })], `scene.${type}`);
  const files = new Map();
  for await (const { path, bytes } of publishSplats(source)) files.set(path, bytes);
  return readGaussians(files.get('scene.json'), { resolve: (uri) => files.get(uri) });
}

for (let seed = 0; seed < SEEDS; seed++) {
  const random = seededRandom(1000 + 77 * seed);
  const all = [...Object.keys(ODDITIES), 'a far offset'];
  // Each comes alone once, and later seeds mix them.
  const chosen = seed < all.length ? [all[seed]] : all.filter(() => random() < 0.35);

  test(`seed ${seed}: ${chosen.join(', ')}`, async (t) => {
    let scene = await editGaussians(toy(4000, 1), { axes: 'RDF', maxShDegree: 0 });
    for (const name of chosen) scene = (await ODDITIES[name]?.(scene, random)) ?? scene;
    const source = chosen.includes('a far offset')
      ? farPly(
          scene,
          onSphere(random).map((part) => 5e6 * part),
        )
      : await writeSplats(scene, { type: 'ply' });
    const outcomes = {};
    for (const type of TYPES) {
      const written = await write(source, type).catch((error) =>
        error.code === 'visible-loss' ? null : Promise.reject(error),
      );
      outcomes[type] = written ? (await compareSplats(source, written, { width: 384 })).psnr : 'refused';
    }
    t.diagnostic(
      Object.entries(outcomes)
        .map(([type, psnr]) => `${type} ${psnr.toFixed?.(1) ?? psnr}`)
        .join(', '),
    );
    assert.deepEqual(
      Object.entries(outcomes).filter(([, psnr]) => psnr !== 'refused' && !(psnr >= MIN_PSNR)),
      [],
    );
    // To refuse everything would pass too.
    for (const type of ['ply', 'glb', 'site']) assert.notEqual(outcomes[type], 'refused', type);
    if (`${chosen}` === 'antialiasing') assert.ok(!Object.values(outcomes).includes('refused'));
  });
}
