// Runs in the page: a wave runs through a scene in three.js, by our modifier or by Spark's.
import { PerspectiveCamera, Scene } from 'three';
import { adapterName, bestRun, finished } from '../gpu.js';
import { openThree, thumbnailOf } from '../three.js';

const wave = (center, time) => `0.08 * sin(6.0 * ${center}.x + ${time})`;

/** Each resolves when it is ready to draw every splat, to a function that sets the wave's time. */
const LIBRARIES = {
  async splatpack(url, renderer, scene, camera) {
    const { getSplatRenderer, SplatLoader } = await import('splatpack/three');
    const mesh = await new SplatLoader().loadAsync(url);
    mesh.modifier = {
      uniforms: { time: 0 },
      glsl: `SpSplat modifySplat(SpSplat s, uint i) { s.center.z += ${wave('s.center', 'time')}; return s; }`,
      wgsl: `fn modifySplat(given: SpSplat, i: u32) -> SpSplat { var s = given; s.center.z += ${wave('s.center', 'time')}; return s; }`,
    };
    await (await getSplatRenderer(renderer)).settled(scene.add(mesh), camera);
    return (time) => Object.assign(mesh.uniforms, { time });
  },
  async Spark(url, renderer, scene, camera) {
    const { dyno, SparkRenderer, SplatMesh } = await import('@sparkjsdev/spark');
    const clock = dyno.dynoFloat(0);
    // The file is upside down, and so is Spark's space for a modifier.
    const shader = new dyno.Dyno({
      inTypes: { gsplat: dyno.Gsplat, time: 'float' },
      outTypes: { gsplat: dyno.Gsplat },
      statements: ({ inputs, outputs }) => [
        `${outputs.gsplat} = ${inputs.gsplat};`,
        `${outputs.gsplat}.center.z -= ${wave(`${inputs.gsplat}.center`, inputs.time)};`,
      ],
    });
    const types = { gsplat: dyno.Gsplat };
    const objectModifier = dyno.dynoBlock(types, types, ({ gsplat }) => shader.apply({ gsplat, time: clock }));
    const mesh = await new SplatMesh({ url, objectModifier }).initialized;
    mesh.rotation.x = Math.PI;
    const spark = new SparkRenderer({ renderer });
    scene.add(spark, mesh);
    while (!spark.activeSplats) {
      renderer.render(scene, camera);
      await finished({ gl: renderer.getContext() });
    }
    return (time) => {
      clock.value = time;
      mesh.updateVersion();
    };
  },
};

/** Frames in which the wave stands still, and frames in which it runs. */
export async function measure({ library, kind, url, width, height, frames }) {
  const { renderer, ...api } = await openThree(kind, width, height);
  const [scene, camera] = [new Scene(), new PerspectiveCamera(50, width / height)];
  camera.position.set(0.9, 1, 1.9);
  camera.lookAt(0, 0.3, 0);
  const setTime = await LIBRARIES[library](url, renderer, scene, camera);
  const draw = () => renderer.render(scene, camera);
  const still = await bestRun(api, frames, draw);
  let time = 0;
  const animated = await bestRun(api, frames, () => {
    time += 1 / 30;
    setTime(time);
    draw();
  });
  for (let frame = 0; frame < frames; frame++) {
    draw();
    await finished(api);
  }
  draw();
  return { adapter: adapterName(api), still, animated, thumbnail: thumbnailOf(renderer) };
}
