// Publishes a generated stream without its SH, and counts the site's files. 100 million need 20 GB in the temporary folder.
//   node tests/bench/large-site.js MILLIONS
import { gzipSync } from 'node:zlib';
import { publishSplats } from 'splatpack/publish';
import { generatedPly } from './generated.js';
import { report, section } from './measure.js';

const millions = Number(process.argv[2]);
const sizes = new Map();
let page;
const start = performance.now();
for await (const { path, bytes } of publishSplats(generatedPly(millions * 1e6), { maxShDegree: 0 })) {
  sizes.set(path, path.endsWith('.json') ? gzipSync(bytes).length : bytes.length);
  if (path === 'index.html') page = new TextDecoder().decode(bytes);
}
const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
// The page names the poster, and preloads the coarsest level.
const first = [...sizes].filter(([path]) => path.startsWith('scene') && page.includes(path));

section(`A site of ${millions} million splats`, 'One run. Times include the generator, and JSON is gzipped.');
const figures = [
  ['Wall time', (performance.now() - start) / 1000, { unit: 's' }],
  ['Processor time', (userCPUTime + systemCPUTime) / 1e6, { unit: 's' }],
  ['Peak memory', maxRSS / 1024, { unit: 'MiB', max: 3072 }],
  ['Files', sizes.size, { unit: 'files' }],
  ['The largest file', Math.max(...sizes.values()) / 2 ** 20, { unit: 'MiB', max: 25 }],
  [
    "The first picture's poster, index and splats",
    first.reduce((sum, [, size]) => sum + size, 0) / 1000,
    { unit: 'KB' },
  ],
];
for (const [name, splatpack, options] of figures) report(name, { splatpack }, options);
