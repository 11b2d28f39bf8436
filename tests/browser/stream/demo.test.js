// The demo's streaming page, as it is built.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { needsBrowser, screenshotPath } from '../../support/browser.js';
import { openDemo, settled } from '../../support/demo.js';
import { sampleUrl } from '../../support/samples.js';

const SMALL = sampleUrl('streamed/lod-meta.json');
/** Wide enough for an open panel, with few pixels to draw in software. */
const DESKTOP = { viewport: { width: 900, height: 640 }, deviceScaleFactor: 0.4 };

const counter = async (page, name) =>
  Number.parseFloat((await page.locator(`dt:text-is("${name}") + dd`).textContent()).replaceAll(',', ''));
const counterIs = (page, name, text) =>
  page.locator(`dt:text-is("${name}") + dd:text-is("${text}")`).waitFor({ state: 'attached' });

/** The middle of the picture, which no control covers. */
function middle(page) {
  const { width, height } = page.viewportSize();
  return page.screenshot({ clip: { x: width / 2 - 60, y: height / 2 - 60, width: 100, height: 100 } });
}

describe('the streaming page', needsBrowser(), () => {
  let harness;
  before(async () => {
    harness = await openDemo();
  });
  after(() => harness.close());

  async function open(t, query, options) {
    const page = await harness.newPage(`/demo/lod-streaming.html?${query}`, options);
    t.after(() => page.close());
    await settled(page);
    return page;
  }

  test('streams the generated world within the budget', async (t) => {
    const page = await open(t, 'backend=webgl2&budget=160000', DESKTOP);
    const splats = await counter(page, 'Splats');
    assert.ok(splats > 140_000 && splats <= 160_000, `${splats} splats`);
    assert.ok((await counter(page, 'Requests')) > 12);
    await page.screenshot({ path: screenshotPath('demo-streaming') });

    await page.locator('#budget').fill('4.3');
    await settled(page);
    assert.equal(await page.locator('#budget-value').textContent(), '20,000');
    assert.ok((await counter(page, 'Splats')) < 125_000);
    assert.deepEqual(page.errors, []);
  });

  test('takes a URL, and its controls change the picture and the memory', async (t) => {
    const page = await open(t, `backend=webgpu&url=${SMALL}`, DESKTOP);
    assert.equal(await page.locator('#backend').inputValue(), 'webgpu');
    assert.equal(await page.locator('#title').textContent(), 'streamed');
    assert.equal(await page.locator('#compact').isChecked(), true);
    await counterIs(page, 'Files', 'up to date');
    const [splats, compactBytes] = [await counter(page, 'Splats'), await counter(page, 'In use')];
    await page.locator('#compact').uncheck();
    await settled(page);
    assert.ok((await counter(page, 'In use')) > compactBytes);
    assert.equal(await counter(page, 'Splats'), splats);

    const plain = await middle(page);
    await page.locator('#color-by-level').check();
    await settled(page);
    const tinted = await middle(page);
    assert.notDeepEqual(tinted, plain);
    await page.keyboard.press('w', { delay: 600 });
    assert.notDeepEqual(await middle(page), tinted);

    await page.locator('#backend').selectOption('webgl2');
    await settled(page);
    assert.equal(await counter(page, 'Splats'), splats);
    assert.deepEqual(page.errors, []);
  });

  test("has views, a tour and a link among the viewer's own controls", async (t) => {
    const page = await open(t, `backend=webgl2&url=${SMALL}#view=Back`, { ...DESKTOP, reducedMotion: 'reduce' });
    const position = () => page.$eval('#viewer', (viewer) => viewer.pose.position);
    assert.ok((await position())[2] < -1);
    await page.getByRole('button', { name: 'Play the tour' }).click();
    assert.ok((await position())[0] < -1);
    await page.getByRole('button', { name: 'Right' }).click();
    assert.ok((await position())[0] > 1);
    assert.deepEqual([await page.locator('.panel button').count(), page.errors], [0, []]);
  });

  test('flies by touch on a phone', async (t) => {
    const phone = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };
    const page = await open(t, `backend=webgl2&url=${SMALL}`, phone);
    assert.equal(await page.locator('.panel details').getAttribute('open'), null);
    await page.screenshot({ path: screenshotPath('demo-streaming-phone') });
    const session = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) => session.send('Input.dispatchTouchEvent', { type, touchPoints });
    const stick = await page.locator('#stick').boundingBox();
    for (const [x, y] of [
      [stick.x + stick.width / 2, stick.y + stick.height / 2],
      [250, 200],
    ]) {
      const before = await middle(page);
      await touch('touchStart', { x, y });
      await touch('touchMove', { x, y: y - 40 });
      for (let tries = 0; tries < 600 && before.equals(await middle(page)); tries++) await page.waitForTimeout(100);
      await touch('touchEnd');
      assert.notDeepEqual(await middle(page), before);
    }
    assert.deepEqual(page.errors, []);
  });

  test('shows why a scene could not be loaded', async (t) => {
    const page = await open(t, 'backend=webgl2&url=/nowhere/lod-meta.json');
    assert.match(await page.locator('#messages .error').textContent(), /status 404/);
  });
});
