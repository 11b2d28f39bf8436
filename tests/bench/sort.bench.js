// The depth sort, from centres to an order that JavaScript owns, beside Spark's sort of keys that are ready made.
import { readFileSync } from 'node:fs';
import { loadSplats } from 'splatpack';
import * as sorter from '../../dist/render/worker-tasks.js';
import { makeCamera } from '../support/camera.js';
import { race, report } from './measure.js';
import { startSpark } from './peers.js';
import { scenePath } from './scene.js';

const { count, transformA } = await loadSplats(readFileSync(scenePath('ply')), { maxShDegree: 0 });
const centres = new Float32Array(transformA.buffer);
await sorter.resizeSource({ id: 0, count });
await sorter.setCentres({ id: 0, first: 0, plane: transformA, tight: false });
const runs = Uint32Array.of(0, 0, count, 0, 0);
const spark = await startSpark();

// From within, depths span many octaves on both sides of the camera, and the sort takes two passes instead of one.
for (const [work, eye] of Object.entries({
  'Depth sort': [1.5, -1.2, 2],
  'Depth sort from within the scene': [0.3, -0.3, 0.4],
})) {
  const { view } = makeCamera(eye, [0, -0.4, 0], { width: 1, height: 1 });
  const transforms = Float32Array.from({ length: 12 }, (_, i) => view[(i % 4) * 4 + Math.floor(i / 4)]);
  const [x, y, z, w] = transforms.subarray(8);
  const depths = Float32Array.from({ length: count }, (_, i) =>
    Math.abs(x * centres[i * 4] + y * centres[i * 4 + 1] + z * centres[i * 4 + 2] + w),
  );
  const ready = { numSplats: count, readback: new Uint32Array(depths.buffer), ordering: new Uint32Array(count) };
  const spare = new ArrayBuffer(count * 4);
  const times = await race(
    {
      splatpack: () => sorter.sort({ runs, transforms, radial: false, spare }, { transfer: [] }),
      Spark: () => spark('sortSplats32', ready),
    },
    40,
  );
  report(work, times, { against: 'Spark', target: 1.2 });
}
