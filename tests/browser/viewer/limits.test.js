// The limits of <splat-viewer>'s camera, and its buttons.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { needsBrowser } from '../../support/browser.js';
import { distanceOf, drag, FRONT, inViewer, poseOf, rounded, settled, TOUCH, TOY, tag, usePages } from './support.js';

const VIEWER = `src="${TOY}" backend="webgl2"`;
const LIMITS = 'min-distance="2" max-distance="4m" min-elevation="0" max-elevation="60deg"';

/** The distance, and the elevation in degrees, to three decimals. */
async function orbitOf(page) {
  const pose = await poseOf(page);
  const elevation = Math.asin((pose.position[1] - pose.target[1]) / distanceOf(pose));
  return [distanceOf(pose), (elevation * 180) / Math.PI].map((value) => +value.toFixed(3) + 0);
}

async function press(page, key, times) {
  for (let i = 0; i < times; i++) await page.keyboard.press(key);
}

const setAttributes = (page, values) => inViewer(page, (viewer, values) => void Object.assign(viewer, values), values);

describe("<splat-viewer>'s limits", needsBrowser(), () => {
  const { open } = usePages();

  async function openSettled(t, attributes, options) {
    const page = await open(t, tag(`${VIEWER} ${attributes}`), options);
    await settled(page);
    return page;
  }

  test('hold against the mouse and the keys, and the way back begins at once', async (t) => {
    const page = await openSettled(t, `${FRONT} ${LIMITS} whole-page`);
    await drag(page, 0, 300);
    await press(page, '-', 4);
    assert.deepEqual(await orbitOf(page), [4, 60]);
    await press(page, 'ArrowDown', 9);
    await page.mouse.move(60, 60);
    await page.mouse.wheel(0, -2000);
    await page.waitForFunction(() => document.querySelector('splat-viewer').pose.position[2] < 3);
    assert.deepEqual(await orbitOf(page), [2, 0]);
    await page.keyboard.press('ArrowUp');
    assert.ok((await orbitOf(page))[1] > 5);
  });

  test('hold against fingers', async (t) => {
    const page = await openSettled(t, `${FRONT} ${LIMITS} panning="none" whole-page`, TOUCH);
    const session = await page.context().newCDPSession(page);
    const touch = (type, ...points) =>
      session.send('Input.dispatchTouchEvent', { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
    await touch('touchStart', [100, 150]);
    await touch('touchMove', [100, 20]);
    await touch('touchEnd');
    await touch('touchStart', [100, 90], [140, 90]);
    await touch('touchMove', [10, 120], [230, 120]);
    await touch('touchEnd');
    await settled(page);
    assert.deepEqual(rounded(await poseOf(page)), [0, 0.4, 2, 0, 0.4, 0]);
  });

  test('apply to framing, to a pose and to a camera that is there already, but not to flight', async (t) => {
    const page = await openSettled(t, 'max-distance="1.5" min-elevation="30" max-elevation="high"');
    assert.deepEqual(await orbitOf(page), [1.5, 30]);
    await setAttributes(page, { pose: { position: [0, 1, 1], target: [0, 0, 0] }, maxDistance: 1 });
    assert.deepEqual(await orbitOf(page), [1, 45]);
    await setAttributes(page, { controls: 'fly', pose: { position: [0, 0, 9], target: [0, 0, 0] } });
    assert.deepEqual(await orbitOf(page), [9, 0]);
    await setAttributes(page, { controls: 'orbit' });
    assert.deepEqual(await orbitOf(page), [1, 30]);
  });

  test('keep the target within the scene by default, or where it is, or nowhere', async (t) => {
    const page = await openSettled(t, `${FRONT} min-elevation="0"`);
    const pannedTo = async (panning) => {
      await inViewer(page, (viewer, panning) => Object.assign(viewer, { panning }).resetCamera(), panning);
      await drag(page, 300, 0, 'right');
      return (await poseOf(page)).target[0];
    };
    const { min } = await inViewer(page, ({ placement }) => placement.bounds.core);
    assert.equal(await pannedTo(null), min[0]);
    assert.ok((await pannedTo('free')) < -4);
    assert.equal(await pannedTo('none'), 0);
    await page.mouse.dblclick(120, 100);
    await settled(page);
    assert.deepEqual(rounded(await poseOf(page)), [0, 0.4, 3, 0, 0.4, 0]);
  });

  test('take away the button for flight, and each other button can be hidden', async (t) => {
    const page = await openSettled(t, 'auto-rotate', { reducedMotion: 'reduce' });
    const buttonsWith = async (values) => {
      await setAttributes(page, values);
      return page.getByRole('button').evaluateAll((buttons) => buttons.map(({ title }) => title));
    };
    assert.deepEqual(await buttonsWith({}), ['Turn by itself', 'Fly', 'Reset the view', 'Full screen']);
    assert.deepEqual(await buttonsWith({ hideButtons: 'rotate full-screen' }), ['Fly', 'Reset the view']);
    assert.deepEqual(await buttonsWith({ hideButtons: 'reset', minElevation: 0 }), ['Turn by itself', 'Full screen']);
    assert.deepEqual(await buttonsWith({ hideButtons: '' }), []);
  });
});
