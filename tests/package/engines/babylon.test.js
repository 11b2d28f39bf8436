import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { needsBrowser } from '../../support/browser.js';
import { needsData } from '../../support/data.js';
import { assertMatches, assertShowsSh, usePage } from './harness.js';

/** These 3,000 splats glow, with colours far above the 1 at which Babylon's rows end. So ours are cut there too. */
const converted = (file) => ({ url: `/data/splats/converted/${file}`, clamp: true });

describe('splatpack/babylon', { ...needsBrowser(), ...needsData() }, () => {
  const run = usePage('babylon');

  test('Babylon draws guitar as we do', async (t) => {
    const result = await run('compareScene', 'guitar');
    assertMatches(t, result);
    const facts = { name: 'guitar.compressed.ply', className: 'GaussianSplattingMesh', compensation: false };
    assert.deepEqual(result.facts, facts);
  });

  for (const rightHanded of [false, true]) {
    test(`Babylon draws playbot with its SH in a ${rightHanded ? 'right' : 'left'}-handed scene`, async (t) => {
      const result = await run('compareScene', 'playbot', { rightHanded });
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
  for (const file of ['playbot5.sog', 'playbot5.st-v4.spz']) {
    test(`Babylon draws ${file} with nothing from another host`, async (t) => {
      assertMatches(t, await run('compareScene', 'small', { ...converted(file), options: { sourceAxes: 'RDF' } }));
    });
  }

  test('Babylon compensates an antialiased scene', async (t) => {
    const result = await run('compareScene', 'small', converted('playbot5.v3-rub-aa.spz'));
    assertMatches(t, result);
    assert.equal(result.facts.compensation, true);
  });

  test("a right-handed Babylon scene leaves glTF's axes unturned", async (t) => {
    assertMatches(t, await run('compareScene', 'small', { rightHanded: true, ...converted('playbot5.glb') }));
  });

  test('a load that fails says why, and leaves no mesh', async () => {
    const { missing, aborted, tooLarge, noScene, orphan, meshes } = await run('failures');
    assert.deepEqual([missing.code, tooLarge.code], ['read-failed', 'limit-exceeded']);
    assert.deepEqual([aborted.name, orphan.name, noScene.name], ['AbortError', 'AbortError', 'TypeError']);
    assert.equal(meshes, 0);
  });
});
