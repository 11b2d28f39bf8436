// The depth sort, from centres to an order that JavaScript owns, beside Spark's sort of keys that are ready made.
import { readFileSync } from 'node:fs';
import { loadSplats } from 'splatpack';
import * as sorter from '../../dist/render/order/sort-tasks.js';
import { startJob } from '../../dist/runtime/wasm.js';
import { makeCamera } from '../support/camera.js';
import { seededRandom } from '../support/random.js';
import { race, report, section } from './measure.js';
import { startSpark } from './peers.js';
import { scenePath } from './scene.js';

const spark = await startSpark();

async function compare(work, plane, eye, { rounds }) {
  const count = plane.length / 4;
  const centres = new Float32Array(plane.buffer);
  await sorter.resizeCentres({ id: 0, count });
  await sorter.setCentres({ id: 0, first: 0, plane: plane.slice(), tight: false });
  const runs = Uint32Array.of(0, 0, count, 0, 0);
  const { view } = makeCamera(eye, [0, -0.4, 0], { width: 1, height: 1 });
  const transforms = Float32Array.from({ length: 12 }, (_, i) => view[(i % 4) * 4 + Math.floor(i / 4)]);
  const [x, y, z, w] = transforms.subarray(8);
  const depths = new Float32Array(count).map((_, i) =>
    Math.abs(x * centres[i * 4] + y * centres[i * 4 + 1] + z * centres[i * 4 + 2] + w),
  );
  const ready = { numSplats: count, readback: new Uint32Array(depths.buffer), ordering: new Uint32Array(count) };
  const spare = new ArrayBuffer(count * 4);
  const times = await race(
    {
      splatpack: () => sorter.sort({ runs, transforms, radial: false, spare }, { transfer: [] }),
      Spark: () => spark('sortSplats32', ready),
    },
    rounds,
  );
  report(work, times, { against: 'Spark' });
}

/** A job joins the instance that is running. */
async function sorterHeapBytes() {
  return (await startJob({ file: 'sort.wasm' })).api.HEAPU8.length;
}

/** `copies` of a scene's centres, each moved a little. */
function repeat(plane, copies) {
  const random = seededRandom(1);
  const centres = new Float32Array(plane.buffer);
  const all = new Float32Array(copies * centres.length);
  for (let copy = 0; copy < copies; copy++) {
    const shift = [random() - 0.5, random() - 0.5, random() - 0.5, 0];
    all.set(
      centres.map((value, i) => value + shift[i % 4]),
      copy * centres.length,
    );
  }
  return new Uint32Array(all.buffer);
}

// From within, depths span many octaves on both sides of the camera, so the sort needs many more buckets.
const [OUTSIDE, INSIDE] = [
  [1.5, -1.2, 2],
  [0.3, -0.3, 0.4],
];
const { transformA } = await loadSplats(readFileSync(scenePath('ply')), { maxShDegree: 0 });
section(
  'Sorting',
  "Our keys are coarser than Spark's, which are whole 32-bit floats: we may count as equal depths within one part in " +
    '65,536, and from 1,048,576 splats on one in 32,768. We start from centres, and Spark from keys that are ready made.',
);
await compare('Depth sort', transformA, OUTSIDE, { rounds: 40 });
await compare('Depth sort from within the scene', transformA, INSIDE, { rounds: 40 });
for (const millions of [1, 10]) {
  const plane = repeat(transformA, 2 * millions);
  await compare(`Depth sort of ${millions} million`, plane, OUTSIDE, { rounds: 7 });
  await compare(`Depth sort of ${millions} million from within`, plane, INSIDE, { rounds: 7 });
  console.log(`  The sorter's heap: ${Math.round((await sorterHeapBytes()) / 2 ** 20)} MiB`);
}
