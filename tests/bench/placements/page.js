// Runs in the page: small scenes on a grid, each of which turns and bobs in every frame.
import { loadSplats } from 'splatpack';
import { makeCamera } from '../../support/camera.js';
import { generatedPly } from '../generated.js';
import { adapterName, finished, interceptDraws } from '../gpu.js';
import { openRenderer } from '../renderers.js';

const SIZE = { width: 64, height: 64 };
const WARM_UP_FRAMES = 3;
/** Generated scenes are 100 units square. */
const SCENE_SIDE = 100;

const calls = interceptDraws({ skip: false });

async function makeSources({ placements, splatsEach, isShared, shDegree }) {
  const sources = [];
  while (sources.length < (isShared ? 1 : placements))
    sources.push(await loadSplats(generatedPly(splatsEach, sources.length + 1), { maxShDegree: shDegree }));
  return sources;
}

/** The grid is two units square. */
function matrixAt(index, count, frame) {
  const columns = Math.ceil(Math.sqrt(count));
  const cell = 2 / columns;
  const phase = index + frame / 10;
  const [cos, sin, scale] = [Math.cos(phase), Math.sin(phase), 1].map((value) => (value * cell) / SCENE_SIDE);
  const position = [(index % columns) * cell - 1, 0.1 * Math.sin(phase), Math.floor(index / columns) * cell - 1];
  return [cos, 0, -sin, 0, 0, scale, 0, 0, sin, 0, cos, 0, ...position, 1];
}

/** The median milliseconds of a frame on the main thread, and the most draws and dispatches of any. */
export async function measure({ backEnd, frames, ...scene }) {
  const engine = await openRenderer(backEnd, SIZE);
  const camera = makeCamera([0, 2, 2], [0, 0, 0], { ...SIZE, depthRange: engine.depthRange });
  const sources = await makeSources(scene);
  const matricesAt = (frame) =>
    Array.from({ length: scene.placements }, (_, i) => matrixAt(i, scene.placements, frame));
  const placements = matricesAt(0).map((matrix, i) => engine.renderer.add(sources[i % sources.length], { matrix }));
  await engine.renderer.settled(camera);

  const samples = [];
  for (let frame = 1; frame <= WARM_UP_FRAMES + frames; frame++) {
    const matrices = matricesAt(frame);
    Object.assign(calls, { draws: 0, dispatches: 0 });
    const start = performance.now();
    for (let i = 0; i < placements.length; i++) placements[i].matrix = matrices[i];
    engine.draw(camera);
    if (frame > WARM_UP_FRAMES) samples.push({ ms: performance.now() - start, ...calls });
    // A frame that began while the GPU was behind would wait for it, and in software it always is.
    await finished(engine);
  }
  engine.renderer.dispose();
  const max = (kind) => Math.max(...samples.map((sample) => sample[kind]));
  const mainMs = samples.map(({ ms }) => ms).sort((a, b) => a - b)[samples.length >> 1];
  return { adapter: adapterName(engine), mainMs, draws: max('draws'), dispatches: max('dispatches') };
}
