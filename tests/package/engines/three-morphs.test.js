import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { faceRig } from '../../node/gltf/builder.js';
import { importPeer } from '../../peers/index.js';
import { needsBrowser } from '../../support/browser.js';
import { needsData } from '../../support/data.js';
import { seededRandom } from '../../support/random.js';
import { sheetRig } from '../../support/rigs.js';
import { assertMatches, assertNear, THREE_RENDERERS, usePage } from './harness.js';

async function throughGltfpack(bytes) {
  let packed;
  const files = { read: () => bytes, write: (_, data) => (packed = data.slice()) };
  await (await importPeer('gltfpack')).pack(['-i', 'in.glb', '-o', 'out.glb', '-cc'], files);
  return packed;
}

const RIGS = {
  sparse: {},
  skinned: { skinned: true },
  quantized: { storage: 'quantized' },
  'dense but mostly zeros': { storage: 'dense' },
  'with targets that have no entries': { empty: [0, 5, 11] },
  'with a vertex that every target moves': { targets: 82, density: 0.02, hub: 544 },
  'of lines': { mode: 1 },
  'in three parts': { parts: 3 },
};
const FILES = {
  ...Object.fromEntries(Object.entries(RIGS).map(([name, options]) => [name, sheetRig(options)])),
  full: sheetRig({ storage: 'dense', density: 0.7 }),
  'in meshopt': await throughGltfpack(sheetRig({})),
  500: sheetRig({ targets: 500, density: 0.02, hub: 544 }),
  face: faceRig({ vertices: 50_000, targets: 52, density: 0.05, random: seededRandom(1) }),
};
const SAMPLES = [
  'khronos/MorphStressTest/morph-stress-test.glb',
  'khronos/AnimatedMorphCube/AnimatedMorphCube.gltf',
  'tinygltf/singleBlendshapeCube_sparse.glb',
  'blender-io/01_morphed_cube/01_morphed_cube.gltf',
  'blender-io/01_cs_morph/01_cs_morph.gltf',
];
const USES = [
  ['cast shadows', 'skinned'],
  ['have clones with weights of their own, beside a plain mesh of their material', 'sparse'],
  ['take another material, with a hook of its own', 'skinned'],
  ['take a material that only their renderer knows', 'skinned'],
  ["take a scene's override material", 'sparse'],
  ['are built by hand from the geometry and the material', 'sparse'],
];

const urlOf = (name) => `/rigs/${encodeURIComponent(name)}`;
const intercept = ({ url }, response) =>
  url.startsWith('/rigs/') && response.end(FILES[decodeURIComponent(url.slice('/rigs/'.length))]);

function assertMorphsAlike(t, seen) {
  assertMatches(t, seen, { minPsnr: 50, maxMeanError: 0.002 });
  assert.ok(seen.fromRest < 40, `morphing changes too little to tell: ${seen.fromRest} dB`);
}

for (const kind of THREE_RENDERERS) {
  describe(`sparse morphs under ${kind}`, needsBrowser(), () => {
    const inPage = usePage('three-morphs', { intercept });
    const run = (name, ...args) => inPage(name, kind, ...args);

    test(`are drawn by a ${kind} that the plugin was not told of`, async (t) => {
      const seen = await run('unannounced', urlOf('skinned'));
      assertMorphsAlike(t, seen);
      if (kind === 'WebGLRenderer') assert.equal(seen.frames, 1);
    });

    for (const name of [...Object.keys(RIGS), 'in meshopt', 'full']) {
      test(`${kind} draws a rig as three does: ${name}`, async (t) => {
        const seen = await run('posed', urlOf(name));
        assertMorphsAlike(t, seen);
        assert.deepEqual([...new Set(seen.sparse)], [name !== 'full']);
      });
    }

    test(`${kind} draws 500 targets as their blend on the CPU`, async (t) =>
      assertMorphsAlike(t, await run('baked', urlOf(500))));

    for (const path of SAMPLES) {
      test(`${kind} draws ${path} as three does`, needsData(), async (t) => {
        const seen = await run('posed', `/data/gltf/${path}`);
        t.diagnostic(`sparse: ${seen.sparse}`);
        assertMorphsAlike(t, seen);
      });
    }

    for (const [use, rig] of USES)
      test(`in ${kind} they ${use}`, async (t) => assertMorphsAlike(t, await run('used', urlOf(rig), use)));
  });
}

describe('sparse morphs on the page', needsBrowser(), () => {
  const run = usePage('three-morphs', { intercept });

  for (const name of ['sparse', 'skinned', 'quantized']) {
    test(`weights, names, bounds and raycasts are three's: ${name}`, async () => {
      const [ours, theirs] = await run('measured', urlOf(name));
      assert.deepEqual({ ...ours.loaded, radius: 0 }, { ...theirs.loaded, radius: 0 });
      for (const what of ['boxes', 'hits']) assertNear(ours[what], theirs[what], 1e-4, what);
      assertNear([ours.loaded.radius], [theirs.loaded.radius], 1e-4);
      assert.ok(ours.holds && ours.size <= theirs.size, 'bounds that are computed again');
    });
  }

  test('parts that have the same targets share them', async () =>
    assert.equal(await run('texturesOf', urlOf('in three parts')), 1));

  test("a face rig takes under an eighth of three's memory, clones add none, and dispose frees it", async (t) => {
    const [ours, theirs] = await run('weighed', urlOf('face'));
    t.diagnostic(JSON.stringify([ours, theirs]));
    assert.ok(ours.onGpu > 0 && 8 * (ours.onGpu + ours.onPage) <= theirs.onGpu + theirs.onPage);
    assert.equal(ours.forClones, 0);
    assert.ok(ours.left <= 0);
  });
});
