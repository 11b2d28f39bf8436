// The loading rows again, in Chromium. A cold load is a new page's first, and includes fetching and compiling our code
// from loopback; Spark's includes compiling its own, but no fetch.
import { dirname } from 'node:path';
import { openHarness } from '../support/browser.js';
import { report } from './measure.js';
import { sparkParts, startSpark } from './peers.js';
import { scenePath, sogPath } from './scene.js';

const FILES = {
  PLY: scenePath('ply'),
  'Compressed PLY': scenePath('compressed.ply'),
  'SPZ v3': scenePath('v3.spz', '--spz-version', '3'),
  'SPZ v4': scenePath('v4.spz', '--spz-version', '4'),
  SOG: sogPath(),
};

/** Runs in a page. Gives the time of each load in turn. */
async function timeLoads({ name, spark }) {
  const bytes = new Uint8Array(await (await fetch(`/bench/${name}`)).arrayBuffer());
  const times = [];
  let worker;
  for (let round = 0; round < 6; round++) {
    const start = performance.now();
    if (spark) {
      worker ??= await new Function(`return ${spark.start}`)()(spark.parts);
      await worker('loadPackedSplats', { fileBytes: bytes, pathName: name });
    } else {
      await (await import('splatpack')).loadSplats(bytes);
    }
    times.push(performance.now() - start);
  }
  return times;
}

const harness = await openHarness({ mounts: { '/bench/': dirname(FILES.PLY) } });
console.log(`Chromium ${harness.browser.version()}`);
for (const [type, path] of Object.entries(FILES)) {
  const times = [];
  for (const spark of [undefined, { start: String(startSpark), parts: sparkParts() }]) {
    const page = await harness.newPage();
    times.push(await page.evaluate(timeLoads, { name: path.split('/').at(-1), spark }));
    await page.close();
  }
  const [ours, theirs] = times;
  report(`${type} in Chromium, cold`, { splatpack: ours[0], Spark: theirs[0] }, { against: 'Spark' });
  report(`${type} in Chromium`, { splatpack: Math.min(...ours), Spark: Math.min(...theirs) }, { against: 'Spark' });
}
await harness.close();
