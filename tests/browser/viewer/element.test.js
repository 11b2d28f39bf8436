// <splat-viewer> from its one script, on pages of the tests' own.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { needsBrowser, screenshotPath } from '../../support/browser.js';
import { covered } from '../../support/demo.js';
import { sampleUrl, TOY_SPLATS } from '../../support/samples.js';
import {
  distanceOf,
  FRONT,
  first,
  framesDrawn,
  inViewer,
  poseOf,
  STREAMED,
  STRICT_POLICY,
  settled,
  shown,
  swipe,
  TOY,
  tag,
  usePages,
} from './support.js';

describe('<splat-viewer>', needsBrowser(), () => {
  const { open, intercept, requests } = usePages();

  for (const backend of ['webgpu', 'webgl2']) {
    test(`on ${backend}, frames the whole scene in any shape, and then draws nothing`, async (t) => {
      const page = await open(t, tag(`src="${TOY}" backend="${backend}"`));
      const facts = await inViewer(page, async (viewer) => {
        await viewer.loaded;
        return [viewer.surface.backend, viewer.placement.count, viewer.renderer.stats.splats];
      });
      assert.deepEqual(facts, [backend, TOY_SPLATS, TOY_SPLATS]);
      for (const [width, height] of [
        [400, 120],
        [120, 380],
      ]) {
        await inViewer(page, (viewer, size) => Object.assign(viewer.style, size), {
          width: `${width}px`,
          height: `${height}px`,
        });
        const points = covered(await shown(page));
        const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
        const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
        assert.ok(left > 0 && top > 0 && right < width - 1 && bottom < height - 1);
        assert.ok(Math.max((right - left) / width, (bottom - top) / height) > 0.55);
      }
      assert.deepEqual([await framesDrawn(page), page.errors], [0, []]);
    });

    test(`on ${backend}, hides a hotspot behind the scene, and shows it from the other side`, async (t) => {
      const spots = [
        ['front', '0 0.3 0.25'],
        ['back', '0 0.3 -0.25'],
        ['air', '-0.7 0.8 -1'],
        ['behind', '0 0.4 9'],
      ];
      const buttons = spots.map(([id, at]) => `<button slot="hotspot" id="${id}" data-position="${at}">${id}</button>`);
      const page = await open(t, tag(`src="${TOY}" backend="${backend}" ${FRONT}`, buttons.join('')));
      const visible = async () => {
        await settled(page);
        return page.$$eval('[data-visible]', (all) => all.map(({ id }) => id));
      };
      assert.deepEqual(await visible(), ['front', 'air']);
      await page.screenshot({ path: screenshotPath(`hotspots-${backend}`) });
      // It lies 0.1 under the line of sight and 2.75 away, and the picture's 180 pixels span 45 degrees.
      const { x, y, width, height } = await page.locator('#front').boundingBox();
      const expected = [120, 90 + (90 * 0.1) / 2.75 / Math.tan(Math.PI / 8)];
      assert.ok(Math.hypot(x + width / 2 - expected[0], y + height / 2 - expected[1]) < 1);
      await inViewer(page, (viewer) => viewer.setAttribute('camera-position', '0 0.4 -3'));
      assert.deepEqual(await visible(), ['back', 'air']);
    });

    test(`on ${backend}, recovers from a lost device with the page's settings`, async (t) => {
      const page = await open(t, tag(`src="${STREAMED}" backend="${backend}" ${FRONT}`));
      await inViewer(page, async (viewer) => {
        await viewer.loaded;
        viewer.renderer.shDegree = 0;
        viewer.placement.tint = [1, 0, 0];
      });
      const before = await shown(page);
      const after = await inViewer(page, async (viewer) => {
        const { device, gl } = viewer.surface;
        if (device) device.destroy();
        else gl.getExtension('WEBGL_lose_context').loseContext();
        await new Promise((resolve) => viewer.addEventListener('ready', resolve));
        return viewer.surface.backend;
      });
      assert.equal(after, backend);
      const { data } = await shown(page);
      assert.ok(covered(before).length > 2000 && data.every((value, i) => Math.abs(value - before.data[i]) < 24));
      assert.deepEqual(page.errors, []);
    });
  }

  const BROKEN_STEPS = {
    requestAdapter: () => (GPU.prototype.requestAdapter = () => Promise.reject(new Error('no'))),
    requestDevice: () => (GPUAdapter.prototype.requestDevice = () => Promise.reject(new Error('no'))),
    configure: () => (GPUCanvasContext.prototype.configure = () => null.fail),
    getCurrentTexture: () => (GPUCanvasContext.prototype.getCurrentTexture = () => null.fail),
    createShaderModule: () => {
      const { createShaderModule } = GPUDevice.prototype;
      GPUDevice.prototype.createShaderModule = function () {
        return createShaderModule.call(this, { code: 'refused' });
      };
    },
    'a shader, in a browser with no onuncapturederror such as Safari 26,': () => {
      const { createShaderModule } = GPUDevice.prototype;
      delete GPUDevice.prototype.onuncapturederror;
      GPUDevice.prototype.createShaderModule = function (module) {
        return createShaderModule.call(this, { code: `${module.code} refused` });
      };
    },
  };
  for (const [step, init] of Object.entries(BROKEN_STEPS)) {
    test(`falls back to WebGL2 when ${step} fails`, async (t) => {
      const page = await open(t, tag(`src="${TOY}"`), { init });
      await page.waitForFunction(() => document.querySelector('splat-viewer').surface?.backend === 'webgl2');
      assert.ok(covered(await shown(page)).length > 2000);
      assert.deepEqual(page.errors, []);
    });
  }

  test('without either back end, keeps its poster and says why', async (t) => {
    const init = () => {
      delete Navigator.prototype.gpu;
      HTMLCanvasElement.prototype.getContext = () => null;
    };
    const page = await open(t, tag(`src="${TOY}" poster="${sampleUrl('loose/sh0.webp')}"`), { init });
    assert.match(await inViewer(page, (viewer) => viewer.loaded.catch(String)), /neither WebGPU nor WebGL2/);
    assert.match(await page.getByRole('status').textContent(), /graphics acceleration/);
    assert.ok(await page.locator('img').isVisible());
  });

  test('shows its poster and its progress while a server is away, and the scene once it is back', async (t) => {
    const restore = intercept(t, /^\/build\/samples\//, (response) => response.writeHead(503).end());
    const page = await open(t, tag(`src="${TOY}" poster="/docs/images/viewer.jpg"`));
    await page.getByText('Trying again').waitFor();
    assert.ok((await page.locator('img').isVisible()) && (await page.getByRole('progressbar').isVisible()));
    restore();
    await inViewer(page, (viewer) => viewer.loaded);
    await page.locator('img').waitFor({ state: 'hidden' });
    assert.deepEqual(
      [await page.getByRole('status').textContent(), await page.locator('progress').isVisible()],
      ['', false],
    );
  });

  test('keeps the old scene when a new src fails, and its text stays text under a strict policy', async (t) => {
    const headers = { 'content-security-policy': STRICT_POLICY };
    const page = await open(t, tag(`src="${TOY}" alt="&lt;b&gt;A toy"`), { headers });
    await settled(page);
    // Before the screenshot, whose own style breaks the policy.
    assert.deepEqual(page.errors, []);
    const before = covered(await shown(page)).length;
    const code = await inViewer(page, (viewer) => {
      viewer.src = '/<b>gone</b>.ply';
      return viewer.loaded.catch((error) => error.code);
    });
    assert.equal(code, 'read-failed');
    assert.match(await page.getByRole('status').textContent(), /<b>gone<\/b>.*404.*Check the address/);
    assert.equal(await page.getByRole('img', { name: '<b>A toy' }).count(), 1);
    assert.equal(await page.locator('b').count(), 0);
    await inViewer(page, (viewer) => viewer.shadowRoot.querySelector('#message').replaceChildren());
    assert.equal(covered(await shown(page)).length, before);
  });

  test('loads when it is scrolled to, and draws nothing off screen', async (t) => {
    const page = await open(t, `<div style="height: 2000px"></div>${tag(`src="${TOY}" auto-rotate`)}`);
    await page.waitForTimeout(300);
    assert.ok(!requests().includes(TOY));
    await first(page).scrollIntoViewIfNeeded();
    await inViewer(page, (viewer) => viewer.loaded);
    await inViewer(page, async (viewer) => {
      for (let frame = 0; frame < 3; frame++) await new Promise((drawn) => viewer.addEventListener('draw', drawn));
    });
    await inViewer(page, (viewer) => {
      scrollTo(0, 0);
      return new Promise((resolve) => new IntersectionObserver(() => resolve()).observe(viewer));
    });
    assert.equal(await framesDrawn(page), 0);
  });

  test('lets the wheel scroll the page until it has been pressed', async (t) => {
    const page = await open(t, `${tag(`src="${TOY}" ${FRONT}`)}<div style="height: 2000px"></div>`);
    await settled(page);
    await page.mouse.move(100, 60);
    await page.mouse.wheel(0, 40);
    await page.waitForFunction(() => scrollY === 40);
    assert.equal(distanceOf(await poseOf(page)), 3);
    await page.mouse.click(100, 60);
    await page.mouse.wheel(0, 200);
    await page.waitForFunction(() => document.querySelector('splat-viewer').pose.position[2] > 3.5);
    assert.equal(await page.evaluate(() => scrollY), 40);
  });

  test('lets a finger scroll the page, and turns with one that goes sideways', async (t) => {
    const body = `${tag(`src="${TOY}" ${FRONT}`)}<div style="height: 2000px"></div>`;
    const page = await open(t, body, { hasTouch: true, isMobile: true });
    await settled(page);
    await swipe(page, 100, 0);
    assert.ok((await poseOf(page)).position[0] < -1);
    await swipe(page, 0, -100);
    await page.waitForFunction(() => scrollY > 40);
  });

  test('is worked from the keyboard, with its focus in sight', async (t) => {
    const page = await open(t, tag(`src="${TOY}" ${FRONT}`));
    const [unfocused, start] = [await shown(page), await poseOf(page)];
    await page.keyboard.press('Tab');
    assert.deepEqual([unfocused.data[3], (await shown(page)).data[3]], [0, 255]);
    await page.keyboard.press('ArrowRight');
    await page.keyboard.press('+');
    const moved = await poseOf(page);
    assert.ok(moved.position[0] > 0.2 && distanceOf(moved) < 2.9);
    await page.getByRole('button', { name: 'Reset the view' }).press('Enter');
    assert.deepEqual(await poseOf(page), start);

    await page.getByRole('button', { name: 'Fly' }).press('Enter');
    await page.keyboard.press('w', { delay: 300 });
    const flown = await poseOf(page);
    assert.ok(flown.position[2] < 2.99 && Math.abs(distanceOf(flown) - 3) < 1e-6);
    await page.getByRole('button', { name: 'Full screen' }).press('Enter');
    await page.waitForFunction(() => document.fullscreenElement?.surface.canvas.width === innerWidth);
  });

  test('does not turn by itself for a visitor who wants less motion', async (t) => {
    const page = await open(t, tag(`src="${TOY}" auto-rotate`), { reducedMotion: 'reduce' });
    await settled(page);
    assert.equal(await framesDrawn(page), 0);
    await page.getByRole('button', { name: 'Turn by itself' }).click();
    const { position } = await poseOf(page);
    await page.waitForFunction((x) => document.querySelector('splat-viewer').pose.position[0] !== x, position[0]);
  });

  test('gives up pixels and splats while its frames are slow, and takes them back at rest', async (t) => {
    const page = await open(t, tag(`src="${STREAMED}" backend="webgl2" splat-budget="400000" auto-rotate`));
    const [slow, rested] = await inViewer(page, async (viewer) => {
      const quality = () => [viewer.surface.canvas.width, viewer.renderer.splatBudget];
      await viewer.loaded;
      await new Promise((resolve) =>
        viewer.addEventListener('draw', () => {
          for (const end = performance.now() + 100; viewer.autoRotate && performance.now() < end; );
          if (viewer.renderer.splatBudget < 400_000) resolve();
        }),
      );
      const slow = quality();
      viewer.autoRotate = false;
      await viewer.settled();
      return [slow, quality()];
    });
    assert.ok(slow[0] < 200 && slow[1] < 300_000, `${slow}`);
    assert.deepEqual(rested, [240, 400_000]);
  });

  for (const backend of ['webgpu', 'webgl2']) {
    test(`on ${backend}, waits for a GPU that is behind, and gives up pixels for it`, async (t) => {
      const page = await open(t, tag(`src="${TOY}" backend="${backend}"`));
      await settled(page);
      const { maxInFlight, width } = await inViewer(page, async (viewer) => {
        // This GPU takes 150 ms more over each frame, and the browser does not wait for it.
        const { gl, device, canvas } = viewer.surface;
        let [inFlight, maxInFlight, finishing] = [0, 0, Promise.resolve()];
        viewer.addEventListener('draw', () => {
          maxInFlight = Math.max(maxInFlight, ++inFlight);
          finishing = finishing.then(() => new Promise((resolve) => setTimeout(resolve, 150))).then(() => inFlight--);
        });
        if (device) {
          device.queue.onSubmittedWorkDone = () => finishing;
        } else {
          const [fenceSync, waiting] = [gl.fenceSync.bind(gl), new Set()];
          gl.getSyncParameter = (fence) => (waiting.has(fence) ? gl.UNSIGNALED : gl.SIGNALED);
          gl.fenceSync = (...args) => {
            const fence = fenceSync(...args);
            waiting.add(fence);
            finishing.then(() => waiting.delete(fence));
            return fence;
          };
        }
        viewer.setAttribute('auto-rotate', '');
        while (canvas.width === 240) await new Promise(requestAnimationFrame);
        return { maxInFlight, width: canvas.width };
      });
      assert.ok(maxInFlight <= 2 && width < 240, `${maxInFlight} frames in flight, ${width} pixels`);
    });
  }

  test('shares a page, survives a move, and frees everything when it is removed', async (t) => {
    const page = await open(
      t,
      ['webgl2', 'webgpu'].map((backend) => tag(`src="${STREAMED}" backend="${backend}"`)).join(''),
    );
    const outcome = await page.evaluate(async () => {
      const viewers = [...document.querySelectorAll('splat-viewer')];
      await Promise.all(viewers.map((viewer) => viewer.settled()));
      const [renderers, [{ gl }, { device }]] = ['renderer', 'surface'].map((name) => viewers.map((one) => one[name]));
      const held = renderers.map(({ stats }) => stats.bytes.total > 0);
      document.body.append(viewers[0]);
      await viewers[0].settled();
      const survived = viewers[0].renderer === renderers[0];
      for (const viewer of viewers) viewer.remove();
      const { reason } = await device.lost;
      globalThis.again = viewers[0];
      return {
        held,
        survived,
        reason,
        lost: gl.isContextLost(),
        bytes: renderers.map(({ stats }) => stats.bytes.total),
      };
    });
    assert.deepEqual(outcome, { held: [true, true], survived: true, reason: 'destroyed', lost: true, bytes: [0, 0] });
    while (page.workers().length > 0) await page.waitForTimeout(100);
    await page.evaluate(() => document.body.appendChild(globalThis.again).loaded);
    assert.ok(covered(await shown(page)).length > 2000);
    assert.deepEqual(page.errors, []);
  });
});
