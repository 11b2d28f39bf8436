// Streaming a real place, beside PlayCanvas and SuperSplat's viewer. docs/performance.md has the method.
// SPLATPACK_PLACES names a folder that holds flat/lod-meta.json, aerial/lod-meta.json or both.
//   node tests/bench/place.bench.js [options]
//     --scene flat|aerial           one of the scenes
//     --only final|doors|loading|phone   one of the parts; may be repeated
//     --views 6  --rounds 2  --frames 16  --size 1280x720
//     --beside DIR                  also publishes and visits with the built splatpack in DIR, at the smaller budget
//     --keep-site                   uses the site and the references of the last run
//     --flag=FLAG  --headed         for Chromium, which CHROME_PATH chooses; such as --flag=--use-angle=vulkan
//     --adapter PATTERN             fails unless the GPU's name matches
//     --allow-software              runs without a GPU, to try the benchmark itself
// build/bench/place has the figures of every visit, and for each scene a strip of a phone's screen as it loads.
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { importPeer } from '../peers/index.js';
import { root } from '../support/data.js';
import { BROWSER_OPTIONS, likenessOf } from './browser.js';
import { run } from './command-line.js';
import { benchPath, report, section } from './measure.js';
import { SCENES } from './place/scenes.js';
import { openStage, siteOf } from './place/stage.js';
import { reportFinal, reportJump, reportLoading } from './place/tables.js';

const { values } = parseArgs({
  options: {
    scene: { type: 'string', multiple: true, default: Object.keys(SCENES) },
    only: { type: 'string', multiple: true, default: ['final', 'doors', 'loading', 'phone'] },
    views: { type: 'string', default: '6' },
    rounds: { type: 'string', default: '2' },
    frames: { type: 'string', default: '16' },
    size: { type: 'string', default: '1280x720' },
    beside: { type: 'string' },
    'keep-site': { type: 'boolean', default: false },
    'allow-software': { type: 'boolean', default: false },
    ...BROWSER_OPTIONS,
  },
});
const [width, height] = values.size.split('x').map(Number);
const [VIEWS, ROUNDS, FRAMES] = [values.views, values.rounds, values.frames].map(Number);

const PHONE_BUDGET = 500_000;
const ENGINES = [
  { name: 'site', engine: 'splatpack', isSite: true },
  { name: 'own levels', engine: 'splatpack' },
  { name: 'PlayCanvas', engine: 'playcanvas' },
  { name: 'SuperSplat', engine: 'supersplat' },
];
const SIDES = [PHONE_BUDGET, 2_000_000].flatMap((budget) => ENGINES.map((side) => ({ ...side, budget })));
if (values.beside) SIDES.push({ ...SIDES[0], name: 'beside', packageFolder: resolve(values.beside) });
const PHONE_SIDES = SIDES.filter(({ budget }) => budget === PHONE_BUDGET);
const WITHOUT_RANGES = { ...SIDES[0], ignoresRange: true };
/** On a slow line the code counts too, so ours is the site's own page. */
const LOADING_SIDES = [{ ...SIDES[0], engine: 'published' }, ...SIDES.slice(2, 4)];
/** Nothing is timed while pages load for their final pictures, so as many load at once as there are cores for. */
const VIEWS_AT_ONCE = Math.ceil(availableParallelism() / 6);
const SLOW_LINE = { megabits: 20, latencyMs: 50 };
const PATIENCE_MS = 10_000;
const PHONE = { width: 390, height: 844, deviceScaleFactor: 2, mobile: true };
const STRIP_SECONDS = [0.4, 0.8, 1.2, 2, 3, 5, 8];

const fileSizes = (folder) =>
  readdirSync(folder, { recursive: true }).flatMap((name) => {
    const stats = statSync(join(folder, name));
    return stats.isFile() ? stats.size : [];
  });

function publish(scene, side) {
  const { name, folder, axes, views } = scene;
  const site = siteOf(scene, side);
  if (values['keep-site'] && existsSync(site)) return;
  rmSync(site, { recursive: true, force: true });
  const { eye, target } = Object.values(views)[0][0].start;
  const flags = [`--source-axes=${axes}`, `--camera-position=${eye}`, `--camera-target=${target}`, '--fov=60', '-q'];
  const command = join(side.packageFolder ?? root, 'dist/cli/main.js');
  const { wall, memory } = run(command, 'publish', join(folder, 'lod-meta.json'), site, ...flags);
  report(`Publishing: ${side.name}`, { splatpack: wall / 1000 }, { unit: 's', max: name === 'flat' ? 90 : undefined });
  const sizes = fileSizes(site);
  const [all, largest] = [sizes.reduce((sum, size) => sum + size), Math.max(...sizes)].map((bytes) => bytes / 1e6);
  const files = `${sizes.length} files of ${all.toFixed(0)} MB, the largest ${largest.toFixed(1)} MB`;
  console.log(`  At most ${memory.toFixed(0)} MiB of memory. ${files}`);
}

/** The name of an engine's picture of the whole input from a pose. */
const referenceOf = (scene, { engine }, { eye, target }) =>
  `/references/${scene.name}-${engine === 'published' ? 'splatpack' : engine}-${width}-${[...eye, ...target].map((value) => value.toFixed(2)).join('_')}`;

async function drawReferences(stage, scene, visits) {
  const pathOf = (side, pose) => benchPath(`place${referenceOf(scene, side, pose)}`);
  const poses = visits.flatMap(({ start, end }) => [start, end]);
  const draw = async (side) => {
    const missing = poses.filter((pose) => !values['keep-site'] || !existsSync(pathOf(side, pose)));
    if (missing.length === 0) return;
    const visit = await stage.visit({ ...side, budget: 30_000_000, isWhole: true }, scene, { start: missing[0] });
    for (const pose of missing) {
      const { splats } = await visit.call('settle', pose);
      if (splats < scene.splats)
        throw new Error(`${side.name} drew ${splats} of ${scene.splats} splats for a reference.`);
      writeFileSync(pathOf(side, pose), Buffer.from(await visit.call('picture'), 'base64'));
    }
    await visit.close();
  };
  const [ours, ...peers] = ENGINES.slice(1);
  await Promise.all([ours, ...peers].map(draw));
  // On a busy machine, a peer can seem final before it has sorted for the pose.
  for (const peer of peers) {
    for (const pose of poses) {
      const { psnr } = likenessOf(...[ours, peer].map((side) => readFileSync(pathOf(side, pose), 'base64')));
      if (psnr < 25) console.log(`SUSPECT: ${pathOf(peer, pose)} agrees with ours to only ${psnr.toFixed(1)} dB.`);
    }
  }
}

/**
 * Opens a visit for each side from each of `views`, and once all are final lets `measure` have those of one view after
 * another. Gives, for each view, a result for each side.
 */
async function visitTogether(stage, scene, sides, views, measure) {
  const arrive = async (side, { start, end }) => {
    const visit = await stage.visit(side, scene, { start });
    const { adapter, ...settled } = await visit.call('settle', start);
    stage.browser.checkAdapter(adapter);
    await visit.call(
      'fetchReferences',
      [start, end].map((pose) => referenceOf(scene, side, pose)),
    );
    // Nothing that follows may fetch more.
    visit.line.isCut = true;
    const requests = visit.line.requests.filter(({ path }) => path.startsWith('/scene/'));
    const bytes = requests.reduce((sum, request) => sum + request.bytes, 0);
    return { ...visit, side, start, end, result: { ...settled, bytes, requests: requests.length } };
  };
  const groups = await Promise.all(views.map((view) => Promise.all(sides.map((side) => arrive(side, view)))));
  for (const visits of groups) await measure?.(visits.filter(({ side }) => !side.ignoresRange));
  const leave = async ({ side, end, call, close, result }) => {
    const jumped = await call('jump', { pose: end, reference: referenceOf(scene, side, end) }).finally(close);
    return { ...result, jumped };
  };
  return Promise.all(groups.map((visits) => Promise.all(visits.map(leave))));
}

/** The final picture and its frames, with a still camera and then a moving one. The sides take turns in each round. */
async function measureFrames(scene, visits) {
  for (const [state, isMoving] of Object.entries({ still: false, moving: true })) {
    const weigh = async ({ side, start, call, result }) => {
      result[state] = await call('weighFrame', { isMoving, reference: referenceOf(scene, side, start) });
    };
    await Promise.all(visits.map(weigh));
    for (let round = 0; round < ROUNDS; round++) {
      for (const { call, result } of visits) {
        const ms = await call('time', { isMoving, frames: FRAMES });
        result[state].ms = Math.min(ms, result[state].ms ?? ms);
      }
    }
  }
}

async function measureFinal(stage, scene, views) {
  const results = [];
  for (let first = 0; first < views.length; first += VIEWS_AT_ONCE) {
    const some = views.slice(first, first + VIEWS_AT_ONCE);
    const measure = (visits) => measureFrames(scene, visits);
    results.push(...(await visitTogether(stage, scene, [...SIDES, WITHOUT_RANGES], some, measure)));
  }
  return results;
}

/** Each side's load on the slow line, one after another. Times are seconds from the request for the page. */
async function measureLoading(stage, scene, { start }) {
  const results = [];
  for (const side of LOADING_SIDES) {
    const conditions = { start, speed: SLOW_LINE, patienceMs: PATIENCE_MS, reference: referenceOf(scene, side, start) };
    const { line, call, close } = await stage.visit(side, scene, conditions);
    const samples = await call('samples').finally(close);
    const [{ began }] = line.requests;
    results.push(
      samples.map(({ time, error }) => ({ seconds: (time - began) / 1000, bytes: line.bytesBy(time), error })),
    );
  }
  return results;
}

/** Saves what a phone shows of the site's own page as it loads on the slow line. */
async function saveStrip(stage, scene) {
  const { PNG } = await importPeer('pngjs');
  const { line, page, close } = await stage.openSite(scene, { speed: SLOW_LINE, screen: PHONE });
  const [shots, times] = [[], []];
  for (const seconds of STRIP_SECONDS) {
    await sleep(Math.max(0, line.requests[0].began + 1000 * seconds - Date.now()));
    times.push(((Date.now() - line.requests[0].began) / 1000).toFixed(1));
    shots.push(await page.screenshot());
  }
  await close();
  const pictures = shots.map((shot) => PNG.sync.read(shot));
  const [{ width, height }] = pictures;
  const strip = new PNG({ width: width * pictures.length, height });
  for (const [i, picture] of pictures.entries()) PNG.bitblt(picture, strip, 0, 0, width, height, i * width, 0);
  writeFileSync(benchPath(`place/${scene.name}-loading.png`), PNG.sync.write(strip));
  console.log(`\nbuild/bench/place/${scene.name}-loading.png has a phone's screen after ${times.join(', ')} s.`);
}

async function eachInSequence(items, work) {
  const results = [];
  for (const item of items.slice(0, VIEWS)) results.push(await work(item));
  return results;
}

async function measureScene(stage, scene) {
  const wants = (part) => values.only.includes(part);
  section(`Streaming the ${scene.name} scene`, `WebGL2 at ${width} × ${height}. ${stage.browser.description}.`);
  for (const side of PHONE_SIDES.filter(({ isSite }) => isSite)) publish(scene, side);
  const groups = [...Object.values(scene.views), scene.doors];
  await drawReferences(
    stage,
    scene,
    groups.flatMap((visits) => visits.slice(0, VIEWS)),
  );

  const figures = {};
  const keep = (key, results) => {
    figures[key] = results;
    writeFileSync(benchPath(`place/${scene.name}.json`), JSON.stringify(figures));
    return results;
  };
  const hasTargets = scene.name === 'flat';
  for (const [title, views] of wants('final') ? Object.entries(scene.views) : []) {
    const results = keep(`${title}, final`, await measureFinal(stage, scene, views.slice(0, VIEWS)));
    reportFinal(title, SIDES, results, hasTargets);
    reportJump(`${title}, after a quarter turn`, SIDES, results);
  }
  if (wants('doors') && scene.doors.length > 0) {
    const results = await visitTogether(stage, scene, PHONE_SIDES, scene.doors.slice(0, VIEWS));
    reportJump('After a door', PHONE_SIDES, keep('doors', results));
  }
  for (const [title, views] of wants('loading') ? Object.entries(scene.views) : []) {
    const results = await eachInSequence(views, (view) => measureLoading(stage, scene, view));
    reportLoading(title, LOADING_SIDES, keep(`${title}, loading`, results), hasTargets);
  }
  if (wants('phone')) await saveStrip(stage, scene);
}

function findScenes(places) {
  return values.scene.flatMap((name) => {
    const folder = join(places, name);
    if (existsSync(join(folder, 'lod-meta.json')))
      return { ...SCENES[name], name, folder, splats: finestCount(folder) };
    console.log(`\nThe ${name} scene is NOT MEASURED: there is no ${join(folder, 'lod-meta.json')}.`);
    return [];
  });
}

/** The splats of a streamed SOG's finest level. */
function finestCount(folder) {
  const count = ({ children = [], lods }) => children.reduce((sum, child) => sum + count(child), lods?.[0]?.count ?? 0);
  return count(JSON.parse(readFileSync(join(folder, 'lod-meta.json'), 'utf8')).tree);
}

const places = process.env.SPLATPACK_PLACES;
if (places) {
  const stage = await openStage(values, { width, height });
  if (stage.browser.isSoftware && !values['allow-software']) {
    console.log('\nPlaces are NOT MEASURED: the browser draws in software.');
  } else {
    for (const scene of findScenes(places)) await measureScene(stage, scene);
  }
} else {
  console.log('\nPlaces are NOT MEASURED: SPLATPACK_PLACES must name a folder with the scenes of docs/performance.md.');
}
