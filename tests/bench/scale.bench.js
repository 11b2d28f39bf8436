// PLY files of up to 2.5 GB at SH degree 3, made as they are read, each in a process of its own.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { loadSplats } from 'splatpack';
import { peakHeapBytes } from '../../dist/runtime/wasm.js';
import { generatedPly } from './scene.js';

const MiB = 2 ** 20;

async function measure(count) {
  let fileBytes = 0;
  const start = performance.now();
  const onProgress = ({ loaded }) => {
    fileBytes = loaded;
  };
  const splats = await loadSplats(generatedPly(count), { onProgress });
  const seconds = (performance.now() - start) / 1000;
  if (splats.count !== count || splats.transformB.at(-1) === 0) throw new Error('The last splat did not arrive.');
  const result =
    [splats.color, splats.transformA, splats.transformB, splats.sh].reduce((sum, plane) => sum + plane.byteLength, 0) /
    MiB;
  const beyond = process.resourceUsage().maxRSS / 1024 - result;
  console.log(`Streaming a PLY of ${count.toLocaleString('en')} splats, ${(fileBytes / 1e9).toFixed(2)} GB`);
  console.log(`  ${seconds.toFixed(2)} s with the generator; WASM heap ${peakHeapBytes() / MiB} MiB`);
  console.log(
    `  peak memory: the result, ${result.toFixed(0)} MiB, plus ${beyond.toFixed(0)} (target 150: ${beyond <= 150 ? 'met' : 'MISSED'})`,
  );
}

if (process.argv[2]) await measure(Number(process.argv[2]));
else
  for (const count of [1e6, 4.9e6, 1e7])
    execFileSync(process.execPath, [fileURLToPath(import.meta.url), String(count)], { stdio: 'inherit' });
