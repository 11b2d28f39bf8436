// Generated files for app/, and what any host must make of them.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before } from 'node:test';
import { writeSplats } from 'splatpack';
import { edgeCase } from '../../node/gltf/builder.js';
import { launchBrowser } from '../browser.js';
import { dracoGlb } from '../draco.js';
import { peakedStrip } from '../models.js';
import { seededRandom } from '../random.js';
import { serve } from '../server.js';
import { convertAll, nameOf, TYPES } from './app/convert.js';

const COUNT = 200;

/** A red ball of splats at x = -0.75 and a green one at 0.75. Neither moves when Y and Z are turned over. */
function twoBalls() {
  const random = seededRandom(1);
  const column = (make) => Float32Array.from(Array.from({ length: COUNT }, (_, i) => make(i % 2)).flat());
  const near = (centre) => centre + 0.2 * (random() - 0.5);
  return {
    count: COUNT,
    positions: column((isGreen) => [isGreen ? 0.75 : -0.75, 0, 0].map(near)),
    rotations: column(() => [0, 0, 0, 1]),
    scales: column(() => [0.1, 0.1, 0.1]),
    colors: column((isGreen) => (isGreen ? [0, 1, 0] : [1, 0, 0])),
    opacities: column(() => 0.9),
    sh: null,
  };
}

/** Checks what `sample` of app/draw.js gave. */
export function assertShowsScene(colors) {
  const expected = [255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 0, 0];
  assert.ok(
    expected.every((value, i) => Math.abs(colors.flat()[i] - value) <= 6),
    `${JSON.stringify(colors)} is not red, green and nothing`,
  );
}

async function makeFiles() {
  const files = {
    'sparse.glb': peakedStrip({ isSparse: true }).glb(),
    'draco.glb': dracoGlb(),
    'draco-points.glb': readFileSync(new URL('../../fixtures/awkward/draco-points.glb', import.meta.url)),
    'meshopt.glb': readFileSync(edgeCase('meshopt-KHR-sparse.glb')),
  };
  for (const type of TYPES) files[nameOf(type)] = await writeSplats(twoBalls(), { type });
  return files;
}

/** Serves `files` to any origin, at `url`. `converted` and `all` are what `convert` and `convertAll` give in plain Node. */
export async function serveScene() {
  const files = await makeFiles();
  const intercept = ({ url }, response) =>
    files[url.slice(1)] && response.writeHead(200, { 'access-control-allow-origin': '*' }).end(files[url.slice(1)]);
  const server = await serve({}, { intercept });
  const url = `${server.url}/`;
  const all = await convertAll(url).catch((error) => server.close().then(() => Promise.reject(error)));
  const { inWorker, meshopt, ...converted } = all;
  assert.deepEqual(inWorker, converted.loaded);
  assert.deepEqual([all.inspected, ...Object.values(inWorker).map(([count]) => count)], Array(8).fill(COUNT));
  assert.deepEqual(
    [...Object.values(all.positions), meshopt].map(({ length }) => length / 3),
    [14, 4, 4, 6],
  );
  return { url, files, close: server.close, converted, all };
}

/** For the suite that calls it: once its tests begin, the result has a `browser` and a served `scene`. */
export function useBrowserAndScene() {
  const shared = {};
  before(async () => {
    shared.scene = await serveScene();
    shared.browser = await launchBrowser();
  });
  after(() => Promise.all([shared.browser?.close(), shared.scene?.close()]));
  return shared;
}

/** Opens a page that sets `globalThis.run`, and gives what that makes of `argument`. The page may log no error. */
export async function runPage(browser, url, argument) {
  const page = await browser.newPage();
  const errors = [];
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  const thrown = new Promise((_, reject) => page.on('pageerror', reject));
  const result = page
    .goto(url)
    .then(() => page.waitForFunction(() => globalThis.run))
    .then(() => page.evaluate((given) => globalThis.run(given), argument));
  const outcome = await Promise.race([result, thrown]).finally(() => page.close());
  assert.deepEqual(errors, []);
  return outcome;
}

/** Checks a page whose `run` is that of app/main.js. Gives the rest of its result. */
export async function assertPageWorks(browser, url, scene) {
  const { converted, colors, ...rest } = await runPage(browser, url, scene.url);
  assert.deepEqual(converted, scene.all);
  assertShowsScene(colors);
  return rest;
}
