import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { needsBrowser, screenshotPath } from '../../support/browser.js';
import { dataPath, needsData } from '../../support/data.js';
import { openDemo, picture, settled } from '../../support/demo.js';
import { samplePath, sampleUrl } from '../../support/samples.js';

const viewport = { width: 900, height: 520 };

function countDifferent(a, b) {
  let count = 0;
  for (let at = 0; at < a.data.length; at += 4) {
    if ([0, 1, 2, 3].some((c) => Math.abs(a.data[at + c] - (b?.data[at + c] ?? 0)) > 24)) count++;
  }
  return count;
}

/** How tall the model is above each of the seven columns of the sparse strip's vertices, in pixels. */
function columnHeights({ data, width, height }) {
  const heights = Array.from(
    { length: width },
    (_, x) => Array.from({ length: height }).filter((_, y) => data[4 * (y * width + x) + 3]).length,
  );
  const [left, right] = [heights.findIndex(Boolean), heights.findLastIndex(Boolean)];
  return Array.from({ length: 7 }, (_, i) => heights[Math.round(left + ((right - left) * i) / 6)]);
}

describe('the model page', needsBrowser(), () => {
  let harness;
  before(async () => {
    harness = await openDemo();
  });
  after(() => harness.close());

  async function open(query, options = {}) {
    const page = await harness.newPage(`/demo/model.html?${query}`, { viewport, reducedMotion: 'reduce', ...options });
    await settled(page);
    return page;
  }

  async function close(page) {
    assert.deepEqual([...page.errors, ...(await page.locator('#messages .error').allTextContents())], []);
    await page.close();
  }

  for (const backend of ['webgl2', 'webgpu']) {
    test(`shows a sparse strip bent on ${backend}, and flat without its overrides`, async () => {
      const page = await open(`backend=${backend}&url=${sampleUrl('sparse.gltf')}`);
      assert.equal(await page.inputValue('#backend'), backend);
      await page.screenshot({ path: screenshotPath(`model-sparse-${backend}`) });
      // Dragging by this much levels the camera, so that the strip is seen square on.
      await page.mouse.move(300, 300);
      await page.mouse.down();
      await page.mouse.move(300, 300 - 0.25 / 0.006);
      await page.mouse.up();
      const bent = columnHeights(await picture(page));
      await page.uncheck('#sparse');
      const flat = columnHeights(await picture(page));
      // Vertices 8, 10 and 12 rise from 1 to 2, 3 and 4.
      const units = (heights) => heights.slice(1, 6).map((pixels) => Math.round(pixels / flat[3]));
      assert.deepEqual(
        [units(bent), units(flat)],
        [
          [2, 1, 3, 1, 4],
          [1, 1, 1, 1, 1],
        ],
      );
      await close(page);
    });
  }

  async function assertBackEndsAgree(models) {
    const pages = [await open('backend=webgl2'), await open('backend=webgpu')];
    for (const [name, files, isAnimated] of models) {
      const pictures = [];
      for (const page of pages) {
        await page.setInputFiles('#open-picker', files);
        await settled(page);
        if (name === 'fox') for (let i = 0; i < 6; i++) await page.keyboard.press('ArrowLeft');
        const atStart = await picture(page);
        if (isAnimated) await page.fill('#time', '0.4');
        pictures.push(isAnimated ? await picture(page) : atStart);
        if (isAnimated) assert.ok(countDifferent(atStart, pictures.at(-1)) > 100, name);
      }
      await pages[1].screenshot({ path: screenshotPath(`model-${name}`) });
      const [drawn, different] = [countDifferent(pictures[0]), countDifferent(...pictures)];
      assert.ok(drawn > 3000 && different < drawn / 50, `${name}: ${different} of ${drawn}`);
    }
    for (const page of pages) await close(page);
  }

  test('draws a skin, a morph and a compressed file alike on both back ends', () =>
    assertBackEndsAgree([
      ['waving', [samplePath('waving.glb')], true],
      ['draco', [samplePath('draco.glb')]],
    ]));

  test("draws others' skins, morphs, textures, instances and compressed files alike on both", needsData(), () => {
    const khronos = (folder, ...names) => names.map((name) => dataPath(`gltf/khronos/${folder}/${name}`));
    return assertBackEndsAgree([
      ['fox', khronos('Fox', 'Fox.glb'), true],
      ['morph', khronos('MorphStressTest', 'morph-stress-test.glb'), true],
      ['truck', khronos('CesiumMilkTruck-Draco', '0.bin', 'CesiumMilkTruck.gltf', 'CesiumMilkTruck.png')],
      ['quantized', [dataPath('gltf/gltf-transform/BoxMeshopt.glb')]],
      ['instances', [dataPath('gltf/instancing/GpuInstancesMetadata.gltf')]],
    ]);
  });

  test('opens on its own sample, fits a phone, follows a slider, and explains a bad file', async () => {
    const page = await open('', { viewport: { width: 390, height: 780 }, hasTouch: true });
    const atRest = await picture(page);
    await page.click('#title');
    await page.getByLabel('Crown').fill('1');
    assert.ok(countDifferent(atRest, await picture(page)) > 500);
    await page.screenshot({ path: screenshotPath('model-phone') });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
    await page.setInputFiles('#open-picker', samplePath('sparse.gltf'));
    assert.match(await page.textContent('#messages .error'), /needs the file "sparse.bin"/);
    assert.deepEqual(page.errors, []);
  });
});
