// Runs in the page: the first picture of a scene that is in memory, on the processor and on WebGL2.
import { readGaussians, renderSplats } from 'splatpack';
import { finished } from '../gpu.js';
import { openRenderer } from '../renderers.js';

async function bestTime(cameras, work) {
  let best = Number.POSITIVE_INFINITY;
  for (const camera of cameras) {
    const start = performance.now();
    await work(camera);
    best = Math.min(best, performance.now() - start);
  }
  return best;
}

/** Milliseconds. The cameras differ a little, so that WebGL2 sorts for each. */
export async function measure({ url, cameras }) {
  const scene = await readGaussians(url);
  const processor = await bestTime(cameras, (camera) => renderSplats(scene, { camera }));
  const engine = await openRenderer('webgl2', cameras[0]);
  await engine.renderer.add(url).loaded;
  const webgl2 = await bestTime(cameras, async (camera) => {
    await engine.renderer.settled(camera);
    engine.draw(camera);
    await finished(engine);
  });
  return { processor, webgl2 };
}
