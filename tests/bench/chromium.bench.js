// The loading rows again, in Chromium, on a page that Vite built. A cold load is the first on a new page with empty
// caches. Ours fetches its lazy chunks and WASM from loopback in that time; Spark's code is in memory already.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { build } from 'vite';
import { launchBrowser } from '../support/browser.js';
import { serve } from '../support/server.js';
import { benchPath, report, section } from './measure.js';
import { sparkParts, startSpark } from './peers.js';
import { scenePath, sogPath } from './scene.js';

const [PAGES, ROUNDS] = [3, 5];

const FILES = {
  PLY: scenePath('ply'),
  'Compressed PLY': scenePath('compressed.ply'),
  'SPZ v3': scenePath('v3.spz', '--spz-version', '3'),
  'SPZ v4': scenePath('v4.spz', '--spz-version', '4'),
  SOG: sogPath(),
};

/** Runs in a page. Gives the time of each round. */
async function timeRounds({ contender, name, rounds, spark }) {
  const bytes = new Uint8Array(await (await fetch(`/files/${name}`)).arrayBuffer());
  const wasm = spark && Uint8Array.fromBase64(spark.wasm);
  let worker;
  const work = {
    splatpack: () => globalThis.loadSplats(bytes),
    async Spark() {
      worker ??= await new Function(`return ${spark.start}`)()(spark.script, wasm);
      await worker('loadPackedSplats', { fileBytes: bytes, pathName: name });
    },
    // What no loader can avoid: new memory for the result, 56 bytes a splat, and the browser's own gunzip.
    async floor() {
      new Uint8Array(500_000 * 56).fill(1);
      if (bytes[0] !== 0x1f) return;
      const pieces = Array.from({ length: Math.ceil(bytes.length / 65536) }, (_, i) =>
        bytes.subarray(i << 16, (i + 1) << 16),
      );
      const packed = new ReadableStream({
        pull: (out) => (pieces.length > 0 ? out.enqueue(pieces.shift()) : out.close()),
      });
      await packed.pipeThrough(new DecompressionStream('gzip')).pipeTo(new WritableStream());
    },
  }[contender];
  const times = [];
  while (times.length < rounds) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return times;
}

async function buildPage() {
  const root = benchPath('page');
  mkdirSync(root, { recursive: true });
  writeFileSync(
    join(root, 'index.html'),
    '<link rel="icon" href="data:,"><script type="module" src="./main.js"></script>',
  );
  writeFileSync(join(root, 'main.js'), "import { loadSplats } from 'splatpack'; globalThis.loadSplats = loadSplats;");
  await build({ root, configFile: false, logLevel: 'error' });
  return join(root, 'dist');
}

const server = await serve({ '/files/': dirname(FILES.PLY), '/': await buildPage() });
const browser = await launchBrowser();
const spark = { start: String(startSpark), ...sparkParts() };
section('Decoding in Chromium', `From bytes in memory to arrays, on one thread. Chromium ${browser.version()}.`);
for (const [type, path] of Object.entries(FILES)) {
  const [cold, warm] = [{}, {}];
  for (let round = 0; round < PAGES; round++) {
    for (const contender of ['splatpack', 'Spark', 'floor']) {
      const page = await browser.newPage();
      await page.goto(server.url);
      const args = { contender, name: basename(path), rounds: ROUNDS, spark: contender === 'Spark' && spark };
      const times = await page.evaluate(timeRounds, args);
      await page.close();
      cold[contender] = Math.min(cold[contender] ?? Number.POSITIVE_INFINITY, times[0]);
      warm[contender] = Math.min(warm[contender] ?? Number.POSITIVE_INFINITY, ...times);
    }
  }
  report(`${type} in Chromium`, warm, { against: 'Spark' });
  report(`${type} in Chromium, cold`, cold, { against: 'Spark' });
}
await Promise.all([browser.close(), server.close()]);
