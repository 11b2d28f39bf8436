// The examples that change splats, used as a visitor would.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { readGaussians } from 'splatpack';
import { importPeer } from '../peers/index.js';
import { needsBrowser, openHarness, screenshotPath } from '../support/browser.js';
import { covered } from '../support/demo.js';
import { sampleBytes, sampleUrl, TOY_SPLATS } from '../support/samples.js';

const { PNG } = await importPeer('pngjs');

const VIEWPORT = { width: 390, height: 300 };
const CANVAS_ALONE = 'body { background: none !important } p, ::part(buttons) { display: none !important }';

async function coveredPixels(page) {
  await page.$eval('splat-viewer', (viewer) => viewer.settled());
  return covered(PNG.sync.read(await page.screenshot({ omitBackground: true, style: CANVAS_ALONE }))).length;
}

describe('the examples', needsBrowser(), () => {
  let harness;
  before(async () => {
    harness = await openHarness();
  });
  after(() => harness.close());

  async function open(name, file = 'toy.ply') {
    const page = await harness.newPage(`/examples/${name}/?url=${sampleUrl(file)}`, { viewport: VIEWPORT });
    await page.waitForFunction(() => document.querySelector('splat-viewer').placement);
    return page;
  }

  for (const backEnd of ['webgl2', 'webgpu']) {
    test(`a reveal runs from nothing to the scene, and a dissolve back, on ${backEnd}`, async () => {
      const page = await open('effects');
      await page.$eval('splat-viewer', (viewer, name) => viewer.setAttribute('backend', name), backEnd);
      const whole = await coveredPixels(page);
      const shareAt = async (progress) => {
        await page.$eval('splat-viewer', ({ placement }, to) => Object.assign(placement.uniforms, to), { progress });
        return (await coveredPixels(page)) / whole;
      };
      for (const [name, start] of Object.entries({ reveal: 0, dissolve: 1 })) {
        await page.click(`#${name}`);
        await page.waitForFunction(() => document.querySelector('splat-viewer').placement.uniforms.progress === 1);
        const shares = [await shareAt(1), await shareAt(0), await shareAt(0.5)];
        await page.screenshot({ path: screenshotPath(`example-${name}`) });
        assert.ok(Math.abs(shares[0] - (1 - start)) < 0.01 && Math.abs(shares[1] - start) < 0.01, `${name}: ${shares}`);
        assert.ok(shares[2] > 0.02 && shares[2] < 0.98, `${name}: ${shares}`);
      }
      assert.deepEqual(page.errors, []);
      await page.close();
    });
  }

  test('the editor says why it cannot save while its server is down, and that it cannot edit a streamed scene', async () => {
    const page = await open('editor');
    await page.getByText('0 selected').waitFor();
    await page.route(/toy\.ply$/, (route) => route.abort());
    await page.click('#save');
    await page
      .locator('output')
      .getByText(/Could not read .*toy\.ply/)
      .waitFor();
    await page.close();

    const streamed = await open('editor', 'streamed/lod-meta.json');
    await streamed.getByText('A streamed scene cannot be edited').waitFor();
    assert.deepEqual([await streamed.isDisabled('#save'), streamed.errors], [true, []]);
    await streamed.close();
  });

  test('the editor selects with a lasso, hides, undoes, and saves the rest with its own bits', async () => {
    const page = await open('editor');
    const whole = await coveredPixels(page);
    const counts = async (pattern) =>
      (await page.locator('output').filter({ hasText: pattern }).textContent()).match(/\d+/g).map(Number);
    await page.check('#lasso');
    await page.mouse.move(195, 70);
    await page.mouse.down();
    for (const corner of ['389 70', '389 299', '195 299']) await page.mouse.move(...corner.split(' ').map(Number));
    await page.mouse.up();
    const [selected] = await counts(/^[1-9]\d* selected, 0 hidden/);
    await coveredPixels(page);
    await page.screenshot({ path: screenshotPath('example-editor') });
    await page.click('#hide');
    assert.deepEqual(await counts(/^0 selected/), [0, selected]);
    assert.ok((await coveredPixels(page)) < 0.8 * whole);

    const [download] = await Promise.all([page.waitForEvent('download'), page.click('#save')]);
    const [saved, source] = await Promise.all(
      [readFileSync(await download.path()), sampleBytes('toy.ply')].map((bytes) => readGaussians(bytes)),
    );
    const rowsOf = ({ count, positions, scales }) =>
      Array.from({ length: count }, (_, i) => `${[positions, scales].map((all) => all.subarray(3 * i, 3 * i + 3))}`);
    const known = new Set(rowsOf(source));
    assert.equal(saved.count, TOY_SPLATS - selected);
    assert.ok(rowsOf(saved).every((row) => known.has(row)));

    await page.click('#undo');
    assert.deepEqual(await counts(/ 0 hidden/), [selected, 0]);
    assert.equal(await coveredPixels(page), whole);
    assert.deepEqual(page.errors, []);
    await page.close();
  });
});
