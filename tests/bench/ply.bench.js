// PLY and compressed PLY, from bytes in memory to arrays that JavaScript owns.
import { readFileSync } from 'node:fs';
import { loadSplats } from 'splatpack';
import { peakHeapBytes } from '../../dist/runtime/wasm.js';
import { race, report, section } from './measure.js';
import { startPlayCanvas, startSpark } from './peers.js';
import { scenePath } from './scene.js';

const spark = await startSpark();
const playCanvas = await startPlayCanvas();

section(
  'Decoding PLY in Node',
  'From bytes in memory to arrays, on one thread: nothing is fetched or drawn. Best of 7.',
);
for (const [work, ending] of [
  ['PLY to compact with SH', 'ply'],
  ['Compressed PLY to compact with SH', 'compressed.ply'],
]) {
  const bytes = new Uint8Array(readFileSync(scenePath(ending)));
  const copy = bytes.slice();
  const times = await race({
    splatpack: () => loadSplats(bytes),
    Spark: () => spark('loadPackedSplats', { fileBytes: bytes, pathName: `scene.${ending}` }),
    PlayCanvas: () => playCanvas(bytes, `scene.${ending}`),
    memcpy: () => copy.set(bytes),
  });
  report(work, times, { against: 'Spark' });
}
console.log(`Largest WASM heap: ${peakHeapBytes() / 2 ** 20} MiB`);
// PlayCanvas leaves timers running.
process.exit(0);
