// A first visit to the demo's viewer page.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { unzipSync } from 'fflate';
import { readGaussians, writeSplats } from 'splatpack';
import { needsBrowser, screenshotPath } from '../../../support/browser.js';
import { root } from '../../../support/data.js';
import { covered, drop, lowerShare, picture, settled, stats } from '../../../support/demo.js';
import { sampleBytes, samplePath, sampleUrl } from '../../../support/samples.js';
import { serve } from '../../../support/server.js';
import { toy } from '../../../support/toy.js';
import { DESKTOP, firstMessage, folder, PHONE, poseOf, STREAMED, save, saved, TOY, useDemo } from './support.js';

describe("the demo's viewer page", needsBrowser(), () => {
  const { start, open, urlOf, newPage, setOutage } = useDemo();

  test('what is saved is as the panel shows it: flipped, cropped, simplified, and at its SH degree', async (t) => {
    const page = await open(t, `?${TOY}&reading=${encodeURIComponent('{"sourceAxes":"RUB"}')}`);
    await page.check('#flip');
    const upright = lowerShare(await picture(page));
    await page.selectOption('#sh-degree', '1');
    const { name, bytes } = await saved(page, 'spz');
    assert.equal((await readGaussians(bytes)).shDegree, 1);
    await drop(page, { [name]: bytes });
    assert.ok(upright > 0.7 && Math.abs(lowerShare(await picture(page)) - upright) < 0.03);
    assert.equal(await page.isChecked('#flip'), false);

    await page.check('#crop');
    await page.getByLabel('Right').fill('0.5');
    const { width, ...cropped } = await picture(page);
    assert.ok(covered({ width, ...cropped }).every(([x]) => x < 0.56 * width));
    const { positions, count } = await readGaussians((await saved(page, 'ply')).bytes);
    assert.ok(count > 1200 && count < 1700 && positions.every((value, i) => i % 3 > 0 || value < 0.02), `${count}`);
    await page.selectOption('#simplify', '0.25');
    assert.ok(Math.abs((await readGaussians((await saved(page, 'ply')).bytes)).count - count / 4) <= 1);
  });

  test('a SOG is saved within a size limit, with its bytes and dB shown, or the reason why not', async (t) => {
    const page = await open(t, `?${TOY}`);
    await page.selectOption('#target', 'size');
    for (const [megabytes, reason] of [
      ['', /size limit must be a number above 0/],
      ['0.0001', /^toy\.ply: .* nearest target .* \d+ bytes\.$/],
    ]) {
      await page.fill('#max-size', megabytes);
      await page.click('#save');
      await settled(page);
      assert.match(await page.textContent('#messages .error'), reason);
    }
    await page.fill('#max-size', '0.02');
    const { length } = (await saved(page, 'sog')).bytes;
    assert.ok(length <= 20_000 && length > 15_000, `${length} bytes`);
    assert.match(
      await firstMessage(page),
      new RegExp(`^toy\\.sog: ${length.toLocaleString('en')} bytes, .* [\\d.]+ dB`),
    );
    await page.selectOption('#save-type', 'ply');
    assert.equal(await page.isVisible('#max-size'), false);
  });

  test('after a flip the crop sliders are named as they are seen, and the count of splats follows them', async (t) => {
    const page = await open(t, `?${TOY}`);
    await page.check('#flip');
    const rowsOf = async () => covered(await picture(page)).map(([, y]) => y);
    const whole = await rowsOf();
    await page.check('#crop');
    await page.getByLabel('Top').fill('0.5');
    const cropped = await rowsOf();
    assert.ok(cropped[0] > whole[0] + 30 && Math.abs(cropped.at(-1) - whole.at(-1)) < 30, `${cropped[0]}, ${whole[0]}`);
    const counted = Number((await stats(page)).Splats.replace(',', ''));
    const { count } = await readGaussians((await saved(page, 'ply')).bytes);
    // The screen's centres are rounded, so a few near the cut may fall on its other side.
    assert.ok(count < 1000 && Math.abs(counted - count) <= 3, `${counted} counted, ${count} saved`);
    await page.uncheck('#flip');
    assert.deepEqual(
      [await page.getByLabel('Bottom').inputValue(), await page.getByLabel('Top').inputValue()],
      ['0.5', '1'],
    );
  });

  test('the count of a streamed scene follows the crop too', async (t) => {
    const page = await open(t, `?backend=webgl2&${STREAMED}`);
    await page.check('#crop');
    await page.getByLabel('Top').fill('0.4');
    await settled(page);
    const counted = Number(/^about (.*)/.exec((await stats(page)).Splats)[1].replace(',', ''));
    const { count } = await readGaussians((await saved(page, 'ply')).bytes);
    assert.ok(count < 2700 && Math.abs(counted / count - 1) < 0.05, `${counted} counted, ${count} saved`);
  });

  test('a wrong file that is opened while a good one loads leaves the title of what is shown', async (t) => {
    const page = await open(t, `?backend=webgl2&url=${sampleUrl('fine.compressed.ply')}`);
    const meshCode = new Promise((resolve) => page.route(/\/mesh-[\w-]+\.js$/, resolve));
    await drop(page, { 'good.ply': sampleBytes('toy.ply'), 'model.glb': sampleBytes('plain.glb') });
    const route = await meshCode;
    await drop(page, { 'wrong.ply': 'no' });
    assert.match(await firstMessage(page), /^wrong\.ply/);
    await route.continue();
    await settled(page);
    assert.deepEqual([await page.textContent('#title'), (await stats(page)).Splats], ['good.ply, model.glb', '3,000']);
  });

  test('a scene is saved as a site that opens, and the mesh that is left out is named', async (t) => {
    const page = await open(t, `?${TOY}&url=${sampleUrl('plain.glb')}`);
    const { name, bytes } = await saved(page, 'site');
    assert.equal(name, 'toy-site.zip');
    assert.match(await page.textContent('#messages'), /"plain.glb" is a mesh, and was not saved/);
    for (const [path, content] of Object.entries(unzipSync(bytes))) save(`site/${path}`, content);
    const host = await serve({ '/': join(folder, 'site') });
    t.after(host.close);
    await page.goto(host.url);
    assert.equal(await page.$eval('splat-viewer', (viewer) => viewer.loaded.then(() => viewer.placement.count)), 3000);
  });

  test('on a phone, warnings fold into a count beside the scene, go when resolved, and can be dismissed', async (t) => {
    setOutage(/\/0_\d+\//);
    const page = await start(t, `?backend=webgl2&${STREAMED}`, PHONE);
    await page.getByText(/^\d+ more$/).waitFor();
    await page.screenshot({ path: screenshotPath('demo-warnings') });
    const [messages, stage] = await Promise.all(['#messages', 'main'].map((part) => page.locator(part).boundingBox()));
    assert.ok(messages.y + messages.height <= stage.y && stage.height > 360);
    assert.equal(await page.locator('#messages p:visible').count(), 1);
    setOutage(null);
    await page.locator('#messages').waitFor({ state: 'hidden' });
    await drop(page, { 'a.ply': 'no', 'b.ply': 'no' });
    await page.getByRole('button', { name: 'Dismiss' }).tap();
    assert.equal(await page.isVisible('#messages'), false);
  });

  test('a change of the back end during a load still frames the scene', async (t) => {
    const far = await writeSplats(toy(1000), { type: 'ply', translate: [50, 0, 0] });
    const page = await newPage(DESKTOP);
    t.after(() => page.close());
    const isFar = /\d\/far\.ply$/;
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await page.route(isFar, (route) => released.then(() => route.fulfill({ body: Buffer.from(far) })).catch(() => {}));
    await Promise.all([page.waitForRequest(isFar), page.goto(urlOf('?url=/far.ply'))]);
    await page.selectOption('#backend', 'webgl2');
    release();
    assert.ok(covered(await picture(page)).length > 5000);
  });

  test('keys move the camera after a click on the panel, and Down in the list of types saves nothing', async (t) => {
    const page = await open(t, `?${TOY}`);
    const framed = await poseOf(page);
    page.on('filechooser', () => {});
    for (const control of ['#open', '#tight']) {
      await page.click(control);
      await page.keyboard.press('ArrowLeft');
      assert.notDeepEqual(await poseOf(page), framed);
      await page.keyboard.press('f');
      assert.deepEqual(await poseOf(page), framed);
    }
    let downloads = 0;
    page.on('download', () => downloads++);
    for (let i = 0; i < 2; i++) await page.press('#save-type', 'ArrowDown');
    await picture(page);
    assert.deepEqual([await page.inputValue('#save-type'), downloads, await poseOf(page)], ['ply', 0, framed]);
  });

  test("what cannot be opened is explained in a visitor's words, and the old scene stays", async (t) => {
    const page = await open(t, `?${TOY}`);
    const header = Buffer.from(sampleBytes('toy.ply')).toString('latin1').split('end_header')[0];
    for (const [name, bytes, words] of [
      ['photo.jpg', readFileSync(join(root, 'docs/images/viewer.jpg')), /is a JPEG image.*Open a PLY/],
      ['notes.txt', 'some words', /not a splat file of a known type\. Open a PLY/],
      [
        'meta.json',
        sampleBytes('loose/meta.json'),
        /needs the file ".*\.webp"\. Open them together, or open their folder/,
      ],
      ['empty.ply', `${header.replace('vertex 3000', 'vertex 0')}end_header\n`, /has no splats/],
      ['nothing.ply', '', /is empty/],
    ]) {
      await drop(page, { [name]: bytes });
      await settled(page);
      assert.match(await firstMessage(page), words);
      assert.doesNotMatch(await page.textContent('#messages'), /[{(]/);
    }
    assert.ok(covered(await picture(page)).length > 5000);

    const elsewhere = await serve({ '/': samplePath('') });
    t.after(elsewhere.close);
    for (const [name, file, words] of [
      ['index', 'toy.ply', /does not let other sites read this file\. Download/],
      ['model', 'plain.glb', /does not let other sites read it\. Download/],
    ]) {
      await page.goto(urlOf(`${name}.html?backend=webgl2&url=${elsewhere.url}/${file}`));
      assert.match(await firstMessage(page), words);
    }
  });
});
