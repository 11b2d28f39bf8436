import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { describe, test } from 'node:test';
import { needsBrowser } from '../../support/browser.js';
import { needsData } from '../../support/data.js';
import { samplePath, sampleUrl } from '../../support/samples.js';
import { assertMatches, assertShowsSh, usePage } from './harness.js';

describe('splatpack/playcanvas', needsBrowser(), () => {
  const run = usePage('playcanvas');

  for (const device of ['webgl2', 'webgpu']) {
    test(`PlayCanvas on ${device} draws guitar as we do`, needsData(), async (t) => {
      assertMatches(t, await run('compareScene', 'guitar', device));
    });

    test(`PlayCanvas on ${device} draws the toy with its SH`, async (t) => {
      const result = await run('compareScene', 'fine', device);
      assertMatches(t, result);
      assertShowsSh(t, result);
    });

    test(`PlayCanvas on ${device} reads the large layout`, async (t) => {
      assertMatches(t, await run('compareScene', 'small', device, { format: 'large' }));
    });

    test(`PlayCanvas on ${device} draws a linear, antialiased scene of degree 3`, async (t) => {
      const result = await run('compareTraits', device, { colorSpace: 'linear', antialiased: true });
      assertMatches(t, result);
      assertShowsSh(t, result);
    });
  }

  test('PlayCanvas shows a left-handed scene upright', async (t) => {
    assertMatches(t, await run('compareScene', 'small', 'webgl2', { sourceAxes: 'RDB', maxShDegree: 1 }));
  });

  test('PlayCanvas draws the same after a lost context', async (t) => {
    assertMatches(t, await run('restored'), { minPsnr: 60, maxMeanError: 0.001 });
  });

  test('the textures hold our planes as they are', async () => {
    assert.deepEqual(await run('planesKept'), [true, true, true, true]);
  });

  test('PlayCanvas loads a gsplat asset of a type that only our parser reads', async (t) => {
    const file = 'toy.ksplat';
    const result = await run('throughAssets', sampleUrl(file));
    assertMatches(t, result);
    assert.deepEqual([result.isOurs, result.missing.code], [true, 'read-failed']);
    assert.equal(result.loaded, statSync(samplePath(file)).size);
  });

  test('what a resource cannot hold is refused by name', async () => {
    const { tight, noDevice, tooMany, empty } = await run('refusals');
    assert.match(tight.message, /'compact' or 'large'/);
    assert.deepEqual([tight.name, noDevice.name, tooMany.code, empty], ['TypeError', 'TypeError', 'device-limit', 0]);
  });
});
