// Runs one scenario of long-life.test.js, and prints what it saw. Nothing here ends the process or its workers.
import { fstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect, isDeepStrictEqual } from 'node:util';
import { Worker } from 'node:worker_threads';
import { unzipSync } from 'fflate';
import { convertSplats, loadGltf, loadSplats, writeSplats, writeStreamedSog } from 'splatpack';
import { peakHeapBytes } from '../../../dist/runtime/wasm.js';
import { randomGaussians } from '../../support/gaussians.js';
import { inChunks } from '../../support/ply.js';
import { seededRandom } from '../../support/random.js';
import { spz4, zstdOfZeros } from '../../support/spz.js';
import { faceRig } from '../gltf/builder.js';

/** Two different files of most kinds, so that loads which share a reader would show if they were mixed. */
async function makeFiles(folder) {
  const kinds = ['ply', 'compressed-ply', 'spz', 'splat', 'ksplat', 'sog', 'glb'].map((type) => ({ type }));
  const files = [];
  for (const [i, options] of [...kinds, { type: 'spz', version: 3 }].flatMap((kind) => [kind, kind]).entries()) {
    const bytes = await writeSplats(randomGaussians(601 + 2 * i, i % 4, i), { ...options, allowLoss: true });
    files.push({ bytes, load: (source, more) => loadSplats(source, { type: options.type, ...more }) });
  }
  const loose = unzipSync(files.find(({ bytes }) => bytes[0] === 0x50).bytes);
  for (const [name, bytes] of Object.entries(loose)) writeFileSync(join(folder, name), bytes);
  files.push({ bytes: loose['meta.json'], load: loadSplats, needsFolder: true });
  for (const seed of [1, 2]) {
    const bytes = faceRig({ vertices: 600, targets: 3, density: 0.2, random: seededRandom(seed) });
    files.push({ bytes, load: async (source, options) => (await loadGltf(source, options)).toGlb() });
  }
  for (const [i, file] of files.entries()) {
    file.whole = { bytes: file.bytes, path: join(folder, `${i}`) };
    file.cut = { bytes: file.bytes.subarray(0, (file.bytes.length >> 1) | 1), path: join(folder, `${i}-cut`) };
    for (const { path, bytes } of [file.whole, file.cut]) writeFileSync(path, bytes);
    file.expected = await file.load(file.whole.path);
  }
  return files;
}

/** A new descriptor takes the lowest free number, and no scenario has this many files. */
const DESCRIPTORS = 400;

/** Gives a function that counts how many of the files now in a folder are open. */
function openFileCounter(folder) {
  const identity = ({ dev, ino }) => `${dev} ${ino}`;
  const names = readdirSync(folder, { recursive: true });
  const files = new Set(names.map((name) => identity(statSync(join(folder, name), { bigint: true }))));
  const isOneOfThem = (_, descriptor) => {
    try {
      return files.has(identity(fstatSync(descriptor, { bigint: true })));
    } catch {
      return false;
    }
  };
  return () => Array.from({ length: DESCRIPTORS }).filter(isOneOfThem).length;
}

/** Buffers are freed some time after the collection that finds them. */
async function collectGarbage() {
  for (let round = 0; round < 3; round++) await sleep(20, gc());
}

async function measure(folder) {
  // Before any collection, which would close a forgotten file.
  const countOpen = openFileCounter(folder);
  await sleep(50);
  // Files are closed on other threads, which a busy machine can hold up.
  for (let tries = 0; tries < 40 && countOpen() > 0; tries++) await sleep(50);
  const openFiles = countOpen();
  await collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return { bytes: heapUsed + arrayBuffers, heap: peakHeapBytes(), openFiles };
}

async function thousandLoads() {
  const folder = mkdtempSync(join(tmpdir(), 'splatpack-long-life-'));
  const files = await makeFiles(folder);
  const outcomes = {};
  // 19 files, and choices by 3, 7 and 11: each file meets each choice.
  async function loadOne(n) {
    const { whole, cut, load, expected, needsFolder } = files[n % files.length];
    const { bytes, path } = n % 7 === 1 ? cut : whole;
    const controller = new AbortController();
    const onProgress = () => n % 7 === 0 && controller.abort('aborted');
    const source = needsFolder || n % 3 === 0 ? path : inChunks(bytes, () => 3000);
    const outcome = await load(source, { signal: controller.signal, onProgress, worker: n % 11 === 0 }).then(
      (result) => (isDeepStrictEqual(result, expected) ? 'right' : 'WRONG'),
      (error) => error.name ?? error,
    );
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  }
  const marks = [];
  for (let n = 0; n < 1000; n += 20) {
    await Promise.all(Array.from({ length: 20 }, (_, i) => loadOne(n + i)));
    if (n === 280 || n === 980) marks.push(await measure(folder));
  }
  rmSync(folder, { recursive: true });
  // A timer of ours would only delay the end, which the test would not notice.
  const holdingOpen = process.getActiveResourcesInfo().filter((name) => /Timeout|MessagePort/.test(name));
  return { outcomes, early: marks[0], late: marks[1], holdingOpen };
}

async function dyingWorkers() {
  const outcomeOf = (loading) =>
    loading.then(
      () => 'loaded',
      (error) => error.code,
    );
  const workers = [];
  // The pool takes its size from this.
  Object.defineProperty(globalThis, 'navigator', { value: { hardwareConcurrency: 4 } });
  process.on('worker', (worker) => workers.push(worker));

  const bytes = await writeSplats(randomGaussians(100), { type: 'ply' });
  const stalled = [];
  async function* stalling() {
    yield bytes.subarray(0, 4500);
    await new Promise((resume) => {
      if (stalled.push(resume) === 8) workers[0].terminate().then(() => stalled.map((resumeOne) => resumeOne()));
    });
    yield bytes.subarray(4500);
  }
  const shared = await Promise.all(
    Array.from({ length: 8 }, () => outcomeOf(loadSplats(stalling(), { worker: true }))),
  );

  // The large streams of this file go to other workers, and the first that is asked to help dies of it.
  const count = 3e5;
  const arrays = [9, 1, 3, 3, 4].map((stride) => ({ length: stride * count }));
  const large = spz4({ count }, arrays, { streams: arrays.map(({ length }) => zstdOfZeros(length)) });
  const { postMessage } = Worker.prototype;
  let coordinator;
  Worker.prototype.postMessage = function (message, transfer) {
    if (inspect(message).includes("'coordinate'")) coordinator = this;
    if (this === coordinator || !inspect(message).includes("'decodeSlices'"))
      return postMessage.call(this, message, transfer);
    Worker.prototype.postMessage = postMessage;
    this.terminate();
  };
  const load = () => outcomeOf(loadSplats(large, { worker: true }));
  return { shared, sliceWorker: [await load(), await load()] };
}

async function manyFiles() {
  const folder = mkdtempSync(join(tmpdir(), 'splatpack-many-files-'));
  for await (const { path, bytes } of writeStreamedSog([randomGaussians(40 * 16)], { fileSplats: 16 })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  }
  const index = join(folder, 'lod-meta.json');
  const maxOpen = [0, 0];
  const countOpen = openFileCounter(folder);
  for (const worker of [false, true]) {
    const onProgress = () => (maxOpen[+worker] = Math.max(maxOpen[+worker], countOpen()));
    await loadSplats(index, { worker, onProgress });
  }
  const controller = new AbortController();
  // By the next task the files are being opened.
  const resolve = () => void setImmediate(() => controller.abort());
  const aborted = await loadSplats(index, { signal: controller.signal, resolve }).catch(({ name }) => name);
  const { openFiles } = await measure(folder);
  rmSync(folder, { recursive: true });
  return { maxOpen, aborted, openFiles };
}

async function conversions() {
  const { signal } = new AbortController();
  const convertOne = async (options) => {
    const source = randomGaussians(10);
    await new Response(convertSplats(source, { type: 'ply', ...options })).arrayBuffer();
    return new WeakRef(source);
  };
  const sources = [await convertOne({}), await convertOne({ signal })];
  await convertOne({});
  await sleep(50);
  await collectGarbage();
  return { kept: sources.filter((source) => source.deref()).length, aborted: signal.aborted };
}

console.log(JSON.stringify(await { thousandLoads, dyingWorkers, manyFiles, conversions }[process.argv[2]]()));
