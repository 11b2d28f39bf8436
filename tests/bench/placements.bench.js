// What many small placements cost when all of them move in every frame. It needs no GPU.
//   node tests/bench/placements.bench.js [options]
//     --back-end webgl2|webgpu      one of the two back ends
//     --frames 45                   that are timed
//     --package DIR                 measures the built splatpack in DIR instead of this one
//     --flag=FLAG  --headed         for Chromium, which CHROME_PATH chooses
//     --adapter PATTERN             fails unless the GPU's name matches
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { fail } from '../../scripts/lib/shell.js';
import { root } from '../support/data.js';
import { BROWSER_OPTIONS, chooseBrowser } from './browser.js';
import { report, section, verdict } from './measure.js';
import { serveSite } from './site.js';

const { values } = parseArgs({
  options: {
    'back-end': { type: 'string', multiple: true, default: ['webgl2', 'webgpu'] },
    frames: { type: 'string', default: '45' },
    package: { type: 'string', default: root },
    ...BROWSER_OPTIONS,
  },
});

/** `max` is the target in milliseconds, set on two cores. */
const BACK_ENDS = { webgl2: { name: 'WebGL2', max: 5.2 }, webgpu: { name: 'WebGPU', max: 4 } };
const CASES = [
  { name: 'one source', isShared: true, shDegree: 0 },
  { name: 'one source with SH', isShared: true, shDegree: 2 },
  { name: 'a source each', isShared: false, shDegree: 0 },
  { name: 'a source each with SH', isShared: false, shDegree: 2 },
];
const [FEW, MANY] = [10, 1000];
/** Shared out among the placements, few or many, so that the sort has the same work with both. */
const SPLATS = 100_000;

if (!values['back-end'].every((name) => name in BACK_ENDS)) fail('--back-end takes webgl2 or webgpu.');
const server = await serveSite(resolve(values.package));
const browser = await chooseBrowser(values, server.url);

async function measureCase(page, backEnd, { name, ...sources }) {
  const measure = (placements, frames) =>
    page.call('/tests/bench/placements/page.js', 'measure', {
      backEnd,
      placements,
      splatsEach: SPLATS / placements,
      frames,
      ...sources,
    });
  const few = await measure(FEW, 1);
  const many = await measure(MANY, Number(values.frames));
  browser.checkAdapter(many.adapter);
  report(`${BACK_ENDS[backEnd].name}, ${name}`, { splatpack: many.mainMs }, { max: BACK_ENDS[backEnd].max });
  const calls = ({ draws, dispatches }) => `${draws} draws and ${dispatches} dispatches`;
  const isFixed = many.draws <= few.draws && many.dispatches <= few.dispatches;
  console.log(`  ${calls(few)} for ${FEW}, ${calls(many)} for ${MANY} ${verdict('no more', isFixed)}`);
}

section(
  `Main thread in a frame that moves all of ${MANY.toLocaleString('en')} placements`,
  `${SPLATS / MANY} splats each, at our defaults. Median of ${values.frames} frames, assignments of matrix included. ${browser.description}.`,
);
for (const backEnd of values['back-end']) {
  for (const sources of CASES) {
    const page = await browser.open(server.url);
    await measureCase(page, backEnd, sources).finally(() => page.close());
  }
}
await server.close();
