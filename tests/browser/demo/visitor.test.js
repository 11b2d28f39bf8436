// The demo's pages, with the files, the mishaps and the screens of a first visit.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { unzipSync } from 'fflate';
import { loadGltf, readGaussians, writeSplats } from 'splatpack';
import { Builder } from '../../node/gltf/builder.js';
import { scratchFolder } from '../../node/write/support.js';
import { importPeer } from '../../peers/index.js';
import { needsBrowser, screenshotPath } from '../../support/browser.js';
import { root } from '../../support/data.js';
import { covered, drop, lowerShare, openDemo, picture, settled, stats } from '../../support/demo.js';
import { wavingStrip } from '../../support/models.js';
import { sampleBytes, samplePath, sampleUrl } from '../../support/samples.js';
import { serve } from '../../support/server.js';
import { toy } from '../../support/toy.js';

const { PNG } = await importPeer('pngjs');

const folder = scratchFolder();
const DESKTOP = { viewport: { width: 800, height: 500 } };
const PHONE = { viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true };
const TOY = `backend=webgl2&url=${sampleUrl('toy.ply')}`;
const STREAMED = `url=${sampleUrl('streamed/lod-meta.json')}`;

const poseOf = (page) => page.$eval('#viewer', (viewer) => viewer.pose);
const firstMessage = (page) => page.locator('#messages p').first().textContent();

async function saved(page, type) {
  await page.selectOption('#save-type', type);
  const [download] = await Promise.all([page.waitForEvent('download'), page.click('#save')]);
  await settled(page);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

/** As a file manager does it, so that the page gets entries and not only files. */
async function dropPaths(page, ...files) {
  const session = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await session.send('Input.dispatchDragEvent', {
      type,
      x: 100,
      y: 200,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  await settled(page);
}

function plainPng(...rgb) {
  const image = new PNG({ width: 1, height: 1 });
  image.data.set([...rgb, 255]);
  return PNG.sync.write(image);
}

/** A row of squares, each with one of these images, and unlit. */
function squares(uris) {
  const file = new Builder();
  const TEXCOORD_0 = file.dense('VEC2', new Float32Array(8));
  const primitives = uris.map((_, i) => {
    const corners = Float32Array.of(i, 0, 0, i + 1, 0, 0, i, 1, 0, i + 1, 1, 0);
    return {
      mode: 5,
      material: i,
      attributes: { POSITION: file.dense('VEC3', corners, { bounds: true }), TEXCOORD_0 },
    };
  });
  file.show(primitives[0]).json.meshes[0].primitives = primitives;
  const extensions = { KHR_materials_unlit: {} };
  Object.assign(file.json, {
    images: uris.map((uri) => ({ uri })),
    textures: uris.map((_, source) => ({ source })),
    materials: uris.map((_, index) => ({ pbrMetallicRoughness: { baseColorTexture: { index } }, extensions })),
  });
  return file;
}

function save(path, bytes) {
  mkdirSync(join(folder, path, '..'), { recursive: true });
  writeFileSync(join(folder, path), bytes);
  return join(folder, path);
}

describe('a first visit to the demo', needsBrowser(), () => {
  let harness;
  /** Requests that match fail while it is set. */
  let outage = null;
  before(async () => {
    harness = await openDemo(({ url }, response) => outage?.test(url.split('?')[0]) && response.writeHead(503).end());
  });
  after(() => harness.close());

  async function start(t, path, { init, ...options } = DESKTOP) {
    const page = await harness.newPage('/', { reducedMotion: 'reduce', ...options });
    t.after(() => {
      outage = null;
      return page.close();
    });
    if (init) await page.addInitScript(init);
    await page.goto(`${harness.server.url}/demo/${path}`);
    return page;
  }

  async function open(...args) {
    const page = await start(...args);
    await settled(page);
    return page;
  }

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

  test('on a phone, warnings fold into a count beside the scene, go when resolved, and can be dismissed', async (t) => {
    outage = /\/0_\d+\//;
    const page = await start(t, `?backend=webgl2&${STREAMED}`, PHONE);
    await page.getByText(/^\d+ more$/).waitFor();
    await page.screenshot({ path: screenshotPath('demo-warnings') });
    const [messages, stage] = await Promise.all(['#messages', 'main'].map((part) => page.locator(part).boundingBox()));
    assert.ok(messages.y + messages.height <= stage.y && stage.height > 360);
    assert.equal(await page.locator('#messages p:visible').count(), 1);
    outage = null;
    await page.locator('#messages').waitFor({ state: 'hidden' });
    await drop(page, { 'a.ply': 'no', 'b.ply': 'no' });
    await page.getByRole('button', { name: 'Dismiss' }).tap();
    assert.equal(await page.isVisible('#messages'), false);
  });

  test('a missing texture is named before four small warnings', async (t) => {
    const page = await open(t, 'model.html?backend=webgl2');
    const damaged = ['a.png', 'b.png', 'c.png', 'd.png'];
    const files = Object.fromEntries(damaged.map((name) => [name, 'no picture']));
    await drop(page, { 'model.gltf': squares([...damaged, 'wood.png']).text(), ...files });
    await page.getByText('4 more').waitFor();
    assert.match(await firstMessage(page), /"wood.png".*Open them together/);
  });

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
    await page.goto(`${harness.server.url}/demo/model.html?backend=webgl2`);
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

  test('a scene appears when its server is back: at the start, and after a change of the back end', async (t) => {
    outage = /^\/build\/samples\//;
    const page = await start(t, `lod-streaming.html?backend=webgpu&${STREAMED}`);
    // The library's own tries take eight seconds.
    await page.getByText('The server does not answer').waitFor();
    assert.equal((await stats(page)).Files, 'none yet');
    outage = null;
    assert.ok(covered(await picture(page)).length > 5000);
    assert.equal(await page.isVisible('#messages'), false);

    await page.goto(`${harness.server.url}/demo/?${TOY}`);
    await settled(page);
    outage = /^\/build\/samples\//;
    await page.selectOption('#backend', 'webgpu');
    await page.getByText('The server does not answer').waitFor();
    outage = null;
    assert.ok(covered(await picture(page)).length > 5000);
  });

  test('a change of the back end during a load still frames the scene', async (t) => {
    const far = await writeSplats(toy(1000), { type: 'ply', translate: [50, 0, 0] });
    const page = await harness.newPage('/', DESKTOP);
    t.after(() => page.close());
    const isFar = /\d\/far\.ply$/;
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await page.route(isFar, (route) => released.then(() => route.fulfill({ body: Buffer.from(far) })).catch(() => {}));
    await Promise.all([page.waitForRequest(isFar), page.goto(`${harness.server.url}/demo/?url=/far.ply`)]);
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
      await page.goto(`${harness.server.url}/demo/${name}.html?backend=webgl2&url=${elsewhere.url}/${file}`);
      assert.match(await firstMessage(page), words);
    }
  });

  test('advice can be followed on the page that gives it, and names no function', async (t) => {
    const page = await open(t, `?${TOY}`);
    await drop(page, { 'cut.spz': sampleBytes('toy.v3-aa.spz').subarray(0, 9000) });
    assert.equal(await firstMessage(page), 'cut.spz: It is damaged, is cut short, or has bytes after its end.');

    await page.goto(`${harness.server.url}/demo/model.html?backend=webgl2&url=${sampleUrl('toy.ply')}`);
    assert.equal(await firstMessage(page), 'toy.ply: This is a ply file, not glTF. Open a .gltf, .glb or .vrm file.');

    const elsewhere = await serve({ '/': samplePath('') });
    t.after(elsewhere.close);
    for (const url of [`${elsewhere.url}/toy.ply`, '/docs/images/viewer.jpg']) {
      await page.goto(`${harness.server.url}/demo/lod-streaming.html?backend=webgl2&url=${url}`);
      assert.doesNotMatch(await firstMessage(page), /download|open/i);
    }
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
      await page.goto(`${harness.server.url}/demo/model.html?backend=webgpu`);
    }
  });

  for (const engine of ['three', 'playcanvas', 'babylon']) {
    test(`${engine}.html says that its scene could not be fetched`, async (t) => {
      outage = /island/;
      assert.match(await firstMessage(await start(t, `${engine}.html`)), /island.*status 503/);
    });
  }

  test('babylon.html is as bright after a lost context as before', async (t) => {
    // So that the canvas can be read between frames.
    const init = () => {
      const { getContext } = HTMLCanvasElement.prototype;
      HTMLCanvasElement.prototype.getContext = function (type, options) {
        return getContext.call(this, type, { ...options, preserveDrawingBuffer: true });
      };
    };
    const page = await start(t, 'babylon.html', { viewport: { width: 200, height: 200 }, init });
    /** The mean brightness of the covered pixels, in the first frame of which the island covers a good part. */
    async function brightness() {
      const sums = await page.waitForFunction(() => {
        const context = new OffscreenCanvas(32, 32).getContext('2d');
        context.drawImage(document.querySelector('canvas'), 0, 0, 32, 32);
        const { data } = context.getImageData(0, 0, 32, 32);
        const pixels = Array.from({ length: 32 * 32 }, (_, i) => data.subarray(4 * i, 4 * i + 4));
        const opaque = pixels.filter((pixel) => pixel[3] > 200);
        return opaque.length > 30 && opaque.map(([r, g, b]) => r + g + b);
      });
      const values = await sums.jsonValue();
      return values.reduce((sum, value) => sum + value) / values.length;
    }
    const before = await brightness();
    await page.$eval('canvas', async (canvas) => {
      const extension = canvas.getContext('webgl2').getExtension('WEBGL_lose_context');
      const told = (type) => new Promise((resolve) => canvas.addEventListener(type, () => setTimeout(resolve)));
      await Promise.all([told('webglcontextlost'), extension.loseContext()]);
      await Promise.all([told('webglcontextrestored'), extension.restoreContext()]);
    });
    const after = await brightness();
    assert.ok(Math.abs(after / before - 1) < 0.15, `${before} became ${after}`);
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

  test('on three.html a click casts a ray, and the end of a drag does not', async (t) => {
    // The ray is read back from the GPU, and nothing else on the page is. Frames are held back, for speed.
    const init = () => {
      const { requestAnimationFrame } = globalThis;
      const { readPixels, drawElementsInstanced } = WebGL2RenderingContext.prototype;
      globalThis.rays = 0;
      Object.assign(WebGL2RenderingContext.prototype, {
        readPixels(...args) {
          globalThis.rays++;
          readPixels.apply(this, args);
        },
        drawElementsInstanced(...args) {
          globalThis.hasDrawn = true;
          drawElementsInstanced.apply(this, args);
        },
      });
      globalThis.requestAnimationFrame = (callback) => globalThis.hasDrawn || requestAnimationFrame(callback);
    };
    const page = await start(t, 'three.html', { viewport: { width: 300, height: 240 }, init });
    await page.waitForFunction(() => globalThis.hasDrawn, null, { polling: 100 });
    await page.mouse.move(120, 160);
    await page.mouse.down();
    await page.mouse.move(150, 160);
    await page.mouse.up();
    assert.equal(await page.evaluate(() => globalThis.rays), 0);
    await page.mouse.click(150, 160);
    assert.equal(await page.evaluate(() => globalThis.rays), 1);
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
