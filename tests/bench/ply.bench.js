// PLY and compressed PLY, from bytes in memory to arrays that JavaScript owns.
import { readFileSync } from 'node:fs';
import { loadSplats } from 'splatpack';
import { peakHeapBytes } from '../../dist/runtime/wasm.js';
import { race, report } from './measure.js';
import { startPlayCanvas, startSpark } from './peers.js';
import { scenePath } from './scene.js';

const spark = await startSpark();
const playCanvas = await startPlayCanvas();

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
  report(work, times, { against: 'Spark', target: 10 });
}
console.log(`Largest WASM heap: ${peakHeapBytes() / 2 ** 20} MiB (target: at most 32)`);
// PlayCanvas leaves timers running.
process.exit(0);
