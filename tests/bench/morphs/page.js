// Runs in the page: a rig in three.js, with our plugin or without.
import { GLTFSparseMorphPlugin } from 'splatpack/three';
import { DirectionalLight, PerspectiveCamera, Scene } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { countGpuBytes } from '../../browser/render/page/gpu-bytes.js';
import { adapterName, bestRun, finished } from '../gpu.js';
import { openThree, thumbnailOf } from '../three.js';

const [WIDTH, HEIGHT] = [1280, 720];
const CLONES = 10;
/** One frame is quicker than a page can poll the GPU, so each turn draws several. */
const FRAMES_PER_ROUND = 20;

const scene = new Scene();
const camera = new PerspectiveCamera(50, WIDTH / HEIGHT);
const meshes = [];
let [renderer, api, gpu] = [];

/** From the request to the first frame. Nothing but the meshes is kept. */
export async function load({ isOurs, kind, url }) {
  ({ renderer, ...api } = await openThree(kind, WIDTH, HEIGHT));
  gpu = countGpuBytes(api.gl ?? api.device);
  camera.position.set(0, 0.5, 4);
  const light = new DirectionalLight('#fff', 3);
  light.position.set(1, 1, 2);
  const start = performance.now();
  const loader = new GLTFLoader();
  if (isOurs) loader.register((parser) => new GLTFSparseMorphPlugin(parser, { renderer }));
  meshes.push((await loader.loadAsync(url)).scene.children[0]);
  renderer.render(scene.add(light, ...meshes), camera);
  await finished(api);
  return { loadMs: performance.now() - start, adapter: adapterName(api) };
}

export const gpuBytes = () => gpu.bytes;

export async function addClones() {
  for (let i = 0; i < CLONES; i++) {
    const clone = meshes[0].clone();
    clone.position.set((i % 5) - 2, i < 5 ? -1 : 1, -2);
    meshes.push(clone);
  }
  renderer.render(scene.add(...meshes), camera);
  await finished(api);
}

/** `active` targets of each mesh have a weight, which changes in every frame. */
export async function animate({ active, frames }) {
  const draw = (frame) => {
    meshes.forEach(({ morphTargetInfluences: weights }, m) => {
      weights.fill(0);
      for (let t = 0; t < active; t++)
        weights[(m + t) % weights.length] = (2 + Math.sin(frame / 9 + t)) / (4 * active ** 0.5);
    });
    renderer.render(scene, camera);
  };
  const { frameMs, mainMs } = await bestRun(api, Math.ceil(frames / FRAMES_PER_ROUND), (round) => {
    for (let i = 0; i < FRAMES_PER_ROUND; i++) draw(round * FRAMES_PER_ROUND + i);
  });
  draw(0);
  return { frameMs: frameMs / FRAMES_PER_ROUND, mainMs: mainMs / FRAMES_PER_ROUND, thumbnail: thumbnailOf(renderer) };
}
