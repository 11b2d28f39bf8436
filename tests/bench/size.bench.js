// Gzipped bytes that a minimal page fetches.
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { measureDownload, PAGES } from '../package/downloads.js';
import { peerPath } from '../peers/index.js';
import { launchBrowser } from '../support/browser.js';

const browser = await launchBrowser();
const bytes = {};
for (const name of Object.keys(PAGES)) {
  bytes[name] = (await measureDownload(browser, name)).reduce((sum, [, size]) => sum + size, 0);
}
await browser.close();
bytes['extra for a sparse glTF'] = bytes['load a sparse glTF'] - bytes['load a plain glTF'];

const MOST_BYTES = {
  'load a PLY': 50_000,
  'draw a PLY on WebGL2': 95_000,
  'draw a PLY on WebGPU': 95_000,
  'load a plain glTF': 70_000,
  'extra for a sparse glTF': 22_000,
};
const spark = gzipSync(readFileSync(peerPath('@sparkjsdev/spark/dist/spark.module.min.js')));
console.log(`Download, beside Spark's ${spark.length} bytes`);
for (const [name, most] of Object.entries(MOST_BYTES)) {
  console.log(`  ${name}: ${bytes[name]} bytes (target ${most}: ${bytes[name] <= most ? 'met' : 'MISSED'})`);
}
