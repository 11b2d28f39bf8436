// `pick()` and measuring in <splat-viewer>, on a streamed room whose coarse level is a tenth too large.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { writeStreamedSog } from 'splatpack';
import { needsBrowser } from '../../support/browser.js';
import { room, sceneOf } from '../../support/places.js';
import { inViewer, settled, TOUCH, tag, usePages } from './support.js';

const coarse = room(1500).map((splat) => ({ ...splat, position: splat.position.map((value) => 1.1 * value) }));
const levels = [room(8000), coarse].map((splats) => sceneOf(splats, { axes: 'RUB' }));
const files = new Map();
for await (const { path, bytes } of writeStreamedSog(levels, { leafSplats: 256 })) files.set(`/room/${path}`, bytes);

/** The wall at z = -3 is 5 away. With 90° over 180 pixels, a unit on it is 18 pixels. */
const VIEWER =
  'src="room/lod-meta.json" camera-position="0 0.5 2" camera-target="0 0.5 0" field-of-view="90" splat-budget="2200"';

const assertNear = (actual, expected, tolerance) =>
  assert.ok(Math.hypot(...actual.map((value, i) => value - expected[i])) < tolerance, `${actual} is not ${expected}`);

describe('measuring in <splat-viewer>', needsBrowser(), () => {
  const { open, intercept } = usePages();

  async function openRoom(t, attributes, options) {
    intercept(t, /^\/room\//, (response) => response.end(files.get(response.req.url)));
    const page = await open(t, tag(`${VIEWER} ${attributes}`), options);
    await settled(page);
    await inViewer(page, (viewer) =>
      viewer.addEventListener('measure', ({ detail }) => Object.assign(globalThis, { measured: detail })),
    );
    return page;
  }
  const measured = async (page) => (await page.waitForFunction('globalThis.measured')).jsonValue();

  for (const backend of ['webgl2', 'webgpu']) {
    test(`a wall is right within 2% while the coarse level is on show, on ${backend}`, async (t) => {
      const page = await openRoom(t, `backend="${backend}" measure="m"`);
      const shown = await inViewer(
        page,
        async ({ renderer }) => (await renderer.pickRay([0, 0.5, 2], [-2.5, 0, -5])).point,
      );
      assert.ok(shown[2] < -3.2, 'the coarse level is not on show');
      const { point, normal } = await inViewer(page, (viewer) => viewer.pick(120 - 45, 90));
      assertNear(point, [-2.5, 0.5, -3], 0.03);
      assertNear(normal, [0, 0, 1], 0.1);

      await page.getByRole('button', { name: 'Measure' }).click();
      for (const x of [120 - 45, 120 + 45]) await page.mouse.click(x, 90);
      assertNear([(await measured(page)).distance], [5], 0.1);
      assert.match(await page.locator('#measurement').textContent(), /^(5|4\.9|5\.0)\d* m$/);
      await settled(page);
      const line = await page.locator('#ruler .line').getAttribute('d');
      assertNear(
        line
          .match(/[\d.]+/g)
          .map(Number)
          .sort((a, b) => a - b),
        [75, 90, 90, 165],
        0.5,
      );
      assert.deepEqual(page.errors, []);
    });
  }

  test('works by taps and by keys, and a walker stays where they are', async (t) => {
    const page = await openRoom(t, 'backend="webgl2" controls="walk"', TOUCH);
    await page.locator('#message').evaluate((message) => message.remove());
    await page.getByRole('button', { name: 'Measure' }).press('Enter');
    await page.keyboard.press('Enter');
    await page.touchscreen.tap(120 + 36, 90 - 9);
    const { from, to } = await measured(page);
    assertNear([...from, ...to], [0, 0.5, -3, 2, 1, -3], 0.05);
    assertNear(await inViewer(page, ({ pose }) => pose.position), [0, 0.5, 2], 1e-6);
    await page.keyboard.press('Escape');
    assert.equal(await page.locator('#ruler').count(), 0);
  });
});
