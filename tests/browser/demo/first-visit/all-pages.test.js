// A first visit to the demo's streaming page, and several pages alike.
import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { loadGltf } from 'splatpack';
import { needsBrowser } from '../../../support/browser.js';
import { covered, drop, picture, settled, stats } from '../../../support/demo.js';
import { sampleBytes, samplePath, sampleUrl } from '../../../support/samples.js';
import { serve } from '../../../support/server.js';
import {
  DESKTOP,
  dropPaths,
  firstMessage,
  folder,
  PHONE,
  plainPng,
  STREAMED,
  save,
  saved,
  squares,
  TOY,
  useDemo,
} from './support.js';

describe("the demo's streaming page, and several pages alike", needsBrowser(), () => {
  const { start, open, urlOf, setOutage } = useDemo();

  test('a dropped folder opens: a loose SOG, a streamed one, and a .gltf with its textures by their paths', async (t) => {
    const page = await open(t, `?backend=webgl2&url=${sampleUrl('fine.compressed.ply')}`);
    cpSync(samplePath('streamed'), join(folder, 'city'), { recursive: true });
    save('city/notes.txt', 'no scene');
    for (const [path, title, splats] of [
      [samplePath('loose'), 'loose', '3,000'],
      [join(folder, 'city'), 'city', '3,064'],
    ]) {
      await dropPaths(page, path);
      const shown = [await page.textContent('#title'), (await stats(page)).Splats, await page.isVisible('#messages')];
      assert.deepEqual(shown, [title, splats, false]);
    }

    const model = save('robot/robot.gltf', squares(['Textures/body/color.png', 'Textures/head/color.png']).text());
    const images = [
      save('robot/Textures/body/color.png', plainPng(255, 0, 0)),
      save('robot/Textures/head/color.png', plainPng(0, 0, 255)),
    ];
    await page.goto(urlOf('model.html?backend=webgl2'));
    await settled(page);
    await dropPaths(page, join(folder, 'robot'));
    const image = await picture(page);
    const [red, blue] = [covered(image, (r) => r > 200), covered(image, (_r, _g, b) => b > 200)];
    assert.ok(red.length > 5000 && blue.length > 5000 && red[0][0] < blue[0][0]);
    const written = await loadGltf((await saved(page, 'plain')).bytes);
    assert.deepEqual(
      written.images.map(({ bytes }) => Buffer.from(bytes)),
      images.map((path) => readFileSync(path)),
    );

    // Picked files have no paths.
    await page.setInputFiles('#open-picker', [model, ...images]);
    assert.match(await firstMessage(page), /several files "color.png". Open its folder/);
  });

  test('a scene appears when its server is back: at the start, and after a change of the back end', async (t) => {
    setOutage(/^\/build\/samples\//);
    const page = await start(t, `lod-streaming.html?backend=webgpu&${STREAMED}`);
    // The library's own tries take eight seconds.
    await page.getByText('The server does not answer').waitFor();
    assert.equal((await stats(page)).Files, 'none yet');
    setOutage(null);
    assert.ok(covered(await picture(page)).length > 5000);
    assert.equal(await page.isVisible('#messages'), false);

    await page.goto(urlOf(`?${TOY}`));
    await settled(page);
    setOutage(/^\/build\/samples\//);
    await page.selectOption('#backend', 'webgpu');
    await page.getByText('The server does not answer').waitFor();
    setOutage(null);
    assert.ok(covered(await picture(page)).length > 5000);
  });

  test('advice can be followed on the page that gives it, and names no function', async (t) => {
    const page = await open(t, `?${TOY}`);
    await drop(page, { 'cut.spz': sampleBytes('toy.v3-aa.spz').subarray(0, 9000) });
    assert.equal(await firstMessage(page), 'cut.spz: It is damaged, is cut short, or has bytes after its end.');

    await page.goto(urlOf(`model.html?backend=webgl2&url=${sampleUrl('toy.ply')}`));
    assert.equal(await firstMessage(page), 'toy.ply: This is a ply file, not glTF. Open a .gltf, .glb or .vrm file.');

    const elsewhere = await serve({ '/': samplePath('') });
    t.after(elsewhere.close);
    for (const url of [`${elsewhere.url}/toy.ply`, '/docs/images/viewer.jpg']) {
      await page.goto(urlOf(`lod-streaming.html?backend=webgl2&url=${url}`));
      assert.doesNotMatch(await firstMessage(page), /download|open/i);
    }
  });

  test('?budget=300000 is a budget of 300,000', async (t) => {
    const page = await open(t, `lod-streaming.html?backend=webgl2&budget=300000&${STREAMED}`);
    const budget = await page.$eval('#viewer', (viewer) => viewer.renderer.splatBudget);
    assert.deepEqual([budget, await page.textContent('#budget-value')], [300_000, '300,000']);
  });

  for (const [screen, options] of Object.entries({ phone: PHONE, 'small window': DESKTOP })) {
    test(`on a ${screen}, the whole subject is in view beside the open panel, and so are the main buttons`, async (t) => {
      for (const [path, buttons] of [
        [`?${TOY}`, ['#open', '#save']],
        [`model.html?backend=webgl2&url=${sampleUrl('waving.glb')}`, ['#open', '#save']],
        [
          `lod-streaming.html?backend=webgl2&${STREAMED}`,
          ['[aria-label="Play the tour"]', '[part~=view-button] >> nth=-1'],
        ],
      ]) {
        const page = await open(t, path, options);
        await page.$eval('.panel details', (details) => details.setAttribute('open', ''));
        const image = await picture(page);
        const points = covered(image);
        assert.ok(
          points.length > 1000 && points.every(([x, y]) => x % (image.width - 1) && y % (image.height - 1)),
          path,
        );
        const [stage, panel] = await Promise.all(['main', '.panel'].map((part) => page.locator(part).boundingBox()));
        assert.ok(stage.x + stage.width <= panel.x || stage.y + stage.height <= panel.y, path);
        for (const button of [...buttons, '[aria-label="Reset the view"]']) {
          const { x, y, width, height } = await page.locator(button).boundingBox();
          assert.ok(y >= 0 && x + width <= options.viewport.width && y + height <= options.viewport.height, button);
        }
      }
    });
  }
});
