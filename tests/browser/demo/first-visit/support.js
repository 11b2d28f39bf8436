// What the tests of a first visit to the demo share: its files, its mishaps and its screens.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before } from 'node:test';
import { Builder } from '../../../node/gltf/builder.js';
import { scratchFolder } from '../../../node/write/support.js';
import { importPeer } from '../../../peers/index.js';
import { openDemo, settled } from '../../../support/demo.js';
import { sampleUrl } from '../../../support/samples.js';

const { PNG } = await importPeer('pngjs');

export const folder = scratchFolder();
export const DESKTOP = { viewport: { width: 800, height: 500 } };
export const PHONE = { viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true };
export const TOY = `backend=webgl2&url=${sampleUrl('toy.ply')}`;
export const STREAMED = `url=${sampleUrl('streamed/lod-meta.json')}`;

export const poseOf = (page) => page.$eval('#viewer', (viewer) => viewer.pose);
export const firstMessage = (page) => page.locator('#messages p').first().textContent();

export async function saved(page, type) {
  await page.selectOption('#save-type', type);
  const [download] = await Promise.all([page.waitForEvent('download'), page.click('#save')]);
  await settled(page);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

/** As a file manager does it, so that the page gets entries and not only files. */
export async function dropPaths(page, ...files) {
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

export function plainPng(...rgb) {
  const image = new PNG({ width: 1, height: 1 });
  image.data.set([...rgb, 255]);
  return PNG.sync.write(image);
}

/** A row of squares, each with one of these images, and unlit. */
export function squares(uris) {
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

export function save(path, bytes) {
  mkdirSync(join(folder, path, '..'), { recursive: true });
  writeFileSync(join(folder, path), bytes);
  return join(folder, path);
}

/** Call it in a `describe`. It starts a browser and a server for that suite. */
export function useDemo() {
  let harness;
  /** Requests that match fail while it is set. */
  let outage = null;
  before(async () => {
    harness = await openDemo(({ url }, response) => outage?.test(url.split('?')[0]) && response.writeHead(503).end());
  });
  after(() => harness.close());

  const urlOf = (path) => `${harness.server.url}/demo/${path}`;

  async function start(t, path, { init, ...options } = DESKTOP) {
    const page = await harness.newPage('/', { reducedMotion: 'reduce', ...options });
    t.after(() => {
      outage = null;
      return page.close();
    });
    if (init) await page.addInitScript(init);
    await page.goto(urlOf(path));
    return page;
  }

  async function open(...args) {
    const page = await start(...args);
    await settled(page);
    return page;
  }

  return {
    start,
    open,
    urlOf,
    newPage: (options) => harness.newPage('/', options),
    /** With `null`, the outage ends. */
    setOutage(pattern) {
      outage = pattern;
    },
  };
}
