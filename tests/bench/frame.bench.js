// The size of the work buffer and, if this machine has a GPU, frame times beside PlayCanvas. To pass options:
//   node tests/bench/frame.bench.js [--back-end webgpu|webgpu-worker|webgl2]... [--frames 60] [--headed]
// Set CHROME_PATH to choose the browser, and pass it more flags with --flag=--use-angle=vulkan. Each engine's picture
// is saved in build/bench, so that you can see that they drew the same.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { chromium } from 'playwright-core';
import { findOnPath } from '../../scripts/lib/shell.js';
import { root } from '../support/data.js';
import { serve } from '../support/server.js';
import { benchPath, report } from './measure.js';
import { scenePath } from './scene.js';

const { values } = parseArgs({
  options: {
    'back-end': { type: 'string', multiple: true, default: ['webgpu', 'webgpu-worker', 'webgl2'] },
    frames: { type: 'string', default: '60' },
    copies: { type: 'string', default: '8' },
    size: { type: 'string', default: '1920x1080' },
    flag: { type: 'string', multiple: true, default: [] },
    headed: { type: 'boolean', default: false },
    'allow-software': { type: 'boolean', default: false },
  },
});
const [width, height] = values.size.split('x').map(Number);
const scene = {
  url: '/build/bench/playbot.compressed.ply',
  copies: Number(values.copies),
  frames: Number(values.frames),
  width,
  height,
};
// Neither culls by size, both blur by 0.3 px², and both evaluate SH again every 10°, which is PlayCanvas's default.
const OURS = { shUpdateAngle: 10 };
const enginesOn = (backEnd) => ({
  splatpack: OURS,
  ...(backEnd === 'webgl2' && { 'splatpack-without-queries': { ...OURS, queryState: false } }),
  PlayCanvas: { colorUpdateAngle: 10 },
});
const SLOT_BYTES = { compact: 24, tight: 20, large: 32 };

scenePath('compressed.ply');
const browser = await chromium.launch({
  executablePath: process.env.CHROME_PATH ?? findOnPath(['google-chrome', 'chromium', 'chromium-browser']),
  headless: !values.headed,
  args: [
    '--enable-unsafe-webgpu',
    '--enable-webgpu-developer-features',
    '--ignore-gpu-blocklist',
    '--enable-gpu',
    ...values.flag,
  ],
});
const server = await serve({ '/': root });

/** Calls an export of frame/page.js on a new page. */
async function inPage(name, options) {
  const page = await browser.newPage();
  const errors = [];
  page.on(
    'console',
    (message) => /error|invalid/i.test(message.type() + message.text()) && errors.push(message.text()),
  );
  await page.goto(`${server.url}/tests/bench/frame/`);
  const call = async ([name, options]) => (await import('/tests/bench/frame/page.js'))[name](options);
  const result = await page.evaluate(call, [name, options]);
  await page.close();
  if (errors.length > 0) throw new Error(`${JSON.stringify(options)}: ${errors[0]}`);
  return result;
}

const isSoftware = (adapter) => /swiftshader|llvmpipe/i.test(adapter) && !values['allow-software'];

async function compareOn(backEnd) {
  const times = {};
  for (const [engine, settings] of Object.entries(enginesOn(backEnd))) {
    const result = await inPage('measure', { ...scene, engine, backEnd, settings });
    const { adapter, png, frameMs, slowestMs, mainMs, passes, stats } = result;
    if (isSoftware(adapter)) throw new Error(`${backEnd} draws in software: ${adapter}`);
    writeFileSync(benchPath(`frame-${backEnd}-${engine}.png`), Buffer.from(png, 'base64'));
    times[engine] = frameMs;
    const parts = {
      'slowest orbit': slowestMs,
      'main thread': mainMs,
      ...passes,
      ...(stats?.sortMs && { 'sort in the worker': stats.sortMs }),
    };
    const cells = Object.entries(parts).map(([name, ms]) => `${name} ${ms.toFixed(2)}`);
    console.log(`${engine}, ${backEnd}, ${adapter}: ${frameMs.toFixed(2)} ms (${cells.join(', ')})`);
  }
  report(`Frame on ${backEnd}`, times, { against: 'PlayCanvas', target: 1.25 });
}

try {
  const { adapter, slotBytes } = await inPage('measureSlots', { url: scene.url, formats: Object.keys(SLOT_BYTES) });
  console.log('Work buffer');
  for (const [format, target] of Object.entries(SLOT_BYTES)) {
    const bytes = slotBytes[format];
    console.log(`  ${format}: ${bytes} bytes a slot (target ${target}: ${bytes === target ? 'met' : 'MISSED'})`);
  }
  if (isSoftware(adapter)) {
    console.log(`Frames\n  NOT MEASURED: the browser draws in software, on ${adapter}`);
    console.log('  If there is a GPU, try --headed, or --flag=--use-angle=vulkan.');
  } else for (const backEnd of values['back-end']) await compareOn(backEnd);
} finally {
  await Promise.all([browser.close(), server.close()]);
}
