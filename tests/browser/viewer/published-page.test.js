// Pages round a published scene: those that `publish` writes and prints, and the manual's product page.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { splatpack } from '../../node/cli/support.js';
import { blocks } from '../../node/manual/pages.js';
import { scratchFolder } from '../../node/write/support.js';
import { needsBrowser, screenshotPath } from '../../support/browser.js';
import { samplePath } from '../../support/samples.js';
import { first, poseOf, rounded, settled, TOUCH, usePages } from './support.js';

const folder = scratchFolder();

describe('a published page', needsBrowser(), () => {
  const { open, intercept } = usePages({ '/shop/': folder });
  before(async () => {
    const { stdout } = await splatpack(folder, 'publish', samplePath('toy.ply'), 'site');
    writeFileSync(join(folder, 'index.html'), `<!doctype html><body style="margin: 0; width: 240px">${stdout}<p>Below`);
  });

  test('has the size and the poster of the printed tag before its script arrives, and does not jump then', async (t) => {
    const page = await open(t, '');
    const script = new Promise((resolve) => {
      const restore = intercept(
        t,
        /site\/splatpack\/splat-viewer\.js/,
        (response) => void [restore(), resolve(response)],
      );
    });
    await page.goto(new URL('/shop/', page.url()).href, { waitUntil: 'commit' });
    const response = await script;
    const box = { x: 0, y: 0, width: 240, height: 180 };
    assert.deepEqual(await first(page).boundingBox(), box);
    await page.waitForFunction(() => document.querySelector('splat-viewer img').naturalWidth > 0);
    assert.deepEqual(await page.locator('splat-viewer img').boundingBox(), box);
    response.writeHead(307, { location: response.req.url }).end();
    await page.waitForFunction(() => customElements.get('splat-viewer'));
    await settled(page);
    assert.deepEqual(await first(page).boundingBox(), box);
    await page.locator('img[slot=poster]').waitFor({ state: 'hidden' });
  });

  const SCREENS = {
    desktop: { viewport: { width: 900, height: 620 } },
    phone: { viewport: { width: 360, height: 640 }, ...TOUCH },
  };
  for (const [screen, options] of Object.entries(SCREENS)) {
    test(`works as the manual's product page on a ${screen}`, async (t) => {
      const { code } = blocks('html').find(({ code }) => code.includes('Oak chair'));
      await splatpack(folder, 'publish', samplePath('toy.ply'), 'chair', '--background', 'ffffff', '--force');
      const file = join(folder, 'chair/scene.json');
      const scene = JSON.parse(readFileSync(file, 'utf8'));
      Object.assign(scene.settings, JSON.parse(blocks('json').find(({ code }) => code.includes('Armrest')).code));
      writeFileSync(file, JSON.stringify(scene));
      writeFileSync(join(folder, 'product.html'), code.replace('<title>', '<link rel="icon" href="data:,"><title>'));
      const page = await open(t, '', { path: '/shop/product.html', reducedMotion: 'reduce', ...options });
      await settled(page);
      await page.screenshot({ path: screenshotPath(`product-${screen}`) });
      await page.locator('[data-title=Armrest]').click();
      await settled(page);
      await page.screenshot({ path: screenshotPath(`product-${screen}-card`) });
      assert.ok(await page.getByText('Bent from one piece').isVisible());
      assert.deepEqual(rounded(await poseOf(page)), [1.4, 0.8, 1, 0.4, 0.4, 0.1]);
      await page.getByRole('link').click();
      await settled(page);
      assert.deepEqual([rounded(await poseOf(page)), page.errors], [[-0.8, 1, -2.4, 0, 0.3, 0], []]);
    });
  }

  test('names splatpack view when it is opened from disk, and only then', async (t) => {
    const page = await open(t, '', { path: '/shop/site/', viewport: { width: 240, height: 180 } });
    const message = page.getByRole('alert').getByText('npx splatpack view');
    assert.equal(await message.isVisible(), false);
    await page.goto(pathToFileURL(join(folder, 'site/index.html')).href);
    await message.waitFor();
  });

  test('has a viewer that names splatpack view when only its script comes from a server', async (t) => {
    const page = await open(t, '');
    await page.route(/\/dist\//, async (route) =>
      route.fulfill({
        response: await route.fetch(),
        headers: { 'access-control-allow-origin': '*', 'content-type': 'text/javascript' },
      }),
    );
    const script = `<script type="module" src="${new URL('/dist/splat-viewer.js', page.url())}"></script>`;
    writeFileSync(join(folder, 'own.html'), `${script}<splat-viewer src="site/scene.json" backend="webgl2">`);
    await page.goto(pathToFileURL(join(folder, 'own.html')).href);
    await page.getByRole('status').getByText('npx splatpack view').waitFor();
  });
});
