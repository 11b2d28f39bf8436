// The limits that an orbit has by default.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { writeSplats } from 'splatpack';
import { needsBrowser } from '../../support/browser.js';
import { ball, sceneOf } from '../../support/places.js';
import { writeVoxels } from '../../support/voxels.js';
import { distanceOf, drag, inViewer, poseOf, settled, tag, usePages } from './support.js';

const sog = (splats) => writeSplats(sceneOf(splats, { axes: 'RUB' }), { type: 'sog' });
const ground = Array.from({ length: 400 }, (_, i) => ({
  position: [(i % 20) / 5 - 1.9, -1, Math.floor(i / 20) / 5 - 1.9],
  scale: [0.2, 0.01, 0.2],
}));
// Larger than the ball, so that a test can tell which of the two has stopped the camera.
const cube = writeVoxels(() => true, { min: [-1.2, -1.2, -1.2], max: [1.2, 1.2, 1.2] }, 0.1);
const FILES = {
  '/ball.sog': await sog(ball(1000)),
  '/standing.sog': await sog([...ball(1000), ...ground]),
  '/dome.sog': await sog(ball(1000).filter(({ position }) => position[1] > -0.3)),
  '/cube.voxel.json': JSON.stringify(cube.header),
  '/cube.voxel.bin': cube.binary,
};

describe("<splat-viewer>'s default limits", needsBrowser(), () => {
  const { open, intercept } = usePages();

  async function openBall(t, attributes) {
    for (const [path, bytes] of Object.entries(FILES))
      intercept(t, new RegExp(path), (response) => response.end(bytes));
    const page = await open(
      t,
      tag(`${attributes} backend="webgl2" whole-page camera-position="0 0 4" camera-target="0 0 0"`),
    );
    await settled(page);
    return page;
  }

  /** The distance after zooming in by a factor of 16. */
  async function zoomIn(page) {
    for (let i = 0; i < 20; i++) await page.keyboard.press('+');
    await settled(page);
    return distanceOf(await poseOf(page));
  }

  async function heightAfterDragUnder(page) {
    await inViewer(page, (viewer) => viewer.resetCamera());
    await drag(page, 0, -200);
    await settled(page);
    return (await poseOf(page)).position[1];
  }

  const set = (page, values) => inViewer(page, (viewer, values) => void Object.assign(viewer, values), values);
  const assertWithin = (value, min, max) =>
    assert.ok(value > min && value < max, `${value} is not from ${min} to ${max}`);

  test('keep the camera out of an object and above its ground, unless the page says otherwise', async (t) => {
    const page = await openBall(t, 'src="standing.sog"');
    assertWithin(await zoomIn(page), 1.03, 1.15);
    assertWithin(await heightAfterDragUnder(page), -1, -0.85);
    await set(page, { pose: { position: [0, 0, 0.8], target: [0, 0, 0] } });
    assertWithin(await zoomIn(page), 0, 0.1);
    await set(page, { minDistance: 0, minElevation: -90 });
    assertWithin(await heightAfterDragUnder(page), -4, -3);
    assertWithin(await zoomIn(page), 0, 0.3);
  });

  test('let it go under an object only if that has an underside, and follow the voxels if there are any', async (t) => {
    const page = await openBall(t, 'src="ball.sog"');
    assertWithin(await heightAfterDragUnder(page), -4, -3);
    await set(page, { src: 'dome.sog' });
    await settled(page);
    assertWithin(await heightAfterDragUnder(page), -0.35, -0.2);
    await set(page, { src: 'ball.sog', voxels: 'cube.voxel.json' });
    await settled(page);
    assertWithin(await zoomIn(page), 1.22, 1.3);
  });
});
