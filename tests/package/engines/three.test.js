import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { edgeCase } from '../../node/gltf/builder.js';
import { needsBrowser } from '../../support/browser.js';
import { needsData } from '../../support/data.js';
import { sampleBytes, sampleJson, sampleUrl, TOY_SPLATS } from '../../support/samples.js';
import { assertMatches, assertNear, assertShowsSh, usePage } from './harness.js';

const [RED, GREEN, BLUE] = [
  [1, 0, 0, 1],
  [0, 1, 0, 1],
  [0, 0, 1, 1],
];

describe('splatpack/three', needsBrowser(), () => {
  const withToken = [];
  const run = usePage('three', {
    intercept: ({ url, headers }) => void (headers['x-token'] === 'open' && withToken.push(url.replace(/.*\//, ''))),
  });

  test('three draws guitar as we do', needsData(), async (t) => {
    assertMatches(t, await run('compareScene', 'guitar'), { minPsnr: 50, maxMeanError: 0.002 });
  });

  test('three draws the toy with its SH', async (t) => {
    const result = await run('compareScene', 'fine');
    assertMatches(t, result, { minPsnr: 50, maxMeanError: 0.002 });
    assertShowsSh(t, result);
  });

  test('three streams a lod-meta.json', async (t) => {
    const result = await run('stream', sampleUrl('streamed/lod-meta.json'), 0);
    assertMatches(t, result, { minPsnr: 50, maxMeanError: 0.002 });
    assert.ok(result.count >= TOY_SPLATS);
    assertNear(result.box, result.bounds, 1e-4);
    assert.ok(result.countAfter < result.count, 'an option that is taken out of mesh.lod no longer holds');
  });

  test('a plain render loop needs no other call', async () => {
    assertNear(await run('plainLoop'), GREEN);
  });

  test('a mesh is moved, hidden, faded, cloned and disposed like any other', async () => {
    const { seen, bytes, splatsLeft } = await run('lifeCycle');
    const expected = {
      shown: RED,
      parentMoved: BLUE,
      parentHidden: BLUE,
      otherLayer: BLUE,
      faded: [0.25, 0, 0.75, 1],
      tinted: [0.5, 0, 0, 1],
      clipped: BLUE,
      cloned: RED,
      originalDisposed: RED,
      removed: BLUE,
      addedAgain: RED,
    };
    for (const [step, color] of Object.entries(expected)) assertNear(seen[step], color, 0.015, step);
    assert.equal(bytes.cloned, 1024 * 24, 'a clone shares its source, which takes one row of planes');
    assert.equal(splatsLeft, 1, 'a mesh that has left the scene is no longer sorted');
    assert.equal(bytes.disposed, 0);
  });

  for (const [from, reads] of Object.entries({
    'a URL': [1, 2, 3, 4],
    'a File': [1, 2, 3, 4],
    'a blob: URL that is revoked': [1, 1, 1, 1],
    'bytes that are then reused': [0, 0, 0, 0],
    'a stream': [0, 0, 0, 0],
  })) {
    const how = reads[1] > reads[0] ? 'by reading it again' : 'from what it kept';
    test(`a mesh from ${from} has no Splats, and outlasts a lost context, dispose() and its renderer ${how}`, async () => {
      const { steps, splats } = await run('reloaded', sampleUrl('toy.ply'), from);
      assert.equal(splats, null);
      assert.deepEqual(
        steps.map((step) => step.reads),
        reads,
      );
      assert.ok(steps[0].sh < 17, `${steps[0].sh} bytes of SH, at five bits a coefficient`);
      for (const { psnr, covered } of steps) assert.ok(covered > 0.05 && psnr >= 50, `${psnr} dB`);
    });
  }

  test('a loaded mesh follows dataFormat with no option of the loader', async () => {
    const { loaded, large, compact } = await run('followsFormat');
    assert.equal(loaded, large);
    assert.ok(large > compact);
  });

  test('the splats of two meshes are sorted together, and drawn once', async () => {
    assertNear(await run('interleaved'), [0.5, 0.25, 0.125, 0.875]);
  });

  for (const parameters of [{}, { antialias: true }, { reversedDepthBuffer: true }]) {
    test(`a wall hides the splats behind it, and not those before it, with ${JSON.stringify(parameters)}`, async () => {
      const { color, reversed } = await run('withWall', parameters);
      assertNear(color, [0.5, 0.5, 0, 1]);
      assert.equal(reversed, 'reversedDepthBuffer' in parameters);
    });
  }

  test('scenes and layers that share a renderer each show their own splats in every frame', async () => {
    const colors = await run('alternating');
    assertNear(colors.flat(), [RED, GREEN, BLUE, RED, GREEN, BLUE].flat());
  });

  test('splats come back with a lost context', async () => {
    assertNear(await run('contextLoss'), GREEN);
  });

  test('each view of an ArrayCamera has its own viewport and order', async () => {
    assertNear((await run('splitScreen')).flat(), [...RED, ...BLUE]);
  });

  test('colour is as stored on the canvas, and converted for a render target', async () => {
    const { canvas, linear, srgb, overridden } = await run('colorSpaces');
    const stored = [0.75, 0.5, 0.25];
    assertNear(canvas, stored, 0.008);
    assertNear(srgb, stored, 0.008);
    // The sRGB transfer function, above its linear foot.
    const decoded = stored.map((value) => ((value + 0.055) / 1.055) ** 2.4);
    assertNear(linear, decoded, 0.008);
    assert.deepEqual(overridden, [0, 0, 0, 0]);
  });

  test('a Raycaster hits splats among meshes', async () => {
    const { through, beside, short, moved } = await run('raycast');
    assert.deepEqual([through.names, beside.names, short.names], [['splats', 'wall'], ['wall'], []]);
    assertNear(through.first, [0, 0, 0, 5]);
    assertNear(moved.first, [0, 0, 1, 4]);
  });

  test('Box3.setFromObject gives the upright bounds', async () => {
    assertNear(await run('bounds'), [11, -4, -6, 12, -2, -3], 0);
  });

  test("the loader obeys three's manager, path and headers, for companion files too", async () => {
    const { events, progress, shBytes } = await run('conventions', sampleUrl('loose/'));
    assert.deepEqual(events, ['start virtual/meta.json', 'loaded']);
    assert.ok(shBytes.limited < shBytes.whole, 'maxShDegree applies');
    const parts = Object.values(sampleJson('loose/meta.json'));
    const files = ['meta.json', ...parts.flatMap((part) => part.files ?? [])];
    assert.deepEqual(withToken.toSorted(), files.toSorted());
    const sizes = files.map((file) => sampleBytes(`loose/${file}`).length);
    assert.deepEqual(progress, { isEvent: true, loaded: sizes.reduce((sum, size) => sum + size) });
  });

  test('a failed or aborted load rejects and tells the manager, and the next one works', async () => {
    const { missing, missingStream, byLoader, byManager, notWebGL, parsed, failed } = await run('failures');
    assert.deepEqual([missing.code, missingStream.code], ['read-failed', 'read-failed']);
    assert.deepEqual([byLoader.name, byManager.name, notWebGL.name], ['AbortError', 'AbortError', 'TypeError']);
    assert.equal(failed.length, 4);
    assert.equal(parsed, TOY_SPLATS);
  });

  for (const name of ['strided-base', 'sparse-ibm-mat4', 'dense-short-last-stride']) {
    test(`GLTFLoader reads ${name} with our plugin, and not without it`, async (t) => {
      const { accessor, floats } = JSON.parse(readFileSync(edgeCase('expected.json'), 'utf8'))[`${name}.glb`];
      const url = `/tests/fixtures/gltf/edge-cases/${name}.glb`;
      assert.deepEqual(await run('gltfAccessor', url, accessor, true), floats);
      const alone = await run('gltfAccessor', url, accessor, false);
      t.diagnostic(`three alone: ${alone}`);
      assert.notDeepEqual(alone, floats);
    });
  }
});
