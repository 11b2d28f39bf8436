import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { needsBrowser } from '../../support/browser.js';
import { needsData } from '../../support/data.js';
import { sampleUrl } from '../../support/samples.js';
import { assertMatches, assertShowsSh, usePage } from './harness.js';

const converted = (file) => ({ url: sampleUrl(file) });

describe('splatpack/babylon', needsBrowser(), () => {
  const run = usePage('babylon');

  test('Babylon draws guitar as we do', needsData(), async (t) => {
    const result = await run('compareScene', 'guitar');
    assertMatches(t, result);
    const facts = { name: 'guitar.compressed.ply', className: 'GaussianSplattingMesh', compensation: false };
    assert.deepEqual(result.facts, facts);
  });

  for (const rightHanded of [false, true]) {
    test(`Babylon draws the toy with its SH in a ${rightHanded ? 'right' : 'left'}-handed scene`, async (t) => {
      const result = await run('compareScene', 'fine', { rightHanded });
      assertMatches(t, result);
      assertShowsSh(t, result);
    });
  }

  test('Babylon draws SH of degree 3 from bytes', async (t) => {
    const result = await run('compareThirdBand');
    assertMatches(t, result);
    assertShowsSh(t, result);
  });

  // Babylon's own loader fetches a decoder from a CDN for each of these. The harness fails a test that does.
  for (const file of ['toy.sog', 'toy.spz']) {
    test(`Babylon draws ${file} with nothing from another host`, async (t) => {
      // With Babylon's own kernel size, this is 43 dB.
      assertMatches(t, await run('compareScene', 'small', converted(file)), { minPsnr: 47 });
    });
  }

  test('Babylon compensates an antialiased scene', async (t) => {
    const result = await run('compareScene', 'small', converted('toy.v3-aa.spz'));
    assertMatches(t, result);
    assert.equal(result.facts.compensation, true);
  });

  test("a right-handed Babylon scene leaves glTF's axes unturned", async (t) => {
    assertMatches(t, await run('compareScene', 'small', { rightHanded: true, ...converted('toy.glb') }));
  });

  // These 3,000 splats glow, with colours far above the 1 at which Babylon's rows end. So ours are cut there too.
  test('Babylon draws a capture that glows', needsData(), async (t) => {
    assertMatches(t, await run('compareScene', 'small', { url: '/data/splats/converted/playbot5.sog', clamp: true }));
  });

  test('Babylon draws the same, SH included, after a lost context', async (t) => {
    assertMatches(t, await run('restored'), { minPsnr: 60, maxMeanError: 0.001 });
  });

  test('a load that fails says why, and leaves no mesh', async () => {
    const { missing, aborted, tooLarge, noScene, orphan, meshes } = await run('failures');
    assert.deepEqual([missing.code, tooLarge.code], ['read-failed', 'limit-exceeded']);
    assert.deepEqual([aborted.name, orphan.name, noScene.name], ['AbortError', 'AbortError', 'TypeError']);
    assert.equal(meshes, 0);
  });
});
