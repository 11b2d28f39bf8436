import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { readGaussians } from 'splatpack';
import { hut, unmarked } from '../../node/survey/scenes.js';
import { needsBrowser, screenshotPath } from '../../support/browser.js';
import { covered, drop, lowerShare, openDemo, picture, settled, stats } from '../../support/demo.js';
import { sampleBytes, samplePath, sampleUrl } from '../../support/samples.js';

const DESKTOP = { viewport: { width: 900, height: 520 } };
const SMALL_SCENE = sampleUrl('toy.ply');

const mean = (points, axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;

describe('the viewer', needsBrowser(), () => {
  let harness;
  before(async () => {
    harness = await openDemo();
  });
  after(() => harness.close());

  function viewerTest(name, query, options, check) {
    test(name, async () => {
      const page = await harness.newPage(`/demo/${query}`, options);
      try {
        await settled(page);
        await check(page);
        assert.deepEqual(page.errors, []);
      } finally {
        await page.close();
      }
    });
  }

  viewerTest(
    'opens on WebGPU with the island in blossom above its grass, beside the sparse crystal',
    '',
    DESKTOP,
    async (page) => {
      await page.screenshot({ path: screenshotPath('viewer') });
      assert.deepEqual(
        [await page.inputValue('#backend'), await page.isChecked('#compact'), await page.textContent('#messages')],
        ['webgpu', true, ''],
      );
      const image = await picture(page);
      const blossom = covered(image, (r, g, b) => r > 220 && g < 200 && b > 150);
      const grass = covered(image, (r, g, b) => g > r + 25 && g > b + 40);
      assert.ok(blossom.length > 2000 && grass.length > 2000 && mean(blossom, 1) < mean(grass, 1) - 50);
      const crystal = covered(image, (r, _, b) => b > r + 30).filter(([, y]) => y < mean(grass, 1) - 50);
      assert.ok(crystal.length > 500, `the crystal has ${crystal.length} pixels`);
    },
  );

  for (const backend of ['webgl2', 'webgpu']) {
    const query = `?backend=${backend}&url=${sampleUrl('fine.compressed.ply')}`;
    viewerTest(`${backend} shows the toy upright: its mat below its head`, query, DESKTOP, async (page) => {
      await page.screenshot({ path: screenshotPath(`viewer-toy-${backend}`) });
      assert.deepEqual([await page.inputValue('#backend'), (await stats(page)).Splats], [backend, '20,000']);
      assert.ok(lowerShare(await picture(page)) > 0.7);
      if (backend === 'webgpu') return;
      await page.check('#flip');
      await settled(page);
      assert.ok(lowerShare(await picture(page)) < 0.3);
    });
  }

  const asRub = `?backend=webgl2&url=${SMALL_SCENE}&reading=${encodeURIComponent('{"sourceAxes":"RUB"}')}`;
  viewerTest(
    'the address can say how to read a file: as RUB, the toy stands on its head',
    asRub,
    DESKTOP,
    async (page) => {
      assert.ok(lowerShare(await picture(page)) < 0.4);
    },
  );

  viewerTest(
    'the toggles switch the layout, its bytes, the SH degree and the back end',
    `?url=${SMALL_SCENE}`,
    DESKTOP,
    async (page) => {
      const after = async (action) => {
        await action;
        await settled(page);
        return (await stats(page))['Work buffer'];
      };
      // 3,000 splats take 3,072 slots.
      assert.equal(await after(), '74 kB');
      const shown = await stats(page);
      const [all, each] = ['All GPU memory', 'For each splat'].map((name) => Number.parseFloat(shown[name]));
      assert.ok(Math.abs(3 * each - all) < 1, `${each} bytes each of ${all} kB`);
      assert.equal(await after(page.check('#tight')), '61 kB');
      assert.equal(await after(page.uncheck('#compact')), '98 kB');
      await page.getByText(/^\d+\.\d ms$/).waitFor();
      const withSh = await picture(page);
      await after(page.selectOption('#sh-degree', '0'));
      assert.ok(!withSh.data.equals((await picture(page)).data));
      assert.equal(await after(page.selectOption('#backend', 'webgl2')), '98 kB');
      assert.ok(Math.abs(covered(await picture(page)).length / covered(withSh).length - 1) < 0.01);
    },
  );

  viewerTest(
    'the mouse and the keyboard move the camera, and an idle page draws nothing',
    `?backend=webgl2&url=${SMALL_SCENE}`,
    DESKTOP,
    async (page) => {
      const points = async () => covered(await picture(page));
      const framed = await points();
      await page.mouse.move(450, 260);
      await page.mouse.wheel(0, 300);
      await page.keyboard.press('-');
      assert.ok((await points()).length < framed.length * 0.5);
      await page.keyboard.press('f');
      // The sort may still be on its way, which moves a few pixels at the edge.
      assert.ok(Math.abs((await points()).length / framed.length - 1) < 0.01);

      await page.mouse.down({ button: 'right' });
      await page.mouse.move(350, 260);
      await page.mouse.up({ button: 'right' });
      const panned = await points();
      assert.ok(Math.abs(mean(panned, 0) - (mean(framed, 0) - 100)) < 25);
      const stage = await page.locator('main').boundingBox();
      const { target } = await page.$eval('#viewer', (viewer) => viewer.pose);
      await page.mouse.dblclick(mean(panned, 0), stage.y + mean(panned, 1));
      await page.waitForFunction((x) => document.querySelector('#viewer').pose.target[0] !== x, target[0]);
      assert.ok(Math.abs(mean(await points(), 0) - stage.width / 2) < 25);

      const frames = await page.evaluate(async () => {
        let asked = 0;
        await new Promise((resolve) => setTimeout(resolve, 500));
        globalThis.requestAnimationFrame = () => asked++;
        await new Promise((resolve) => setTimeout(resolve, 500));
        return asked;
      });
      assert.equal(frames, 0);
    },
  );

  viewerTest(
    'several dropped files show together, and a bad one is named as text',
    `?backend=webgl2&url=${SMALL_SCENE}`,
    DESKTOP,
    async (page) => {
      const sog = readdirSync(samplePath('loose'));
      await drop(page, {
        ...Object.fromEntries(sog.map((name) => [name, sampleBytes(`loose/${name}`)])),
        'b.spz': sampleBytes('toy.v3-aa.spz'),
        'c.glb': sampleBytes('toy.glb'),
        '<img src=x>.ply': 'ply\nformat ascii 1.0\n<b>bold</b>\nend_header\n',
      });
      await settled(page);
      assert.equal((await stats(page)).Splats, '9,000');
      assert.match(await page.textContent('#messages'), /^<img src=x>\.ply: Line 3 .*<b>bold<\/b>/);
      assert.equal(await page.locator('#messages :is(img, b)').count(), 0);
    },
  );

  const model = `?url=${sampleUrl('sparse.gltf')}`;
  viewerTest('a sparse strip shows bent, with three peaks that rise to the right', model, DESKTOP, async (page) => {
    await page.screenshot({ path: screenshotPath('viewer-sparse') });
    const points = covered(await picture(page));
    const [left, right] = ['min', 'max'].map((pick) =>
      points.reduce((x, point) => Math[pick](x, point[0]), points[0][0]),
    );
    // The strip has seven columns of vertices. Points come row by row, so the first in a column is its top.
    const tops = [1, 2, 3, 4, 5].map(
      (column) => points.find(([x]) => x === Math.round(left + ((right - left) * column) / 6))[1],
    );
    assert.ok(tops[4] < tops[2] - 10 && tops[2] < tops[0] - 10 && tops[0] < Math.min(tops[1], tops[3]) - 5, `${tops}`);
  });

  viewerTest(
    '"save as" downloads the scene in another type',
    `?backend=webgl2&url=${SMALL_SCENE}`,
    DESKTOP,
    async (page) => {
      await page.selectOption('#save-type', 'compressed-ply');
      const [download] = await Promise.all([page.waitForEvent('download'), page.click('#save')]);
      assert.equal(download.suggestedFilename(), 'toy.compressed.ply');
      const { count, shDegree } = await readGaussians(await download.path(), { strict: true });
      assert.deepEqual([count, shDegree], [3000, 2]);
    },
  );

  viewerTest(
    'an unmarked file with Z up is shown and saved upright',
    `?backend=webgl2&url=${SMALL_SCENE}`,
    DESKTOP,
    async (page) => {
      await drop(page, { 'hut.ply': await unmarked(hut(), 'ply', 'RFU') });
      await settled(page);
      await page.selectOption('#save-type', 'splat');
      const [download] = await Promise.all([page.waitForEvent('download'), page.click('#save')]);
      const { positions } = await readGaussians(await download.path(), { type: 'splat', axes: 'RUB' });
      const heights = positions.filter((_, i) => i % 3 === 1).sort();
      assert.deepEqual(
        [heights[0], heights.at(-1)].map((y) => Math.abs(y).toFixed(1)),
        ['0.0', '1.8'],
      );
    },
  );

  const phone = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };
  viewerTest(
    'on a phone the panel starts folded, nothing overflows, and a pinch zooms',
    `?url=${SMALL_SCENE}`,
    phone,
    async (page) => {
      assert.deepEqual(
        [await page.isVisible('#compact'), await page.evaluate(() => document.documentElement.scrollWidth)],
        [false, 360],
      );
      const before = covered(await picture(page)).length;
      const session = await page.context().newCDPSession(page);
      const touch = (type, ...xs) =>
        session.send('Input.dispatchTouchEvent', { type, touchPoints: xs.map((x, id) => ({ x, y: 300, id })) });
      await touch('touchStart', 80, 280);
      await touch('touchMove', 130, 230);
      await touch('touchEnd');
      assert.ok(covered(await picture(page)).length < before * 0.4);
      await page.tap('#title');
      await page.screenshot({ path: screenshotPath('viewer-phone') });
      assert.ok(await page.isVisible('#flip'));
    },
  );
});
