// Walking and flying in <splat-viewer>, in four generated rooms.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { writeSplats } from 'splatpack';
import { needsBrowser } from '../../support/browser.js';
import { building, sceneOf } from '../../support/places.js';
import { writeVoxels } from '../../support/voxels.js';
import { drag, inViewer, poseOf, rounded, settled, TOUCH, tag, usePages } from './support.js';

/** The walls of `building(2)`. Those through the middle have doorways from 0.5 to 1.5, and from 4.5 to 5.5. */
const isWall = (across, along) => Math.abs(across - 4) < 0.1 && !(along % 4 > 0.5 && along % 4 < 1.5);
const { header, binary } = writeVoxels(
  (x, _, z) => isWall(x, z) || isWall(z, x),
  { min: [0, 0, 0], max: [8, 2.8, 8] },
  0.1,
);
const FILES = {
  '/rooms.sog': await writeSplats(sceneOf(building(2, 3), { axes: 'RUB' }), { type: 'sog' }),
  '/rooms.voxel.json': JSON.stringify(header),
  '/rooms.voxel.bin': binary,
};

/** In the first room, facing the wall at x = 4. */
const START = 'camera-position="2 1.5 3" camera-target="4 1.5 3" field-of-view="90"';
const WALK = 'controls="walk" voxels="rooms.voxel.json"';

const positionOf = async (page) => rounded(await poseOf(page)).slice(0, 3);
const until = (page, test) => page.waitForFunction(`(${test})(document.querySelector('splat-viewer').pose.position)`);

describe('walking in <splat-viewer>', needsBrowser(), () => {
  const { open, intercept, requests } = usePages();

  async function openRooms(t, attributes, options, backend = 'webgl2') {
    for (const [path, bytes] of Object.entries(FILES))
      intercept(t, new RegExp(path), (response) => response.end(bytes));
    const page = await open(t, tag(`src="rooms.sog" backend="${backend}" whole-page ${START} ${attributes}`), options);
    // So small a viewer is mostly covered by its message.
    await page.addStyleTag({ content: '::part(message) { pointer-events: none }' });
    await settled(page);
    return page;
  }

  /** Holds a key until the camera is where `test` says, and for a few frames more. */
  async function hold(page, key, test) {
    await page.keyboard.down(key);
    await until(page, test);
    await page.evaluate(async () => {
      // The walk goes on only in frames, and on a busy machine there may be none in a fixed time.
      const end = performance.now() + 150;
      for (let frame = 0; frame < 6 || performance.now() < end; frame++) await new Promise(requestAnimationFrame);
    });
    await page.keyboard.up(key);
  }

  for (const backend of ['webgl2', 'webgpu']) {
    test(`keys walk at eye height up to a wall, and flight collides too, on ${backend}`, async (t) => {
      const page = await openRooms(t, `${WALK} eye-height="1.6"`, {}, backend);
      assert.equal(await inViewer(page, ({ surface }) => surface.backend), backend);
      assert.match(await page.locator('#message').textContent(), /^Click where to go/);
      await page.keyboard.press('q');
      await hold(page, 'ArrowUp', ([x]) => x > 3.7);
      assert.deepEqual(await positionOf(page), [3.74, 1.6, 3]);

      await page.getByRole('button', { name: 'Fly' }).click();
      await hold(page, 'e', ([, y]) => y > 2.5);
      const [x, y] = await positionOf(page);
      assert.ok(Math.abs(x - 3.65) < 0.01 && Math.abs(y - 2.55) < 0.01, `${[x, y]}`);
      await page.getByRole('button', { name: 'Fly' }).click();
      assert.equal((await positionOf(page))[1], 1.6);
      assert.deepEqual(page.errors, []);
    });
  }

  test('a click walks to the floor under it, a drag does not, and a flight goes through the doorway', async (t) => {
    const page = await openRooms(t, `${WALK} hide-buttons`);
    await inViewer(
      page,
      (viewer) => void Object.assign(viewer, { pose: { position: [1, 1, 3], target: [3, 1.5, 3] } }),
    );
    assert.deepEqual(await positionOf(page), [1, 1.5, 3]);
    // 90° over 180 pixels, so this is 0.75 down for each unit forward.
    await page.mouse.click(120, 90 + 68);
    await until(page, ([x]) => x > 2.95);
    await settled(page);
    const arrived = await positionOf(page);
    assert.ok(Math.hypot(arrived[0] - 3, arrived[1] - 1.5, arrived[2] - 3) < 0.03, `${arrived}`);
    await drag(page, 40, 0);
    await settled(page);
    assert.deepEqual(await positionOf(page), arrived);

    const positions = await inViewer(page, async (viewer) => {
      const seen = [];
      viewer.addEventListener('camera-change', () => seen.push(viewer.pose.position));
      await viewer.flyTo({ position: [5, 1.5, 3], target: [7, 1.5, 3] }, { duration: 1000 });
      return seen;
    });
    assert.deepEqual(await positionOf(page), [5, 1.5, 3]);
    assert.ok(positions.some(([, , z]) => z < 2.5));
    assert.deepEqual(
      positions.filter(([x, , z]) => isWall(x, z)),
      [],
    );
  });

  test('the stick walks, and with reduced motion a tap and a tour jump', async (t) => {
    const page = await openRooms(t, `${WALK} hide-buttons`, { ...TOUCH, reducedMotion: 'reduce' });
    assert.match(await page.locator('#message').textContent(), /^Tap where to go/);
    const { x, y, width } = await page.locator('#stick').boundingBox();
    const session = await page.context().newCDPSession(page);
    await session.send('Input.dispatchTouchEvent', {
      type: 'touchStart',
      touchPoints: [{ x: x + width / 2, y: y + width - 4 }],
    });
    await until(page, ([x]) => x < 1.5);
    await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    await settled(page);

    await inViewer(page, (viewer) => {
      globalThis.moves = 0;
      viewer.addEventListener('camera-change', () => globalThis.moves++);
    });
    await page.touchscreen.tap(140, 90);
    await until(page, ([x]) => x > 3);
    await inViewer(page, (viewer) => {
      viewer.views = [{ name: 'Far', position: [6, 0.3, 6], target: [8, 1, 8] }];
      viewer.playTour();
    });
    await until(page, ([x]) => x > 5);
    assert.deepEqual([await positionOf(page), await page.evaluate('moves')], [[6, 1.5, 6], 2]);
  });

  test('without its voxels, it warns and keeps to one height within the scene', async (t) => {
    const init = () =>
      addEventListener('warning', ({ detail }) => Object.assign(globalThis, { warning: detail }), true);
    const page = await openRooms(t, 'controls="walk" voxels="missing.voxel.json" hide-buttons', { init });
    assert.equal(await page.evaluate('warning.status'), 404);
    await page.mouse.move(120, 120);
    await page.mouse.wheel(0, -50_000);
    await until(page, ([x]) => x > 4);
    const { max } = await inViewer(page, ({ placement }) => placement.bounds.core);
    assert.deepEqual(await positionOf(page), [+max[0].toFixed(3), 1.5, 3]);
  });

  test('a page that does not walk fetches nothing for it', async (t) => {
    await openRooms(t, 'controls="fly"');
    assert.deepEqual(
      requests().filter((path) => /walking|voxel|collision|measuring|picking|object-limits/.test(path)),
      [],
    );
  });
});
