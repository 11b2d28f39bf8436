import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { needsBrowser, openHarness } from '../../support/browser.js';

/** Runs in Node and in the page. */
async function cleanAndDraw(support) {
  const { compareSplats, editGaussians, renderSplats } = await import('splatpack');
  const { ball, sceneOf, sky } = await import(`${support}/places.js`);
  // Engines differ in the last bits of a sine, which rounding to floats all but always hides.
  const scene = sceneOf([...ball(900), ...sky(500), { position: [2, 2, 0], scale: [0.01, 0.01, 0.01] }]);
  const edits = { dropFloaters: true, simplify: { ratio: 0.25, quality: 'best' }, worker: true };
  const result = await editGaussians(scene, edits);
  const { data } = await renderSplats(result, { width: 32 });
  const { psnr } = await compareSplats(scene, result, { width: 32, worker: true });
  return { positions: [...result.positions], data: [...data], psnr: psnr.toFixed(2) };
}

describe('simplifying and drawing, in a browser', needsBrowser(), () => {
  let harness;
  before(async () => {
    harness = await openHarness();
  });
  after(() => harness.close());

  test('nothing is fetched until it is used, and then the result is that of Node', async () => {
    const page = await harness.newPage();
    const fetched = () => harness.server.requests.filter((path) => /simplify|raster|picture(?!\/index\.js)/.test(path));
    await page.evaluate(async () => {
      const { ball, sceneOf } = await import('/tests/support/places.js');
      await (await import('splatpack')).editGaussians(sceneOf(ball(10)), { scale: 2 });
    });
    assert.deepEqual(
      fetched().filter((path) => !path.endsWith('/simplify/options.js')),
      [],
    );
    assert.deepEqual(await page.evaluate(cleanAndDraw, '/tests/support'), await cleanAndDraw('../../support'));
    assert.ok(fetched().some((path) => path.endsWith('simplify.wasm')));
    assert.deepEqual(page.errors, []);
  });
});
