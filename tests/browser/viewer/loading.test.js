// <splat-viewer> while its source changes, and while its server fails.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { needsBrowser } from '../../support/browser.js';
import { sampleBytes, sampleUrl } from '../../support/samples.js';
import {
  drag,
  FRONT,
  first,
  hang,
  inViewer,
  poseOf,
  rounded,
  STREAMED,
  settled,
  sourceOnShow,
  status,
  TOY,
  tag,
  usePages,
  waitingMessage,
  withinTenSeconds,
} from './support.js';

const OTHER = sampleUrl('toy.ply');
const POSTER = 'poster="/docs/images/viewer.jpg"';
/** The files of the streamed sample's finest level. */
const FINE_FILES = /streamed\/0_\d+\//;

describe('<splat-viewer> and its sources', needsBrowser(), () => {
  const { open, intercept, interceptOnce, requests, timesAsked } = usePages();

  const RETRIES = {
    'is given the same src': (viewer) => viewer.setAttribute('src', viewer.src),
    'is removed and added': async (viewer) => {
      viewer.remove();
      await new Promise((resolve) => setTimeout(resolve));
      document.body.append(viewer);
    },
  };
  for (const [name, retry] of Object.entries(RETRIES)) {
    test(`tries a src that has failed again when it ${name}`, async (t) => {
      const page = await open(t, tag(`src="${TOY}" backend="webgl2"`));
      await settled(page);
      const restore = intercept(t, /toy\.ply/, status(404));
      await inViewer(page, (viewer, src) => Object.assign(viewer, { src }).loaded.catch(() => {}), OTHER);
      restore();
      await inViewer(page, retry);
      assert.deepEqual([await sourceOnShow(page), await page.getByRole('status').textContent()], [OTHER, '']);
      await inViewer(page, RETRIES['is given the same src']);
      await settled(page);
      assert.equal(timesAsked(OTHER), 2);
    });
  }

  test('changes its camera when the src that was set with it arrives, and not if that fails', async (t) => {
    const page = await open(t, tag(`src="${TOY}" backend="webgl2" ${FRONT}`));
    await settled(page);
    const before = await poseOf(page);
    const change = (src, cameraPosition) =>
      inViewer(page, (viewer, to) => void Object.assign(viewer, to), { cameraPosition, src });
    await change('/missing.ply', '0 2 2');
    await inViewer(page, (viewer) => viewer.loaded.catch(() => {}));
    assert.deepEqual(await poseOf(page), before);

    const held = new Promise((resolve) => intercept(t, /toy\.ply/, resolve));
    await change(OTHER, '3 0.4 0');
    const response = await held;
    assert.deepEqual(await poseOf(page), before);
    response.end(sampleBytes('toy.ply'));
    await settled(page);
    assert.deepEqual(rounded(await poseOf(page)), [3, 0.4, 0, 0, 0.4, 0]);
  });

  test('resolves a relative src and poster once, though the address changes before they load', async (t) => {
    const viewer = tag(`src=".${STREAMED}" poster="docs/images/viewer.jpg" backend="webgl2"`);
    const page = await open(t, `<div style="height: 9000px"></div>${viewer}`);
    await page.evaluate(() => history.pushState(null, '', '/shop/chairs/'));
    await first(page).scrollIntoViewIfNeeded();
    await inViewer(page, (viewer) => viewer.loaded);
    assert.deepEqual(
      requests().filter((path) => path.startsWith('/shop/')),
      [],
    );
  });

  const HANGS = {
    'an index that never comes': [STREAMED, hang],
    'a file that stops halfway': [
      OTHER,
      (response) => {
        const bytes = sampleBytes('toy.ply');
        response.writeHead(200, { 'content-length': bytes.length }).write(bytes.subarray(0, bytes.length >> 1));
      },
    ],
  };
  for (const [name, [src, answer]] of Object.entries(HANGS)) {
    test(`says within ten seconds that it waits for ${name}, and asks again`, async (t) => {
      // With no camera, the survey would read the index too.
      const page = await open(t, tag('backend="webgl2" camera-target="0 0 0"'));
      await page.clock.install();
      const asked = interceptOnce(t, new RegExp(src), answer);
      await inViewer(page, (viewer, src) => viewer.setAttribute('src', src), src);
      await asked;
      if (answer !== hang)
        await page.waitForFunction(
          () => document.querySelector('splat-viewer').shadowRoot.querySelector('progress').value > 0.49,
        );
      await withinTenSeconds(page, waitingMessage(page));
      await page.clock.runFor(4000);
      assert.equal(await sourceOnShow(page), src);
      assert.deepEqual([timesAsked(src), await page.getByRole('status').textContent()], [2, '']);
    });
  }

  test('shows a message for each outage of finer files, and takes it away after each', async (t) => {
    const page = await open(t, tag(`backend="webgl2" ${FRONT}`));
    const setLevel = (level) =>
      inViewer(page, ({ placement }, level) => void Object.assign(placement, { lod: { level } }), level);
    await inViewer(
      page,
      (viewer, source) => {
        viewer.events = [];
        viewer.addEventListener('recover', ({ type }) => viewer.events.push(type));
        return viewer.show([{ source, lod: { level: 1, cacheBytes: 0 } }]);
      },
      STREAMED,
    );
    for (let outage = 1; outage <= 2; outage++) {
      await setLevel(1);
      await settled(page);
      const restore = intercept(t, FINE_FILES, status(503));
      await setLevel(0);
      await waitingMessage(page).waitFor();
      restore();
      await waitingMessage(page).waitFor({ state: 'hidden' });
      await settled(page);
      assert.equal(await inViewer(page, ({ events }) => events.length), outage);
    }
  });

  describe('keeps its poster over a coarse picture', () => {
    async function openCoarse(t, attributes = '') {
      const held = [];
      const restore = intercept(t, FINE_FILES, (response) => void held.push(response));
      const page = await open(t, tag(`src="${STREAMED}" backend="webgl2" ${POSTER} ${FRONT} ${attributes}`));
      await inViewer(page, (viewer) => viewer.loaded);
      // Longer than the poster takes to fade.
      await page.waitForTimeout(1000);
      assert.ok(await page.locator('img').isVisible());
      const release = () => {
        restore();
        for (const response of held) response.writeHead(307, { location: response.req.url }).end();
      };
      return { page, release };
    }

    test('until the finer files have come, and turns by itself only then', async (t) => {
      const { page, release } = await openCoarse(t, 'auto-rotate');
      assert.deepEqual(rounded(await poseOf(page)), [0, 0.4, 3, 0, 0.4, 0]);
      release();
      await page.locator('img').waitFor({ state: 'hidden' });
      await page.waitForFunction(() => document.querySelector('splat-viewer').pose.position[0] > 0.01);
    });

    test('until the visitor moves', async (t) => {
      const { page } = await openCoarse(t);
      await drag(page, 20, 0);
      await page.locator('img').waitFor({ state: 'hidden' });
    });
  });
});
