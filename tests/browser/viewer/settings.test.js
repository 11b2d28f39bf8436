// <splat-viewer> takes its presentation from the settings of a scene.json.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { splatpack } from '../../node/cli/support.js';
import { scratchFolder } from '../../node/write/support.js';
import { needsBrowser, screenshotPath } from '../../support/browser.js';
import { samplePath } from '../../support/samples.js';
import { first, inViewer, poseOf, rounded, STRICT_POLICY, settled, TOY, tag, usePages } from './support.js';

const folder = scratchFolder();
const SCENE = '/site/scene.json';
const MARKUP = '<img src=x onerror="document.title=1">';
const SIDE = { name: 'Side', position: [3, 0.4, 0], target: [0, 0.4, 0] };
const SETTINGS = {
  title: 'A toy',
  credit: MARKUP,
  background: '#102030',
  poster: 'poster.webp?v=1',
  camera: { position: [0, 0.4, 5], target: [0, 0.4, 0], fov: 30 },
  limits: { maxDistance: 4 },
  views: [SIDE],
  hotspots: [{ position: [0, 0.4, 1], title: 'Nose', text: MARKUP, view: 'Side' }],
};

const backgroundOf = (page) => inViewer(page, (viewer) => getComputedStyle(viewer).backgroundColor);
const isPosterLoaded = () => document.querySelector('splat-viewer').shadowRoot?.querySelector('img').naturalWidth > 0;

describe('<splat-viewer> with a scene.json', needsBrowser(), () => {
  const { open, intercept, timesAsked } = usePages({ '/site/': folder });
  let published;
  before(async () => {
    await splatpack(folder, 'publish', samplePath('toy.ply'), '.');
    published = JSON.parse(readFileSync(join(folder, 'scene.json'), 'utf8'));
  });

  /** `settings` is read at each request, which a cache may answer for ten minutes. */
  const serveScene = (t, settings) =>
    intercept(t, /scene\.json/, (response) =>
      response.writeHead(200, { 'cache-control': 'max-age=600' }).end(JSON.stringify({ ...published, settings })),
    );

  function openWith(t, settings, attributes = '', { children, ...options } = {}) {
    serveScene(t, settings);
    const viewer = tag(`src="${SCENE}" backend="webgl2" ${attributes}`, children);
    return open(t, viewer, { reducedMotion: 'reduce', ...options });
  }

  test('needs no other attribute, fetches the file once, and keeps its text as text', async (t) => {
    const page = await openWith(t, SETTINGS, '', { headers: { 'content-security-policy': STRICT_POLICY } });
    await settled(page);
    await page.screenshot({ path: screenshotPath('settings') });
    assert.deepEqual(rounded(await poseOf(page)), [0, 0.4, 4, 0, 0.4, 0]);
    assert.equal(await backgroundOf(page), 'rgb(16, 32, 48)');
    assert.equal(await page.locator('[part=credit]').textContent(), MARKUP);
    assert.ok(await page.getByRole('img', { name: 'A toy' }).isVisible());
    await page.getByRole('button', { name: 'Nose' }).press('Enter');
    assert.equal(await page.locator('[part=card] span').textContent(), MARKUP);
    assert.deepEqual(rounded(await poseOf(page)), rounded(SIDE));
    assert.equal(await page.getByRole('button', { name: 'Side' }).getAttribute('aria-current'), 'true');
    assert.deepEqual([timesAsked(SCENE), page.errors], [1, []]);

    await inViewer(page, (viewer, src) => Object.assign(viewer, { src }).loaded, TOY);
    assert.deepEqual(await inViewer(page, ({ settings, views }) => [settings, views]), [{}, []]);
    assert.deepEqual([await page.locator('.hotspot').count(), await backgroundOf(page)], [0, 'rgba(0, 0, 0, 0)']);
  });

  test("yields to the tag's attributes, children and styles", async (t) => {
    const children = `<span slot="view" data-position="0 3 1" data-target="0 0 0">Top</span>
      <button slot="hotspot" data-position="0 0.4 1" data-title="Own"></button>`;
    const attributes = 'camera-position="0 0.4 6" max-distance="9" alt="Mine" style="background: red"';
    const page = await openWith(t, SETTINGS, attributes, { children });
    await settled(page);
    assert.deepEqual(rounded(await poseOf(page)), [0, 0.4, 6, 0, 0.4, 0]);
    assert.equal(await backgroundOf(page), 'rgb(255, 0, 0)');
    const countOf = (name) => page.getByRole('button', { name, exact: true }).count();
    assert.deepEqual(await Promise.all(['Top', 'Own', 'Side', 'Nose'].map(countOf)), [1, 1, 0, 0]);
    assert.ok(await page.getByRole('img', { name: 'Mine' }).isVisible());
  });

  test('opens at the view that a link names, and revalidates the file at the next visit', async (t) => {
    const settings = { ...SETTINGS };
    const page = await openWith(t, settings, 'view-link');
    await page.goto(`${page.url()}#view=Side`);
    settings.views = [{ ...SIDE, position: [-3, 0.4, 0] }];
    await page.reload();
    await settled(page);
    assert.deepEqual(rounded(await poseOf(page)), [-3, 0.4, 0, 0, 0.4, 0]);
  });

  test('names each wrong setting in a warning, and uses the others', async (t) => {
    const settings = {
      ...SETTINGS,
      background: 'red; } * { display: none',
      limits: { minDistance: 3, maxDistance: 2 },
      views: [{ name: 'Lost', position: [0, 1] }, SIDE],
      hotspots: 7,
      credits: 'Me',
    };
    const init = () => {
      globalThis.warnings = [];
      document.addEventListener('warning', ({ detail }) => globalThis.warnings.push(detail), true);
    };
    const page = await openWith(t, settings, '', { init });
    await settled(page);
    await page.waitForFunction(() => globalThis.warnings.length === 5);
    const warnings = await page.evaluate(() => globalThis.warnings);
    assert.deepEqual(
      warnings.map(({ path }) => path),
      ['/settings/background', '/settings/limits', '/settings/views/0', '/settings/hotspots', ''],
    );
    assert.match(warnings[2].message, /views\[0\]\.position must be 3 numbers/);
    assert.match(warnings[4].message, /Did you mean "settings.credit"/);
    assert.deepEqual(await inViewer(page, ({ views }) => views), [SIDE]);
    assert.deepEqual([rounded(await poseOf(page)), page.errors], [[0, 0.4, 5, 0, 0.4, 0], []]);
  });

  test('shows the poster, with the query of the file, even where there is no back end', async (t) => {
    const init = () => {
      delete Navigator.prototype.gpu;
      HTMLCanvasElement.prototype.getContext = () => null;
    };
    serveScene(t, SETTINGS);
    const page = await open(t, tag(`src="${SCENE}?sig=a/b"`), { init });
    await page.waitForFunction(isPosterLoaded);
    assert.match(await first(page).locator('img').getAttribute('src'), /\/site\/poster\.webp\?sig=a\/b&v=1$/);
  });
});
