// <splat-viewer>'s views, flights, tour, links and hotspot cards.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { blocks } from '../../node/manual/pages.js';
import { needsBrowser } from '../../support/browser.js';
import {
  distanceOf,
  drag,
  FRONT,
  inViewer,
  poseOf,
  rounded,
  STRICT_POLICY,
  settled,
  TOUCH,
  TOY,
  tag,
  usePages,
} from './support.js';

const VIEWER = `src="${TOY}" backend="webgl2" ${FRONT}`;
const POSITIONS = { Front: [0, 0.4, 3], Side: [3, 0.4, 0], '<b>Back': [0, 0.4, -3] };
const VIEWS = Object.entries(POSITIONS)
  .map(
    ([name, at]) => `<span slot="view" data-position="${at}" data-target="0 0.4 0">${name.replace('<', '&lt;')}</span>`,
  )
  .join('');
const STILL = { reducedMotion: 'reduce' };

const at = (name) => [...POSITIONS[name], 0, 0.4, 0];
const button = (page, name) => page.getByRole('button', { name, exact: true });

async function restingPose(page) {
  await settled(page);
  return rounded(await poseOf(page));
}

describe("<splat-viewer>'s views", needsBrowser(), () => {
  const { open, requests, intercept } = usePages();
  const optionalCode = () =>
    requests().flatMap((path) => /viewer-(annotation|flight|tour|link)-/.exec(path)?.[1] ?? []);

  async function openSettled(t, attributes, children, options) {
    const page = await open(t, tag(`${VIEWER} ${attributes}`, children), options);
    await settled(page);
    return page;
  }

  test('flyTo eases round the object to a pose, and only then is its code fetched', async (t) => {
    const page = await openSettled(t, '', '');
    assert.deepEqual(optionalCode(), []);
    const { arrived, poses } = await inViewer(page, async (viewer) => {
      // Each frame takes a tenth of the flight, however slow the machine is.
      let now = performance.now();
      const poses = [];
      performance.now = () => now;
      viewer.addEventListener('camera-change', () => {
        poses.push(viewer.pose);
        now += 100;
      });
      const arrived = await viewer.flyTo({ position: [3, 0.4, 0], target: [0, 0.4, 0] }, { duration: 1000 });
      return { arrived, poses };
    });
    const degrees = poses.map(({ position: [x, , z] }) => (Math.atan2(x, z) * 180) / Math.PI);
    const steps = degrees.slice(1, 11).map((angle, i) => angle - degrees[i]);
    assert.ok(steps.every((step) => step > 0) && Math.max(steps[0], steps[9]) < steps[5] / 4, `${steps}`);
    assert.ok(poses.every((pose) => Math.abs(distanceOf(pose) - 3) < 1e-9));
    assert.deepEqual([arrived, rounded(poses.at(-1)), optionalCode()], [true, at('Side'), ['flight']]);
  });

  test('a flight gives way to the visitor and to a later flight, but not to auto-rotate', async (t) => {
    const page = await openSettled(t, 'auto-rotate', VIEWS);
    const flights = await inViewer(page, (viewer) =>
      Promise.all([viewer.flyTo('Side'), viewer.flyTo('<b>Back', { duration: 200 })]),
    );
    assert.deepEqual(flights, [false, true]);
    await inViewer(page, (viewer) => void Object.assign(viewer, { flight: viewer.flyTo('Side', { duration: 1e7 }) }));
    await drag(page, 10, 0);
    assert.equal(await inViewer(page, ({ flight }) => flight), false);
  });

  test('flyTo jumps with reduced motion, keeps to the limits, and refuses what it cannot use', async (t) => {
    const page = await openSettled(t, 'max-distance="2"', VIEWS, STILL);
    const { pose, refusals, views } = await inViewer(page, async (viewer) => {
      void viewer.flyTo('Side', { duration: 1e7 });
      const { pose, views } = viewer;
      const wrong = [
        () => viewer.flyTo('Attic'),
        () => viewer.flyTo({ position: [0, 0] }),
        () => viewer.flyTo('Side', { duration: -1 }),
        async () => Object.assign(viewer, { views: [{ position: [0, 0, 1], target: [0, 0, 0] }] }),
      ];
      return { pose, views, refusals: await Promise.all(wrong.map((call) => call().catch(String))) };
    });
    assert.deepEqual(rounded(pose), [2, 0.4, 0, 0, 0.4, 0]);
    assert.deepEqual(
      views,
      Object.entries(POSITIONS).map(([name, position]) => ({ name, position, target: [0, 0.4, 0] })),
    );
    for (const [i, words] of [/no view named "Attic"/, /position must be 3/, /duration must/, /views must/].entries())
      assert.match(refusals[i], words);
  });

  test('a flight that was asked for before the scene has loaded is where it opens', async (t) => {
    const page = await open(t, tag('backend="webgl2"', VIEWS));
    await inViewer(page, (viewer, src) => Object.assign(viewer, { src }).flyTo('Side'), TOY);
    assert.deepEqual(await restingPose(page), at('Side'));
  });

  test('a flight arrives though its code cannot be fetched', async (t) => {
    intercept(t, /viewer-flight-/, (response) => response.writeHead(404).end());
    const page = await openSettled(t, '', VIEWS);
    await button(page, 'Side').click();
    assert.deepEqual(await restingPose(page), at('Side'));
  });

  test('each view has a button for the mouse, a finger and the keyboard, and its name stays text', async (t) => {
    const headers = { 'content-security-policy': STRICT_POLICY };
    const page = await openSettled(t, '', VIEWS, { ...TOUCH, headers });
    await button(page, 'Side').click();
    assert.deepEqual(await restingPose(page), at('Side'));
    await button(page, '<b>Back').tap();
    assert.deepEqual(await restingPose(page), at('<b>Back'));
    await inViewer(page, (viewer) => viewer.focus());
    for (const key of ['Tab', 'Enter']) await page.keyboard.press(key);
    assert.deepEqual(await restingPose(page), at('Front'));
    assert.deepEqual(await page.locator('[aria-current=true]').allTextContents(), ['Front']);
    await page.keyboard.press('ArrowLeft');
    assert.deepEqual([await page.locator('[aria-current=true], b').count(), page.errors], [0, []]);
    await inViewer(page, (viewer) => viewer.setAttribute('hide-buttons', 'views tour fly reset'));
    assert.equal(await page.getByRole('button').count(), 1);
  });

  test('a tour visits each view once, from the one after the present, and ends when the visitor steers', async (t) => {
    const page = await openSettled(t, '', VIEWS, STILL);
    const { finished, poses } = await inViewer(page, async (viewer) => {
      await viewer.flyTo('Front');
      const poses = [];
      viewer.addEventListener('camera-change', () => poses.push(viewer.pose));
      return { finished: await viewer.playTour(), poses };
    });
    assert.deepEqual([finished, poses.map(rounded)], [true, ['Side', '<b>Back', 'Front'].map(at)]);

    const tour = button(page, 'Play the tour');
    for (const stop of [
      () => page.keyboard.press('ArrowLeft'),
      () => page.keyboard.press('Enter'),
      () => button(page, 'Side').click(),
      () => inViewer(page, (viewer) => viewer.stopTour()),
    ]) {
      await tour.press('Enter');
      assert.equal(await tour.getAttribute('aria-pressed'), 'true');
      await stop();
      assert.equal(await tour.getAttribute('aria-pressed'), 'false');
    }
  });

  test('a copied link opens at the same view, and leaves the rest of the address as it is', async (t) => {
    const options = { permissions: ['clipboard-read', 'clipboard-write'], path: '/page.html#other=1' };
    const page = await openSettled(t, 'view-link', '', options);
    await drag(page, 50, 20);
    const pose = await restingPose(page);
    await button(page, 'Copy a link to this view').press('Enter');
    await page.getByText('The link is copied').waitFor();
    const link = await page.evaluate(() => navigator.clipboard.readText());
    assert.match(link, /page\.html#other=1&view=[-\d.,]+$/);
    const opened = await restingPose(await open(t, tag(`src="${TOY}" backend="webgl2" view-link`), { path: link }));
    assert.ok(
      opened.every((value, i) => Math.abs(value - pose[i]) < 0.002),
      `${opened} is not ${pose}`,
    );
  });

  test('a link may name a view and be followed twice, and a wrong one is passed over', async (t) => {
    const body = `${tag(`${VIEWER} view-link="toy"`, VIEWS)}<a href="#toy=Side">To the side</a>`;
    const page = await open(t, body, { ...STILL, path: '/page.html#toy=1,2,x,0,0,0&view=Side' });
    assert.deepEqual(await restingPose(page), at('Front'));
    for (let time = 0; time < 2; time++) {
      await page.getByRole('link').click();
      assert.deepEqual(await restingPose(page), at('Side'));
      await button(page, 'Front').click();
    }
    assert.deepEqual(page.errors, []);
  });

  test('a hotspot shows its title and text as text and flies to its view, by keyboard and by touch', async (t) => {
    const hotspot = `<button slot="hotspot" data-position="0 1.1 0" data-view="Side"
      data-title="<i>Hat" data-text="<img src=x onerror=alert(1)>"></button>`;
    const page = await openSettled(t, 'hide-buttons', VIEWS + hotspot, TOUCH);
    const card = page.locator('[part=card]');
    for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
    assert.deepEqual(await restingPose(page), at('Side'));
    assert.deepEqual(
      [await card.innerText(), await card.locator('i, img').count()],
      ['<i>Hat\n<img src=x onerror=alert(1)>', 0],
    );
    assert.equal(await button(page, '<i>Hat').getAttribute('aria-expanded'), 'true');
    await page.keyboard.press('Escape');
    assert.equal(await card.isVisible(), false);

    await button(page, '<i>Hat').tap();
    await button(page, 'Close').tap();
    assert.equal(await card.isVisible(), false);
    await button(page, '<i>Hat').tap();
    await button(page, '<i>Hat').evaluate((element) => element.remove());
    assert.deepEqual([await card.isVisible(), page.errors], [false, []]);
  });

  test("the manual's script flies to where it says", async (t) => {
    const { code } = blocks('html').find(({ code }) => code.includes('viewer.flyTo'));
    const page = await open(t, tag(VIEWER) + code, STILL);
    assert.deepEqual([await restingPose(page), page.errors], [[2, 2, 2, 0, 0.5, 0], []]);
  });
});
