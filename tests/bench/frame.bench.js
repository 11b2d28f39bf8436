// Frame times beside PlayCanvas, if this machine has a GPU: best mode against best mode, and defaults against defaults.
//   node tests/bench/frame.bench.js [options]
//     --only best|defaults          one of the two comparisons
//     --back-end webgl2|webgpu      one of the two back ends
//     --frames 60  --copies 8  --size 1920x1080
//     --package DIR                 measures the built splatpack in DIR instead of this one
//     --flag=FLAG  --headed         for Chromium, which CHROME_PATH chooses; such as --flag=--use-angle=vulkan
//     --adapter PATTERN             fails unless the GPU's name matches
//     --allow-software              runs without a GPU, to try the benchmark itself
// Each picture is saved in build/bench.
import { writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { fail } from '../../scripts/lib/shell.js';
import { root } from '../support/data.js';
import { BROWSER_OPTIONS, chooseBrowser, likenessOf } from './browser.js';
import { benchPath, report, section } from './measure.js';
import { scenePath } from './scene.js';
import { serveSite } from './site.js';

const { values } = parseArgs({
  options: {
    only: { type: 'string' },
    'back-end': { type: 'string', multiple: true, default: ['webgl2', 'webgpu'] },
    frames: { type: 'string', default: '60' },
    copies: { type: 'string', default: '8' },
    size: { type: 'string', default: '1920x1080' },
    package: { type: 'string', default: root },
    'allow-software': { type: 'boolean', default: false },
    ...BROWSER_OPTIONS,
  },
});

const BACK_ENDS = { webgl2: 'WebGL2', webgpu: 'WebGPU' };
const BEST_FRAME_TARGET = 1.2;
/** On WebGL2 at our defaults, we aim to hold the main thread no longer than PlayCanvas does. */
const MAIN_THREAD_TARGETS = { webgl2: 1 };

/** For the same work on both sides: ours evaluates SH as seldom as PlayCanvas does, and neither culls. */
const MATCHED = {
  splatpack: { shUpdateAngle: 10, motionCutoff: 0 },
  PlayCanvas: { minPixelSize: 0, minContribution: 0 },
};
/** Each mode's `settings` are all that differ from its engine's defaults. */
const MODES = [
  { engine: 'splatpack', backEnd: 'webgl2', settings: {} },
  { engine: 'splatpack', backEnd: 'webgl2', settings: { queryState: false } },
  { engine: 'PlayCanvas', backEnd: 'webgl2', settings: {} },
  { engine: 'splatpack', backEnd: 'webgpu', settings: {} },
  { engine: 'splatpack', backEnd: 'webgpu', settings: { sort: 'worker' } },
  { engine: 'PlayCanvas', backEnd: 'webgpu', settings: {} },
  { engine: 'PlayCanvas', backEnd: 'webgpu', settings: { renderer: 'GSPLAT_RENDERER_RASTER_CPU_SORT' } },
];

if (![undefined, 'best', 'defaults'].includes(values.only)) fail('--only takes best or defaults.');
if (!values['back-end'].every((name) => name in BACK_ENDS)) fail('--back-end takes webgl2 or webgpu.');
const [width, height] = values.size.split('x').map(Number);
const scene = { copies: Number(values.copies), frames: Number(values.frames), width, height };

const server = await serveSite(resolve(values.package));
const browser = await chooseBrowser(values, server.url);

function nameOf({ engine, backEnd, settings }) {
  const changes = Object.entries(settings).map(([name, value]) => `${name}: ${value}`);
  return `${engine} on ${BACK_ENDS[backEnd]}, ${changes.join(', ') || 'defaults'}`;
}

/** Draws in one mode, in a new browser, and prints what that took. */
async function measure(mode) {
  const url = `/scenes/${basename(scenePath('compressed.ply'))}`;
  const page = await browser.open(server.url);
  const result = await page
    .call('/tests/bench/frame/page.js', 'measure', { url, ...scene, ...mode })
    .finally(() => page.close());
  const { adapter, png, frameMs, slowestMs, mainMs, passes, sortMs } = result;
  browser.checkAdapter(adapter);
  const name = nameOf(mode);
  writeFileSync(benchPath(`frame-${name.replace(/\W+/g, '-')}.png`), Buffer.from(png, 'base64'));
  const parts = { 'slowest orbit': slowestMs, 'main thread': mainMs, ...passes, 'sort in the worker': sortMs };
  const cells = Object.entries(parts).flatMap(([part, ms]) => (ms ? `${part} ${ms.toFixed(2)}` : []));
  console.log(`- ${name}: ${frameMs.toFixed(2)} ms (${cells.join(', ')})`);
  return { ...mode, ...result, name };
}

function printLikeness(ours, theirs) {
  const { psnr, meanError, covered } = likenessOf(ours.pixels, theirs.pixels);
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  console.log(
    `  The pictures agree to ${psnr.toFixed(1)} dB, their mean colours to ${percent(meanError)}; splats cover ${percent(covered)}`,
  );
}

const conditions = (settings) =>
  `${scene.copies} copies of 500,000 splats at ${width} × ${height}, best of five orbits of ${scene.frames} frames. ` +
  `${settings} Neither multisamples, and PlayCanvas has no stencil or tone mapping. ${browser.description}.`;

async function compareBestModes() {
  section(
    'Frames, best mode against best mode',
    conditions('Ours has shUpdateAngle: 10, as PlayCanvas has by default. Neither culls.'),
  );
  const results = [];
  for (const mode of MODES.filter(({ backEnd }) => values['back-end'].includes(backEnd)))
    results.push(await measure({ ...mode, settings: { ...MATCHED[mode.engine], ...mode.settings } }));
  results.sort((a, b) => a.frameMs - b.frameMs);
  const [ours, theirs] = ['splatpack', 'PlayCanvas'].map((name) => results.find(({ engine }) => engine === name));
  const times = { splatpack: ours.frameMs, PlayCanvas: theirs.frameMs };
  report('Frame', times, { against: 'PlayCanvas', target: BEST_FRAME_TARGET });
  console.log(`  ${ours.name}; against ${theirs.name}`);
  printLikeness(ours, theirs);
}

async function compareDefaults() {
  section('Frames, defaults against defaults', conditions('PlayCanvas culls small splats, and we cut faint edges.'));
  for (const backEnd of values['back-end']) {
    const ours = await measure({ engine: 'splatpack', backEnd, settings: {} });
    const theirs = await measure({ engine: 'PlayCanvas', backEnd, settings: {} });
    const row = (field) => ({ splatpack: ours[field], PlayCanvas: theirs[field] });
    report(`Frame on ${BACK_ENDS[backEnd]}`, row('frameMs'), { against: 'PlayCanvas' });
    printLikeness(ours, theirs);
    const target = MAIN_THREAD_TARGETS[backEnd];
    report(`Main thread on ${BACK_ENDS[backEnd]}`, row('mainMs'), { against: 'PlayCanvas', target });
  }
}

if (browser.isSoftware && !values['allow-software']) {
  console.log('\nFrames are NOT MEASURED: the browser draws in software.');
  console.log('If there is a GPU, try --headed, or --flag=--use-angle=vulkan.');
} else {
  if (values.only !== 'defaults') await compareBestModes();
  if (values.only !== 'best') await compareDefaults();
}
await server.close();
