// The frames of an animated modifier beside Spark's, if this machine has a GPU.
//   node tests/bench/modifier.bench.js [--frames 60] [--size 1920x1080]
// It takes the options of frame.bench.js that concern the browser, and --allow-software.
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { root } from '../support/data.js';
import { BROWSER_OPTIONS, chooseBrowser, likenessOf } from './browser.js';
import { report, section } from './measure.js';
import { scenePath } from './scene.js';
import { serveSite } from './site.js';

const { values } = parseArgs({
  options: {
    frames: { type: 'string', default: '60' },
    size: { type: 'string', default: '1920x1080' },
    'allow-software': { type: 'boolean', default: false },
    ...BROWSER_OPTIONS,
  },
});
const [width, height] = values.size.split('x').map(Number);

const SIDES = {
  splatpack: { library: 'splatpack', kind: 'WebGLRenderer' },
  'splatpack, WebGPURenderer': { library: 'splatpack', kind: 'WebGPURenderer' },
  Spark: { library: 'Spark', kind: 'WebGLRenderer' },
};

const server = await serveSite(root);
const browser = await chooseBrowser(values, server.url);

if (browser.isSoftware && !values['allow-software']) {
  console.log('\nA modifier is NOT MEASURED: the browser draws in software.');
} else {
  section(
    'An animated modifier in three.js',
    `500,000 splats at ${width} × ${height}, a still camera, all at their defaults; best of five runs of ${values.frames} frames. ${browser.description}.`,
  );
  const scene = {
    url: `/scenes/${basename(scenePath('compressed.ply'))}`,
    width,
    height,
    frames: Number(values.frames),
  };
  const results = {};
  for (const [name, side] of Object.entries(SIDES)) {
    const page = await browser.open(server.url);
    results[name] = await page
      .call('/tests/bench/modifier/page.js', 'measure', { ...scene, ...side })
      .finally(() => page.close());
    browser.checkAdapter(results[name].adapter);
  }
  const row = (pick) => Object.fromEntries(Object.entries(results).map(([name, result]) => [name, pick(result)]));
  report(
    'Frame, at rest',
    row(({ still }) => still.frameMs),
    { against: 'Spark' },
  );
  report(
    'Frame, animated',
    row(({ animated }) => animated.frameMs),
    { against: 'Spark', target: 1 },
  );
  report(
    'Main thread, animated',
    row(({ animated }) => animated.mainMs),
    { against: 'Spark' },
  );
  console.log(
    `  The last pictures agree to ${likenessOf(results.splatpack.thumbnail, results.Spark.thumbnail).psnr.toFixed(1)} dB`,
  );
}
await server.close();
