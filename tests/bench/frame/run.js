// Frame times beside PlayCanvas on this machine's GPU. After `npm run build`:
//   node tests/bench/frame/run.js [--back-end webgpu|webgpu-worker|webgl2]... [--frames 60] [--headed]
// Set CHROME_PATH to choose the browser, and pass it more flags with --flag=--use-angle=vulkan. Each engine's picture
// is saved in build/bench, so that you can see that they drew the same.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { chromium } from 'playwright-core';
import { findOnPath } from '../../../scripts/lib/shell.js';
import { root } from '../../support/data.js';
import { serve } from '../../support/server.js';
import { benchPath, report } from '../measure.js';
import { scenePath } from '../scene.js';

const { values } = parseArgs({
  options: {
    'back-end': { type: 'string', multiple: true, default: ['webgpu', 'webgl2'] },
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
const ENGINES = { splatpack: { shUpdateAngle: 10 }, PlayCanvas: { colorUpdateAngle: 10 } };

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
try {
  for (const backEnd of values['back-end']) {
    const times = {};
    for (const [engine, settings] of Object.entries(ENGINES)) {
      const page = await browser.newPage();
      const errors = [];
      page.on(
        'console',
        (message) => /error|invalid/i.test(message.type() + message.text()) && errors.push(message.text()),
      );
      await page.goto(`${server.url}/tests/bench/frame/`);
      const { adapter, png, frameMs, mainMs, passes, stats } = await page.evaluate(
        async (options) => (await import('/tests/bench/frame/page.js')).measure(options),
        { ...scene, engine, backEnd, settings },
      );
      await page.close();
      if (errors.length > 0) throw new Error(`${engine} on ${backEnd}: ${errors[0]}`);
      if (/swiftshader|llvmpipe/i.test(adapter) && !values['allow-software']) {
        throw new Error(`The browser draws in software (${adapter}). Try --headed, or --flag=--use-angle=vulkan.`);
      }
      writeFileSync(benchPath(`frame-${backEnd}-${engine}.png`), Buffer.from(png, 'base64'));
      times[engine] = frameMs;
      const parts = { 'main thread': mainMs, ...passes, ...(stats?.sortMs && { 'sort in the worker': stats.sortMs }) };
      const cells = Object.entries(parts).map(([name, ms]) => `${name} ${ms.toFixed(2)}`);
      console.log(`${engine}, ${backEnd}, ${adapter}: ${frameMs.toFixed(2)} ms (${cells.join(', ')})`);
    }
    report(`Frame on ${backEnd}`, times, { against: 'PlayCanvas', target: 1.25 });
  }
} finally {
  await Promise.all([browser.close(), server.close()]);
}
