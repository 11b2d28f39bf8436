// <splat-viewer> as a guest on somebody's page.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { needsBrowser } from '../../support/browser.js';
import { drag, FRONT, inViewer, PNG, poseOf, rounded, settled, swipe, TOUCH, TOY, tag, usePages } from './support.js';

const VIEWER = `src="${TOY}" backend="webgl2" ${FRONT}`;
const LONG_PAGE = '<div style="height: 2000px"></div>';

describe('<splat-viewer> on a page', needsBrowser(), () => {
  const { open, requests } = usePages();

  test('leaves the scene as it is when a finger scrolls the page', async (t) => {
    const page = await open(t, tag(VIEWER) + LONG_PAGE, TOUCH);
    await settled(page);
    const before = await poseOf(page);
    await swipe(page, 10, -100);
    await page.waitForFunction(() => scrollY > 40);
    assert.deepEqual(await poseOf(page), before);
  });

  test('lets the wheel scroll the page after a drag, and says how to zoom', async (t) => {
    const page = await open(t, tag(VIEWER) + LONG_PAGE);
    await settled(page);
    await drag(page, 40, 0);
    const dragged = await poseOf(page);
    await page.mouse.wheel(0, 40);
    await page.getByText('To zoom, click the scene first').waitFor();
    await page.waitForFunction(() => scrollY === 40);
    assert.deepEqual(await poseOf(page), dragged);
  });

  for (const [pageColor, ownColor] of [
    ['#fff', '#14161f'],
    ['#14161f', '#fff'],
  ]) {
    test(`shows its focus with a background of ${ownColor} on a page of ${pageColor}, over its poster too`, async (t) => {
      const poster = `<div slot="poster" style="background: ${ownColor}"></div>`;
      const page = await open(t, `<div style="padding: 10px; background: ${pageColor}">${tag('', poster)}</div>`);
      /** How often a row of pixels goes from light to dark, or back, on its way from the page into the viewer. */
      const edges = async () => {
        const { data } = PNG.sync.read(await page.screenshot({ clip: { x: 0, y: 100, width: 30, height: 1 } }));
        const isLight = Array.from({ length: 30 }, (_, x) => data[4 * x] > 128);
        return isLight.filter((light, x) => x > 0 && light !== isLight[x - 1]).length;
      };
      assert.equal(await edges(), 1);
      await page.keyboard.press('Tab');
      assert.equal(await edges(), 3);
    });
  }

  test('loads when it is near the visible part of a box that scrolls', async (t) => {
    const box = `<div id="box" style="height: 100px; overflow: auto"><div style="height: 600px"></div>${tag(VIEWER)}</div>`;
    const page = await open(t, box);
    await page.waitForTimeout(300);
    assert.ok(!requests().includes(TOY));
    // The viewer is then 150 pixels under the box's lower edge.
    await Promise.all([page.waitForRequest(/toy\.sog/), page.$eval('#box', (box) => box.scrollTo(0, 350))]);
  });

  test('keeps its styles, its scene and its keys when it is moved into an iframe', async (t) => {
    const page = await open(t, `${tag(`${VIEWER} whole-page`)}<iframe width="216" height="200"></iframe>`);
    await settled(page);
    await inViewer(page, (viewer) => void document.querySelector('iframe').contentDocument.body.append(viewer));
    const frame = page.frameLocator('iframe');
    await settled(frame);
    const { width, height } = await frame.locator('canvas').boundingBox();
    // The frame's body has margins of 8 pixels, and the viewer is 4:3.
    assert.deepEqual([width, height], [200, 150]);
    await frame.getByRole('img').press('ArrowRight');
    assert.ok((await poseOf(frame)).position[0] > 0.2);
    assert.deepEqual(page.errors, []);
  });

  test('turns on the spot by itself when it flies', async (t) => {
    const page = await open(t, tag(`${VIEWER} controls="fly" auto-rotate`));
    await page.waitForFunction(() => document.querySelector('splat-viewer').pose.target[0] < -0.1);
    assert.deepEqual(rounded(await poseOf(page)).slice(0, 3), [0, 0.4, 3]);
  });
});
