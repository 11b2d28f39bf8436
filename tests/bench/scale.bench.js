// Every writer and reader at 1 and 10 million splats of SH degree 3. Each file is written from a generated stream, and
// read back from disk by loadSplats, each in a process of its own. Times are processor time, Node's start-up left out.
// Arguments choose among the files by name. With --keep FOLDER, they are written there and not removed.
import { execFile } from 'node:child_process';
import { appendFileSync, closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs, promisify } from 'node:util';
import { convertSplats, loadSplats, writeStreamedSog } from 'splatpack';
import { peakHeapBytes } from '../../dist/runtime/wasm.js';
import { generatedPly } from './generated.js';
import { benchPath } from './measure.js';

const MiB = 2 ** 20;
const SIZES = [1e6, 1e7];
/** The options that write each file, by its name's ending. The slowest come first, so that the lanes end together. */
const FILES = {
  sog: { type: 'sog' },
  // A full palette for each of its 39 files would take longer than all the rest together.
  'streamed/lod-meta.json': { paletteSize: 4096 },
  'v3.spz': { type: 'spz', version: 3 },
  spz: { type: 'spz' },
  glb: { type: 'glb' },
  ply: { type: 'ply' },
  'compressed.ply': { type: 'compressed-ply' },
  ksplat: { type: 'ksplat' },
  splat: { type: 'splat' },
};

/** What a child process can be asked to do. */
const TASKS = {
  async generate(count) {
    for await (const _ of generatedPly(count));
  },
  async write(count, path, ending) {
    let bytes = 0;
    if (FILES[ending].type) {
      const file = openSync(path, 'w');
      for await (const chunk of convertSplats(generatedPly(count), FILES[ending])) {
        appendFileSync(file, chunk);
        bytes += chunk.length;
      }
      closeSync(file);
    } else {
      for await (const file of writeStreamedSog([generatedPly(count)], FILES[ending])) {
        mkdirSync(dirname(join(dirname(path), file.path)), { recursive: true });
        writeFileSync(join(dirname(path), file.path), file.bytes);
        bytes += file.bytes.length;
      }
    }
    return bytes;
  },
  async read(count, path) {
    const { color, transformA, transformB, sh } = await loadSplats(path);
    if (transformA.length !== 4 * count || transformB.at(-1) === 0) throw new Error('The last splat did not arrive.');
    return [color, transformA, transformB, sh].reduce((sum, plane) => sum + (plane?.byteLength ?? 0), 0);
  },
};

async function runTask([task, count, ...args]) {
  const start = process.cpuUsage();
  const bytes = await TASKS[task](Number(count), ...args);
  const { user, system } = process.cpuUsage(start);
  const peak = process.resourceUsage().maxRSS * 1024;
  console.log(JSON.stringify({ seconds: (user + system) / 1e6, peak, heap: peakHeapBytes(), bytes }));
}

async function inChild(...args) {
  const { stdout } = await promisify(execFile)(process.execPath, [fileURLToPath(import.meta.url), '--task', ...args]);
  return JSON.parse(stdout);
}

async function measure(ending, count, keep) {
  const name = `${count / 1e6}m.${ending}`;
  const folder = keep ?? benchPath('scale');
  mkdirSync(folder, { recursive: true });
  try {
    const write = await inChild('write', count, join(folder, name), ending);
    return { write, read: await inChild('read', count, join(folder, name)) };
  } finally {
    if (!keep) rmSync(join(folder, name.split('/')[0]), { recursive: true, force: true });
  }
}

function printTable(cases) {
  const mib = (bytes) => (bytes / MiB).toFixed(0);
  const rows = [
    ['File', 'Splats', 'MiB', 'Write, s', 'peak MiB', 'Read, s', 'result MiB', 'peak beyond it', 'WASM heap'],
    ...cases.map(({ ending, count, write, read }) => [
      ending,
      `${count / 1e6} M`,
      ...[mib(write.bytes), write.seconds.toFixed(2), mib(write.peak)],
      ...[read.seconds.toFixed(2), mib(read.bytes), mib(read.peak - read.bytes), mib(read.heap)],
    ]),
  ];
  const widths = rows[0].map((_, i) => Math.max(...rows.map((row) => row[i].length)));
  for (const row of rows)
    console.log(`  ${row.map((cell, i) => cell[i === 0 ? 'padEnd' : 'padStart'](widths[i])).join('  ')}`);
}

async function runAll(endings, keep) {
  const start = performance.now();
  const cases = endings.flatMap((ending) => SIZES.map((count) => ({ ending, count })));
  const waiting = cases.toSorted((a, b) => b.count - a.count);
  const lane = async () => {
    for (let one = waiting.shift(); one; one = waiting.shift())
      Object.assign(one, await measure(one.ending, one.count, keep));
  };
  // Two at a time need 8 GiB of memory and 5 of disk.
  await Promise.all(Array.from({ length: Math.min(2, availableParallelism()) }, lane));
  console.log('Writing and reading at SH degree 3; processor time, and peak memory with Node itself');
  printTable(cases);

  console.log(
    '  The streamed SOG has one level, and palettes of 4,096 entries. The .ksplat has degree 2, the .splat none.',
  );
  const { seconds } = await inChild('generate', SIZES[1]);
  console.log(`  Each write includes the generator: ${seconds.toFixed(2)} s for ${SIZES[1] / 1e6} M.`);
  const printSize = (what, bytes) => console.log(`  ${what}: ${(bytes / MiB).toFixed(0)} MiB`);
  printSize('Largest WASM heap of a reader', Math.max(...cases.map(({ read }) => read.heap)));
  const ply = cases.findLast(({ ending }) => ending === 'ply')?.read;
  if (ply) printSize('Peak beyond the result, for the larger PLY', ply.peak - ply.bytes);
  console.log(`  This took ${Math.round((performance.now() - start) / 1000)} s.`);
}

const { values, positionals } = parseArgs({
  options: { task: { type: 'boolean' }, keep: { type: 'string' } },
  allowPositionals: true,
});
if (values.task) await runTask(positionals);
else {
  const unknown = positionals.find((ending) => !(ending in FILES));
  if (unknown) throw new Error(`No file "${unknown}". Choose from: ${Object.keys(FILES).join(', ')}`);
  await runAll(positionals.length > 0 ? positionals : Object.keys(FILES), values.keep);
}
