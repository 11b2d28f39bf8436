// A first visit to the demo's model page.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { loadGltf } from 'splatpack';
import { Builder } from '../../../node/gltf/builder.js';
import { needsBrowser } from '../../../support/browser.js';
import { covered, drop, picture, settled } from '../../../support/demo.js';
import { wavingStrip } from '../../../support/models.js';
import { sampleUrl } from '../../../support/samples.js';
import { DESKTOP, dropPaths, firstMessage, folder, plainPng, save, saved, squares, useDemo } from './support.js';

describe("the demo's model page", needsBrowser(), () => {
  const { open, urlOf } = useDemo();

  test('a model is saved without its overrides when they are switched off', async (t) => {
    const page = await open(t, `model.html?backend=webgl2&url=${sampleUrl('sparse.gltf')}`);
    const heightOf = async () => {
      const { array } = (await loadGltf((await saved(page, 'plain')).bytes)).meshes[0].primitives[0].attributes
        .POSITION;
      return Math.max(...array.filter((_, i) => i % 3 === 1));
    };
    assert.equal(await heightOf(), 4);
    await page.uncheck('#sparse');
    assert.equal(await heightOf(), 1);
  });

  test('a missing texture is named before four small warnings', async (t) => {
    const page = await open(t, 'model.html?backend=webgl2');
    const damaged = ['a.png', 'b.png', 'c.png', 'd.png'];
    const files = Object.fromEntries(damaged.map((name) => [name, 'no picture']));
    await drop(page, { 'model.gltf': squares([...damaged, 'wood.png']).text(), ...files });
    await page.getByText('4 more').waitFor();
    assert.match(await firstMessage(page), /"wood.png".*Open them together/);
  });

  test('a missing texture is named, and another file of its name does not stand in for it', async (t) => {
    const page = await open(t, 'model.html?backend=webgl2');
    const red = plainPng(255, 0, 0);
    async function assertShown(redSquares, message) {
      const redShare =
        covered(await picture(page), (r, g) => r > 200 && g < 50).length / covered(await picture(page)).length;
      const embedded = (await loadGltf((await saved(page, 'plain')).bytes, { images: false })).json.images;
      assert.deepEqual(
        embedded.map(({ uri }) => !uri),
        redSquares,
      );
      assert.ok(Math.abs(redShare - redSquares.filter(Boolean).length / redSquares.length) < 0.1, `${redShare}`);
      if (message) assert.match(await page.textContent('#messages'), message);
      else assert.equal(await page.isVisible('#messages'), false);
    }

    save('bust/bust.gltf', squares(['head/color.png']).text());
    save('bust/color.png', red);
    await dropPaths(page, join(folder, 'bust'));
    await assertShown([false], /head\/color.png/);
    await drop(page, { 'both.glb': squares(['head/color.png', 'color.png']).glb(), 'color.png': red });
    await assertShown([false, true], /head\/color.png/);
    await drop(page, { 'either.gltf': squares(['head/color.png', 'body/color.png']).text(), 'color.png': red });
    await assertShown([false, false], /several files "color.png"/);
    // Picked files have no folders, and here the name leaves no doubt.
    await drop(page, { 'one.gltf': squares(['head/color.png']).text(), 'color.png': red });
    await assertShown([true]);
  });

  test("the files that macOS hides beside a folder's own are skipped", async (t) => {
    const page = await open(t, 'model.html?backend=webgl2');
    const paths = ['._scene.glb', '__MACOSX/a.glb', '.backup/a.glb'].map((path) => save(`mac/${path}`, 'no model'));
    paths.push(save('mac/scene.glb', wavingStrip().glb()));
    for (const [picker, files] of [
      ['#open-folder-picker', join(folder, 'mac')],
      ['#open-picker', [paths[0], paths[3]]],
    ]) {
      await page.$eval('#title', (title) => title.replaceChildren());
      await page.setInputFiles(picker, files);
      await page.waitForSelector('#title:not(:empty), #messages .error');
      assert.deepEqual([await page.textContent('#title'), await page.isVisible('#messages')], ['scene.glb', false]);
    }
  });

  test('a node that KHR_node_visibility hides is neither drawn nor framed', async (t) => {
    const page = await open(t, 'model.html?backend=webgl2');
    const file = wavingStrip();
    await drop(page, { 'plain.glb': file.glb() });
    const plain = await picture(page);
    const { nodes, scenes } = file.json;
    const child = nodes.push({ mesh: 0, translation: [0.5, 0, 0.5] }) - 1;
    const hidden = { children: [child], scale: [3, 3, 3], extensions: { KHR_node_visibility: { visible: false } } };
    scenes[0].nodes.push(nodes.push(hidden) - 1);
    file.json.extensionsUsed = ['KHR_node_visibility'];
    await drop(page, { 'hidden.glb': file.glb() });
    const shown = await picture(page);
    assert.equal(await page.textContent('#title'), 'hidden.glb');
    assert.ok(covered(plain).length > 1000 && plain.data.equals(shown.data));
  });

  test('meshes that share a target name have one slider, which moves them all', async (t) => {
    const file = new Builder();
    const POSITION = file.dense('VEC3', Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0), { bounds: true });
    // This target shrinks the triangle to a point.
    const shrink = { POSITION: file.dense('VEC3', Float32Array.of(0, 0, 0, -1, 0, 0, 0, -1, 0), { bounds: true }) };
    const still = { POSITION: file.dense('VEC3', new Float32Array(9), { bounds: true }) };
    const meshes = [0, 1, 2, 3].map((i) => ({
      primitives: [{ attributes: { POSITION }, targets: i % 2 ? [shrink, still] : [still, shrink] }],
      extras: { targetNames: i % 2 ? ['blink', ''] : ['', 'blink'] },
    }));
    const nodes = meshes.map((_, mesh) => ({ mesh, translation: [mesh, 0, 0] }));
    Object.assign(file.json, { meshes, nodes, scenes: [{ nodes: [0, 1, 2, 3] }] });
    const page = await open(t, 'model.html?backend=webgl2');
    await drop(page, { 'face.glb': file.glb() });
    assert.ok(covered(await picture(page)).length > 1000);
    const labels = await page.locator('#morphs label').allTextContents();
    assert.deepEqual([labels.length, new Set(labels).size], [5, 5]);
    await page.getByLabel('blink').fill('1');
    assert.equal(covered(await picture(page)).length, 0);
  });

  test('the model page falls back from a failed requestDevice, and recovers from a lost device or context', async (t) => {
    const init = () => {
      if (!location.search.includes('backend'))
        GPUAdapter.prototype.requestDevice = () => Promise.reject(new Error('no'));
    };
    const page = await open(t, 'model.html', { ...DESKTOP, init });
    for (const backend of ['webgl2', 'webgpu']) {
      const before = await picture(page);
      await page.$eval('#viewer', async (viewer) => {
        const { device, gl } = viewer.surface;
        if (device) device.destroy();
        else gl.getExtension('WEBGL_lose_context').loseContext();
        await new Promise((resolve) => viewer.addEventListener('ready', resolve));
      });
      assert.ok(covered(before).length > 5000 && before.data.equals((await picture(page)).data));
      assert.deepEqual([await page.inputValue('#backend'), page.errors], [backend, []]);
      await page.goto(urlOf('model.html?backend=webgpu'));
    }
  });

  test('150 long target names are all readable and reachable, and a moved slider can be let go', async (t) => {
    const rig = wavingStrip();
    const [mesh] = rig.json.meshes;
    const names = Array.from({ length: 150 }, (_, i) => `face_shapes.blendShape_mouthUpperLipRaiseLeft_${i}`);
    mesh.primitives[0].targets = names.map(() => mesh.primitives[0].targets[0]);
    mesh.extras = { targetNames: names };
    rig.json.animations[0].channels.pop();
    const page = await open(t, 'model.html?backend=webgl2');
    await drop(page, { 'rig.glb': rig.glb() });
    await settled(page);
    await page.fill('#find', '_149');
    const [label, slider] = [page.getByText(names[149]), page.getByLabel(names[149])];
    await slider.fill('1');
    assert.ok(await label.evaluate((name) => name.scrollWidth <= name.clientWidth && name.clientHeight > 0));
    assert.equal(await page.locator('#morphs label:visible').count(), 1);
    for (const button of ['#release', '#play']) {
      await slider.fill('1');
      await picture(page);
      assert.equal(await slider.inputValue(), '1');
      await page.click(button);
      await page.waitForFunction((input) => input.value === '0', await slider.elementHandle());
    }
  });
});
