// Gzipped bytes that a minimal page fetches.
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { measureDownload, PAGES } from '../package/downloads.js';
import { peerPath } from '../peers/index.js';
import { launchBrowser } from '../support/browser.js';
import { report, section } from './measure.js';

const browser = await launchBrowser();
const bytes = {};
for (const name of Object.keys(PAGES)) {
  bytes[name] = (await measureDownload(browser, name)).reduce((sum, [, size]) => sum + size, 0);
}
await browser.close();
bytes['extra for a sparse glTF'] = bytes['load a sparse glTF'] - bytes['load a plain glTF'];

/** Spark is one bundle, whatever a page does with splats, and three.js comes on top of it. */
const spark = gzipSync(readFileSync(peerPath('@sparkjsdev/spark/dist/spark.module.min.js'))).length;
/** `max` is the target in kilobytes. */
const ROWS = {
  'load a PLY': { max: 52, against: 'Spark' },
  'draw a PLY on WebGL2': { max: 105, against: 'Spark' },
  'draw a PLY on WebGPU': { max: 105, against: 'Spark' },
  'the viewer element with a streamed SOG': { max: 170 },
  'load a plain glTF': { max: 70 },
  'extra for a sparse glTF': { max: 22 },
};
section(
  'Download',
  'Gzipped scripts, workers and WASM that a minimal page fetches. Spark is counted without three.js.',
);
for (const [name, { max, against }] of Object.entries(ROWS)) {
  const kilobytes = { splatpack: bytes[name] / 1000, ...(against && { [against]: spark / 1000 }) };
  report(name[0].toUpperCase() + name.slice(1), kilobytes, { unit: 'KB', against, max });
}
