// However three is set up, splats look right, or one error says what to change and the rest of the scene is drawn.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { needsBrowser } from '../../support/browser.js';
import { assertNear, THREE_RENDERERS, usePage } from './harness.js';

const GREEN = [0, 1, 0];
const HALF_RED_ON_GREEN = [0.5, 0.5, 0];
/** The same when it is blended in linear colour: 0.5 through the sRGB transfer function. */
const PALE_RED_ON_GREEN = [0.735, 0.735, 0];

function assertShows({ color, errors }, expected, error) {
  assertNear(color, expected, 0.02);
  assert.equal(errors.length, error ? 1 : 0, `${errors}`);
  if (error) assert.match(errors[0], error);
}

for (const kind of THREE_RENDERERS) {
  describe(`splats in the passes of ${kind}`, needsBrowser(), () => {
    const inPage = usePage('three-passes');
    const run = (name, ...args) => inPage(name, kind, ...args);
    const onWebGPU = kind.endsWith('on WebGPU');

    for (const samples of [0, 4]) {
      test(`blend as on the canvas when they are post-processed, with ${samples} samples`, async () =>
        assertShows(await run('postProcessed', samples), [0.5, 0.5, 0.5]));
    }
    if (kind === 'WebGLRenderer') return;

    test('have their colour under a DirectRenderPipeline', async () => {
      for (const inTarget of [false, true]) assertShows(await run('direct', inTarget), [0.75, 0.5, 0.25]);
    });

    test('are drawn into the first of several textures', async () =>
      assertShows(await run('throughTarget', { withNormals: true }), HALF_RED_ON_GREEN));

    for (const flag of ['storeMultisampledColorBuffer', 'storeMultisampledDepthBuffer']) {
      test(`are drawn, and hidden by meshes, with ${flag}: false`, async () => {
        const expected = onWebGPU ? PALE_RED_ON_GREEN : HALF_RED_ON_GREEN;
        assertShows(await run('throughTarget', { samples: 4, [flag]: false }), expected);
      });
    }

    test('are drawn over the meshes of a BundleGroup', async () =>
      assertShows(await run('withBundle', ['wall']), HALF_RED_ON_GREEN));

    if (!onWebGPU) {
      test('are drawn in a BundleGroup, which is a plain group here', async () =>
        assertShows(await run('withBundle', ['wall', 'splats']), HALF_RED_ON_GREEN));
      return;
    }

    test('are refused in a BundleGroup, also one that was recorded in the first frame', async () => {
      const advice = /Move the SplatMesh out/;
      assertShows(await run('withBundle', ['wall', 'splats']), GREEN, advice);
      assertShows(await run('plainLoop', { isBundled: true }), GREEN, advice);
    });

    test('are refused in several textures whose samples are discarded', async () => {
      const settings = { withNormals: true, samples: 4, storeMultisampledColorBuffer: false };
      assertShows(await run('throughTarget', settings), GREEN, /storeMultisampledColorBuffer.* to true/);
    });

    test('are refused in a pass of several layers', async () => {
      assert.match(`${(await run('layered')).errors}`, /^Splats cannot .* with its own camera\.$/);
    });

    test('are refused on a compatibility device, with the way round it', async (t) => {
      const result = await run('onCompatibilityDevice');
      if (result.isCore) return t.skip('this browser gives only core devices');
      assertShows(result, GREEN, /forceWebGL: true/);
    });
  });
}
