// A published site on hosts that are awkward, that fail for a moment, or that cache.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { splatpack } from '../../node/cli/support.js';
import { scratchFolder } from '../../node/write/support.js';
import { needsBrowser } from '../../support/browser.js';
import { samplePath, sampleUrl } from '../../support/samples.js';
import { hang, inViewer, settled, status, usePages } from './support.js';

const folder = scratchFolder();
const SMALL = { viewport: { width: 160, height: 120 } };
const SCRIPTS = { 'entry script': /splatpack\/splat-viewer\.js/, 'main script': /splatpack\/\w+\/splat-viewer\.js/ };

async function splatsShown(page) {
  await page.waitForFunction(() => customElements.get('splat-viewer'));
  await inViewer(page, (viewer) => viewer.loaded);
  await settled(page);
  return inViewer(page, ({ renderer }) => renderer.stats.splats);
}

describe('a published site on a host', needsBrowser(), () => {
  const { open, intercept, interceptOnce, requests } = usePages({ '/shop/': folder });
  before(async () => {
    const { stdout } = await splatpack(folder, 'publish', samplePath('toy.ply'), 'site');
    writeFileSync(join(folder, 'index.html'), `<!doctype html>${stdout}`);
  });

  test('opens at a sub-path without its last slash, where only known file types are served', async (t) => {
    const html = readFileSync(join(folder, 'site/index.html'));
    intercept(t, /^\/shop\/site$/, (response) => response.writeHead(200, { 'content-type': 'text/html' }).end(html));
    intercept(t, /^\/shop\/site\/(?!.*\.(html|js|json|bin|txt|png|jpg)(\?|$))/, status(404));
    const page = await open(t, '', { path: '/shop/site', ...SMALL });
    assert.equal(await splatsShown(page), 3000);
  });

  for (const [where, path] of Object.entries({ 'its own page': '/shop/site/', 'the printed tag': '/shop/' })) {
    for (const [name, pattern] of Object.entries(SCRIPTS)) {
      test(`opens from ${where} after a 503 for its ${name}`, async (t) => {
        const refused = interceptOnce(t, pattern, status(503));
        const page = await open(t, '', { path, ...SMALL });
        await refused;
        assert.equal(await splatsShown(page), 3000);
        // This is a chunk that imports the main script in turn.
        await inViewer(page, (viewer) => viewer.setAttribute('view-link', ''));
        await page.getByRole('button', { name: 'Copy a link' }).waitFor();
      });
    }
  }

  test('asks for scene.json once, and does not wait for its script to do so', async (t) => {
    const page = await open(t, '', SMALL);
    const script = interceptOnce(t, SCRIPTS['main script'], hang);
    const index = page.waitForResponse(/scene\.json/);
    await page.goto(new URL('/shop/site/', page.url()).href, { waitUntil: 'commit' });
    const [response] = await Promise.all([script, index]);
    response.writeHead(307, { location: response.req.url }).end();
    assert.equal(await splatsShown(page), 3000);
    assert.deepEqual([requests().filter((path) => path.endsWith('scene.json')).length, page.errors], [1, []]);
  });

  test('has a viewer that shows every other type of splat file', async (t) => {
    const page = await open(t, '', { path: '/shop/site/', ...SMALL });
    await splatsShown(page);
    for (const name of readdirSync(samplePath('')).filter((name) => name.startsWith('toy.'))) {
      const show = (viewer, src) => Object.assign(viewer, { src }).loaded.then(() => viewer.placement.count);
      assert.equal(await inViewer(page, show, sampleUrl(name)), 3000, name);
    }
  });

  test('has a viewer that finds the start view of a plain file', async (t) => {
    const script = '<script type="module" src="site/splatpack/splat-viewer.js"></script>';
    writeFileSync(join(folder, 'file.html'), `${script}<splat-viewer src="${sampleUrl('toy.ply')}"></splat-viewer>`);
    const page = await open(t, '', { path: '/shop/file.html', ...SMALL });
    await splatsShown(page);
    assert.equal(await inViewer(page, ({ survey }) => survey?.kind), 'object');
  });

  test('shows the new scene on a page that its owner has changed, or that a cache has kept', async (t) => {
    intercept(t, /^\/shop\/again\//, (response) => !response.setHeader('cache-control', 'max-age=600'));
    await splatpack(folder, 'publish', samplePath('toy.ply'), 'again');
    const file = join(folder, 'again/index.html');
    writeFileSync(file, `${readFileSync(file)}<p>Mine`);
    const page = await open(t, '', { path: '/shop/again/', ...SMALL });
    assert.deepEqual([await splatsShown(page), await page.title()], [3000, 'toy']);
    await splatpack(folder, 'publish', samplePath('fine.compressed.ply'), 'again', '--force');
    await page.goto('about:blank');
    await page.goBack();
    assert.deepEqual([await splatsShown(page), await page.title()], [20_000, 'fine']);

    // A first visit finds none of the hashed files that the page names.
    const visitor = await open(t, '', { path: '/shop/again/', ...SMALL });
    assert.equal(await splatsShown(visitor), 20_000);
    assert.equal(await inViewer(visitor, ({ children }) => children.length), 0);
  });
});
