// SPZ, SOG and .splat, from bytes in memory to arrays that JavaScript owns.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import decodeWebp, { init as initWebp } from '@jsquash/webp/decode.js';
import { unzipSync } from 'fflate';
import { loadSplats } from 'splatpack';
import { ZSTDDecoder } from 'zstddec';
import { peakHeapBytes } from '../../dist/runtime/wasm.js';
import { race, report, section } from './measure.js';
import { startSpark } from './peers.js';
import { scenePath, sogPath } from './scene.js';

const read = (path) => new Uint8Array(readFileSync(path));
const spark = await startSpark();

async function compare(work, bytes, ending, floors) {
  const times = await race({
    splatpack: () => loadSplats(bytes, { type: ending }),
    Spark: () => spark('loadPackedSplats', { fileBytes: bytes, pathName: `scene.${ending}` }),
    ...floors,
    'splatpack in workers': () => loadSplats(bytes, { type: ending, worker: true }),
  });
  report(work, times, { against: 'Spark' });
}

section('Decoding other types in Node', 'From bytes in memory to arrays: nothing is fetched or drawn. Best of 7.');
const v3 = read(scenePath('v3.spz', '--spz-version', '3'));
await compare('SPZ v3 to compact with SH', v3, 'spz', { gunzip: () => gunzipSync(v3, { chunkSize: 1 << 25 }) });

const v4 = read(scenePath('v4.spz', '--spz-version', '4'));
const zstd = new ZSTDDecoder();
await zstd.init();
// The frames lie back to back, after a header of 32 bytes and 16 for each stream.
const frames = v4.subarray(32 + 16 * v4[15]);
await compare('SPZ v4 to compact with SH', v4, 'spz', { zstd: () => zstd.decode(frames) });

const sog = read(sogPath());
const files = unzipSync(sog);
await initWebp(await WebAssembly.compile(read(new URL(import.meta.resolve('@jsquash/webp/codec/dec/webp_dec.wasm')))));
async function libwebp() {
  for (const [name, bytes] of Object.entries(files)) if (name.endsWith('.webp')) await decodeWebp(bytes);
}
await compare('SOG to compact with SH', sog, 'sog', { libwebp });

await compare('.splat to compact', read(scenePath('splat')), 'splat');

// More splats at degree 3 than some libraries can hold: an SPZ v3 without gzip, made as it is read.
const count = 4_900_000;
async function* largeSpz() {
  yield new Uint8Array(Uint32Array.of(0x5053474e, 3, count, 0x0c03).buffer);
  const chunk = new Uint8Array(count / 10).fill(100);
  for (let i = 0; i < 10 * (20 + 45); i++) yield chunk;
}
const start = performance.now();
const large = await loadSplats(largeSpz());
console.log(
  `${large.count} splats at degree ${large.shDegree} from an SPZ stream: ${Math.round(performance.now() - start)} ms`,
);

console.log(`Largest WASM heap: ${peakHeapBytes() / 2 ** 20} MiB`);
