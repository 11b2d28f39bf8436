// Streaming: a flight through a billion splats whose files are mocked, and the bytes fetched before a first picture.
import { statSync } from 'node:fs';
import { setImmediate as nextTask } from 'node:timers/promises';
import * as sorter from '../../dist/render/order/sort-tasks.js';
import { peakHeapBytes } from '../../dist/runtime/wasm.js';
import { gridIndex, look, mockFiles, Stage } from '../node/stream/rig.js';
import { openHarness } from '../support/browser.js';
import { dataPath } from '../support/data.js';
import { seededRandom } from '../support/random.js';
import { leanestPeer, report, section } from './measure.js';

const FRAMES = 1200;
const LAPS = 4;
const mebibytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];

/** Gives a function that sorts a million splats, as the renderer's worker does, and says how long that took. */
async function millionSort() {
  const [count, random] = [1e6, seededRandom(1)];
  const plane = new Uint32Array(Float32Array.from({ length: 4 * count }, () => 20 * random() - 10).buffer);
  await sorter.resizeCentres({ id: 0, count });
  await sorter.setCentres({ id: 0, first: 0, plane, tight: false });
  const transforms = Float32Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, -15);
  const request = {
    runs: Uint32Array.of(0, 0, count, 0, 0),
    transforms,
    radial: false,
    spare: new ArrayBuffer(4 * count),
  };
  return async () => (await sorter.sort(request, { transfer: [] })).milliseconds;
}

/** Low over the ground, looking ahead to the far edge, on a spiral so that no lap repeats another. */
function cameraAt(frame) {
  const [angle, radius] = [(2 * Math.PI * LAPS * frame) / FRAMES, 115 - (70 * frame) / FRAMES];
  const at = (ahead, y) => [200 + 1.6 * radius * Math.cos(angle + ahead), y, 125 + radius * Math.sin(angle + ahead)];
  return look(at(0, 4), at(0.3, 0), { width: 1920, height: 1080 });
}

async function flight() {
  const counts = Array.from({ length: 9 }, (_, level) => Math.round(10_000 / 2 ** level));
  const grid = gridIndex({ columns: 400, rows: 250, counts, fileSplats: 2 ** 19 });
  const sort = await millionSort();
  const stage = new Stage(3e6);
  const open = mockFiles(grid);
  stage.add(open);
  await stage.settle(cameraAt(0));

  const times = { choose: [], update: [], sort: [] };
  const laps = [];
  let [splats, pinned, cached] = [0, 0, 0];
  for (let frame = 1; frame <= FRAMES; frame++) {
    const began = performance.now();
    stage.frame(cameraAt(frame));
    times.update.push(performance.now() - began);
    times.choose.push(stage.streamStats.chooseMs);
    if (frame % 10 === 0) times.sort.push(await sort());
    await nextTask();
    splats = Math.max(splats, stage.streamStats.splats);
    pinned = Math.max(pinned, stage.streamStats.pinnedBytes);
    cached = Math.max(cached, stage.streamStats.cachedBytes);
    if (frame % (FRAMES / LAPS) > 0) continue;
    globalThis.gc?.();
    const { heapUsed, external } = process.memoryUsage();
    laps.push(`${mebibytes(heapUsed)} + ${mebibytes(external)}`);
  }
  stage.close();
  await nextTask();

  const [splatpack, update, sorting] = Object.values(times).map((values) => quantile(values, 0.5));
  const against = 'sorting a million splats';
  report('Choosing levels for 100,000 leaves', { splatpack, [against]: sorting }, { against });
  console.log(
    `  Medians. 99th percentile ${quantile(times.choose, 0.99).toFixed(1)} ms; with queue, cache and intervals ${update.toFixed(1)} ms`,
  );
  console.log(
    `  ${open.loads.length} loads of ${grid.sizes.length} files; at most ${splats} splats, ${mebibytes(pinned)} pinned, ${mebibytes(cached)} cached`,
  );
  console.log(
    `  JavaScript heap + WASM and buffers after each lap: ${laps.join(', ')}; the chooser's heap ${mebibytes(peakHeapBytes())}`,
  );
}

/** Counts in full every file that was asked for, so the speed of the network plays no part. */
async function firstPicture() {
  const harness = await openHarness({ imports: { playcanvas: '/node_modules/playcanvas/build/playcanvas.mjs' } });
  const [kilobytes, counts] = [{}, []];
  for (const [name, engine, settings] of [
    ['splatpack', 'webgl2'],
    ['splatpack on WebGPU', 'webgpu'],
    ['PlayCanvas', 'playcanvas', {}],
    ['PlayCanvas with lodUnderfillLimit: 10', 'playcanvas', { lodUnderfillLimit: 10 }],
  ]) {
    const page = await harness.newPage();
    const measure = async (args) => (await import('/tests/browser/stream/page/first-picture.js')).firstPicture(...args);
    const before = harness.server.requests.length;
    let requests;
    await page.exposeFunction('pictured', () => {
      requests = harness.server.requests.slice(before).filter((path) => path.startsWith('/data/'));
    });
    await page.evaluate(measure, [engine, '/data/splats/playbot/lod-meta.json', settings]);
    const bytes = requests.reduce((sum, path) => sum + statSync(dataPath(path.slice('/data/'.length))).size, 0);
    kilobytes[name] = bytes / 1000;
    counts.push(requests.length);
    await page.close();
  }
  await harness.close();
  report('Bytes of PLAYBOT requested before the first picture', kilobytes, {
    unit: 'KB',
    against: leanestPeer(kilobytes),
  });
  console.log(`  Requests, in that order: ${counts.join(', ')}`);
}

const [only] = process.argv.slice(2);
section('Streaming');
if (only !== 'first-picture') await flight();
if (only !== 'flight') await firstPicture();
