// Morph targets in three.js, with GLTFSparseMorphPlugin and without: load, memory and frames.
//   node tests/bench/morphs.bench.js [--frames 200] [--kind WebGLRenderer|WebGPURenderer]
// It takes the options of frame.bench.js that concern the browser. Without a GPU it times no frames.
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { faceRig } from '../node/gltf/builder.js';
import { root } from '../support/data.js';
import { seededRandom } from '../support/random.js';
import { sheetRig } from '../support/rigs.js';
import { BROWSER_OPTIONS, chooseBrowser, likenessOf } from './browser.js';
import { benchPath, report, section } from './measure.js';
import { serveSite } from './site.js';

const { values } = parseArgs({
  options: {
    frames: { type: 'string', default: '200' },
    kind: { type: 'string', multiple: true, default: ['WebGLRenderer', 'WebGPURenderer'] },
    ...BROWSER_OPTIONS,
  },
});

const PAGE = '/tests/bench/morphs/page.js';
const ROUNDS = 3;
const TARGETS = 52;
/** For freed pages to go back to the system. */
const REST_MS = 1000;
const SIDES = { splatpack: true, three: false };

const face = (targets) => faceRig({ vertices: 50_000, targets, density: 0.05, random: seededRandom(1) });
const RIGS = {
  'Face rig': face(TARGETS),
  'Lit sheet': sheetRig({ side: 224, targets: TARGETS, density: 0.05 }),
  'Small sheet': sheetRig({ side: 64, targets: 12, density: 0.05 }),
  bare: face(0),
};
const urlOf = (rig) => `/scenes/rig-${rig.replace(' ', '-')}.glb`;
for (const [rig, bytes] of Object.entries(RIGS)) writeFileSync(benchPath(urlOf(rig).slice('/scenes/'.length)), bytes);

const server = await serveSite(root);
const browser = await chooseBrowser(values, server.url);

/** Runs `work` for each side, in a new browser that has loaded a rig. */
async function onBothSides(kind, rig, work) {
  const results = {};
  for (const [name, isOurs] of Object.entries(SIDES)) {
    const page = await browser.open(server.url);
    try {
      const loaded = await page.call(PAGE, 'load', { isOurs, kind, url: urlOf(rig) });
      browser.checkAdapter(loaded.adapter);
      results[name] = await work(page, loaded);
    } finally {
      await page.close();
    }
  }
  return results;
}

const rowOf = (pick) => Object.fromEntries(Object.keys(SIDES).map((name) => [name, pick(name)]));

async function compareLoads(kind, rig) {
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await onBothSides(kind, rig, (_, { loadMs }) => loadMs));
  report(
    `${rig}: from URL to first frame`,
    rowOf((name) => Math.min(...rounds.map((round) => round[name]))),
    { against: 'three', target: 1 },
  );
}

async function weigh(page) {
  await page.collectGarbage();
  await sleep(REST_MS);
  await page.collectGarbage();
  return { onPage: (await page.processBytes()).held, onGpu: await page.call(PAGE, 'gpuBytes') };
}

async function compareMemory(kind) {
  const bare = await onBothSides(kind, 'bare', weigh);
  const rigged = await onBothSides(kind, 'Face rig', async (page) => {
    const alone = await weigh(page);
    await page.call(PAGE, 'addClones');
    return { ...alone, cloned: await weigh(page) };
  });
  const megabytes = (after, before, ...places) =>
    places.reduce((sum, place) => sum + after[place] - before[place], 0) / 1e6;
  const options = { unit: 'MB', against: 'three' };
  const added = (...places) => rowOf((name) => megabytes(rigged[name], bare[name], ...places));
  report('Face rig: its targets on the GPU', added('onGpu'), options);
  report('Face rig: its targets, page and GPU', added('onPage', 'onGpu'), { ...options, target: 8 });
  report(
    'Ten clones, on the GPU',
    rowOf((name) => megabytes(rigged[name].cloned, rigged[name], 'onGpu')),
    { unit: 'MB' },
  );
}

async function compareFrames(kind, rig) {
  const actives = [4, TARGETS];
  const results = await onBothSides(kind, rig, async (page) => {
    await page.call(PAGE, 'addClones');
    const runs = [];
    for (const active of actives)
      runs.push(await page.call(PAGE, 'animate', { active, frames: Number(values.frames) }));
    return runs;
  });
  actives.forEach((active, i) => {
    const work = `${rig} and ten clones, ${active} targets in use`;
    report(
      `${work}: frame`,
      rowOf((name) => results[name][i].frameMs),
      { against: 'three', target: 1 },
    );
    report(
      `${work}: main thread`,
      rowOf((name) => results[name][i].mainMs),
      { against: 'three' },
    );
    console.log(
      `  The pictures agree to ${likenessOf(results.splatpack[i].thumbnail, results.three[i].thumbnail).psnr.toFixed(1)} dB`,
    );
  });
}

for (const kind of values.kind) {
  section(
    `Morph targets under ${kind}`,
    `Rigs of 50,000 vertices and ${TARGETS} targets, 5% sparse; the small one has 4,096 and 12. Loads are cold and unbundled, best of ${ROUNDS}. ${browser.description}.`,
  );
  for (const rig of ['Face rig', 'Lit sheet', 'Small sheet']) await compareLoads(kind, rig);
  if (process.platform === 'linux') await compareMemory(kind);
  for (const rig of browser.isSoftware ? [] : ['Face rig', 'Lit sheet']) await compareFrames(kind, rig);
}
await server.close();
