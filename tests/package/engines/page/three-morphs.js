// Runs in the page: a rig loaded with GLTFSparseMorphPlugin, beside the same rig as three alone loads it.
import { GLTFAccessorPlugin, GLTFSparseMorphPlugin } from 'splatpack/three';
import * as THREE from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { countGpuBytes } from '../../../browser/render/page/gpu-bytes.js';
import { compare, toPng } from '../../../browser/render/page/pictures.js';
import { newCanvas } from './own.js';
import { rendererOf, shownOn } from './three-renderers.js';

const SIZE = 96;

const renderers = new Map();

/** A renderer lasts for the page, since one on WebGPU takes a second to start. */
async function sharedRenderer(kind) {
  if (!renderers.has(kind)) renderers.set(kind, await rendererOf(kind, { canvas: newCanvas(SIZE) }));
  return renderers.get(kind);
}

const loadOurs = (url, options) =>
  new GLTFLoader()
    .register((parser) => new GLTFAccessorPlugin(parser))
    .register((parser) => new GLTFSparseMorphPlugin(parser, { ...options, strict: url.startsWith('/rigs/') }))
    .loadAsync(url);

const loadBoth = (url, options) =>
  Promise.all([loadOurs(url, options), new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).loadAsync(url)]);

function morphedIn(root) {
  const found = [];
  root.traverse((object) => object.morphTargetInfluences && found.push(object));
  return found;
}

const isSparse = ({ geometry }) => !geometry.morphAttributes.position;

function setWeights(root, seed) {
  for (const { morphTargetInfluences: weights } of morphedIn(root)) {
    for (let t = 0; t < weights.length; t++)
      weights[t] = Math.sin(seed + 2.4 * t) * Math.min(1, 8 / weights.length) ** 0.5;
  }
}

/** A lit stage that frames a model, with a wall behind it that takes its shadow. */
function stageFor(renderer, model, { shadows = false } = {}) {
  const { center, radius } = new THREE.Box3().setFromObject(model).getBoundingSphere(new THREE.Sphere());
  const at = (x, y, z) => new THREE.Vector3(x, y, z).multiplyScalar(radius).add(center);
  const camera = new THREE.PerspectiveCamera(45, 1, radius / 10, 20 * radius);
  camera.position.copy(at(1, 0.8, 1.8));
  camera.lookAt(center);
  const [sun, lamp] = [new THREE.DirectionalLight('#fff', 2), new THREE.PointLight('#8af', 1, 0, 0)];
  sun.position.copy(at(2, 0.5, 1));
  lamp.position.copy(at(-1, 1.5, 0.7));
  const wall = new THREE.Mesh(
    new THREE.PlaneGeometry(9 * radius, 9 * radius),
    new THREE.MeshLambertMaterial({ color: '#456' }),
  );
  wall.position.copy(at(0, 0, -0.5));
  renderer.shadowMap.enabled = sun.castShadow = lamp.castShadow = wall.receiveShadow = shadows;
  for (const light of [sun, lamp]) light.shadow.mapSize.set(128, 128);
  const scene = new THREE.Scene().add(sun, lamp, wall, new THREE.AmbientLight('#fff', 0.3));
  async function draw(...objects) {
    scene.add(...objects);
    // WebGPURenderer draws a shadow once in each of the browser's frames.
    await new Promise(requestAnimationFrame);
    renderer.render(scene, camera);
    const picture = shownOn(renderer.domElement);
    scene.remove(...objects);
    return picture;
  }
  return { scene, draw };
}

/** The worst of the pairs, and how far the second of that is from a picture without morphing. */
function verdictOn(pairs, atRest) {
  const scores = pairs.map(([ours, theirs]) => compare(ours, theirs).psnr);
  const worst = pairs[scores.indexOf(Math.min(...scores))];
  const fromRest = Math.min(...pairs.map(([, theirs]) => compare(theirs, atRest).psnr));
  return { ...compare(...worst), fromRest, png: toPng(worst) };
}

function rest(root) {
  for (const { morphTargetInfluences } of morphedIn(root)) morphTargetInfluences.fill(0);
  return root;
}

/** At the file's weights, at made-up ones, and at times of its first clip. */
export async function posed(kind, url) {
  const renderer = await sharedRenderer(kind);
  const both = await loadBoth(url, { renderer });
  const { draw } = stageFor(renderer, both[1].scene);
  const poses = [
    () => {},
    ...[1, 2].map(
      (seed) =>
        ({ scene }) =>
          setWeights(scene, seed),
    ),
  ];
  for (const share of both[1].animations.length > 0 ? [0.2, 0.7] : []) {
    poses.push(({ scene, animations: [clip] }) => {
      const mixer = new THREE.AnimationMixer(scene);
      mixer.clipAction(clip).play();
      mixer.setTime(share * clip.duration);
    });
  }
  const pairs = [];
  for (const pose of poses) {
    for (const gltf of both) pose(gltf);
    pairs.push([await draw(both[0].scene), await draw(both[1].scene)]);
  }
  return { ...verdictOn(pairs, await draw(rest(both[1].scene))), sparse: morphedIn(both[0].scene).map(isSparse) };
}

/** With more targets than three can draw, against its blend on the CPU. */
export async function baked(kind, url) {
  const renderer = await sharedRenderer(kind);
  const both = await loadBoth(url, { renderer });
  const { draw } = stageFor(renderer, both[1].scene);
  for (const { scene } of both) setWeights(scene, 1);
  const [{ geometry, material, morphTargetInfluences: weights }] = morphedIn(both[1].scene);
  const plain = new THREE.BufferGeometry().setIndex(geometry.index);
  for (const name of ['position', 'normal']) plain.setAttribute(name, geometry.attributes[name].clone());
  const atRest = await draw(new THREE.Mesh(plain.clone(), material));
  for (const [name, { array }] of Object.entries(plain.attributes)) {
    geometry.morphAttributes[name].forEach((target, t) => {
      for (let i = 0; i < array.length; i++) array[i] += weights[t] * target.array[i];
    });
  }
  const pair = [await draw(both[0].scene), await draw(new THREE.Mesh(plain, material))];
  return { ...verdictOn([pair], atRest), sparse: morphedIn(both[0].scene).map(isSparse) };
}

/** What each use makes of a loaded scene: the objects to draw. */
const USES = {
  'cast shadows': ({ scene }) => {
    for (const mesh of morphedIn(scene)) mesh.castShadow = true;
    return [scene];
  },
  'have clones with weights of their own, beside a plain mesh of their material': ({ scene }) => {
    const [twin, [{ material }]] = [clone(scene), morphedIn(scene)];
    const ball = new THREE.Mesh(new THREE.SphereGeometry(0.3), material);
    setWeights(twin, 5);
    morphedIn(twin)[0].geometry = morphedIn(twin)[0].geometry.clone();
    twin.position.set(-0.6, -0.5, 0.3);
    ball.position.set(0.7, 0.6, 0.4);
    return [scene, twin, ball];
  },
  'take another material, with a hook of its own': ({ scene }) => {
    const material = new THREE.MeshNormalMaterial();
    material.onBeforeCompile = (shader) => {
      shader.vertexShader = shader.vertexShader.replace('#include <morphtarget_vertex>', '$&\ntransformed.x *= 0.5;');
    };
    morphedIn(scene)[0].material = material;
    return [scene];
  },
  'take a material that only their renderer knows': ({ scene }, { ownMaterial }) => {
    morphedIn(scene)[0].material = ownMaterial;
    return [scene];
  },
  "take a scene's override material": ({ scene }, stage) => {
    stage.scene.overrideMaterial ??= new THREE.MeshNormalMaterial();
    return [scene];
  },
  'are built by hand from the geometry and the material': ({ scene }) => {
    const [{ geometry, material }] = morphedIn(scene);
    const mesh = new THREE.Mesh(geometry, material);
    setWeights(mesh, 3);
    return [mesh];
  },
};

async function ownMaterialOf(kind) {
  if (kind !== 'WebGLRenderer') return new (await import('three/webgpu')).MeshNormalNodeMaterial();
  return new THREE.ShaderMaterial({ ...THREE.ShaderLib.normal, uniforms: { opacity: { value: 1 } } });
}

export async function used(kind, url, use) {
  const renderer = await sharedRenderer(kind);
  const both = await loadBoth(url, { renderer });
  const stage = stageFor(renderer, both[1].scene, { shadows: use === 'cast shadows' });
  for (const { scene } of both) setWeights(scene, 1);
  stage.ownMaterial = await ownMaterialOf(kind);
  const [ours, theirs] = both.map((gltf) => USES[use](gltf, stage));
  const pair = [await stage.draw(...ours), await stage.draw(...theirs)];
  return verdictOn([pair], await stage.draw(...theirs.map(rest)));
}

/** With a renderer that the plugin was not told of. Call it first: WebGPURenderer is served once for a page. */
export async function unannounced(kind, url) {
  const renderer = await sharedRenderer(kind);
  const both = await loadBoth(url);
  const { draw } = stageFor(renderer, both[1].scene, { shadows: true });
  const [ours, theirs] = both.map((gltf) => USES['cast shadows'](gltf)[0]);
  const expected = await draw(theirs);
  let [picture, frames] = [await draw(ours), 1];
  for (; compare(picture, expected).psnr < 50 && frames < 200; frames++) picture = await draw(ours);
  return { ...verdictOn([[picture, expected]], await draw(rest(theirs))), frames };
}

/** What each side says on the CPU. */
export async function measured(url) {
  return (await loadBoth(url)).map(({ scene }) => {
    const [mesh] = morphedIn(scene);
    const { geometry, morphTargetDictionary: names } = mesh;
    const loaded = { weights: [...mesh.morphTargetInfluences], names, radius: geometry.boundingSphere.radius };
    const corners = ({ min, max }) => [...min, ...max];
    const boxes = corners(geometry.boundingBox);
    setWeights(scene, 1);
    scene.updateMatrixWorld();
    boxes.push(...corners(new THREE.Box3().setFromObject(scene, true)));
    const [twin] = morphedIn(clone(scene));
    twin.parent.updateMatrixWorld();
    const hits = [-0.7, -0.3, 0.1, 0.5].flatMap((x) =>
      [-0.55, -0.05, 0.45].flatMap((y) => {
        const [{ point, normal }] = new THREE.Raycaster(
          new THREE.Vector3(x, y, 5),
          new THREE.Vector3(0, 0, -1),
        ).intersectObject(twin);
        return [...point, ...normal];
      }),
    );
    geometry.computeBoundingSphere();
    geometry.computeBoundingBox();
    const rigid = new THREE.Mesh(geometry);
    rigid.morphTargetInfluences.fill(1);
    const fullest = new THREE.Box3().setFromObject(rigid, true).expandByScalar(-1e-6);
    const holds = geometry.boundingBox.containsBox(fullest) && geometry.boundingSphere.containsPoint(fullest.max);
    return { loaded, boxes, hits, holds, size: geometry.boundingBox.getSize(new THREE.Vector3()).length() };
  });
}

export async function texturesOf(url) {
  return new Set(morphedIn((await loadOurs(url)).scene).map(({ geometry }) => geometry.morphs.texture)).size;
}

/** The bytes that morphing adds to the page's arrays and to the GPU, for one mesh and for ten clones of it. */
export async function weighed(url) {
  const sides = [];
  for (const { scene } of await loadBoth(url)) {
    const canvas = newCanvas(8);
    const context = canvas.getContext('webgl2');
    const gpu = countGpuBytes(context);
    const renderer = new THREE.WebGLRenderer({ canvas, context });
    const camera = new THREE.PerspectiveCamera();
    const [mesh] = morphedIn(scene);
    // The oldest three does not copy the influences of points.
    const { geometry, morphTargetInfluences } = mesh;
    const bytesAfter = (...objects) => {
      for (const object of objects) object.frustumCulled = false;
      renderer.render(new THREE.Scene().add(...objects), camera);
      return gpu.bytes;
    };
    const unmorphed = new THREE.BufferGeometry().setAttribute('position', geometry.attributes.position);
    const before = bytesAfter(new THREE.Points(unmorphed, mesh.material));
    const onGpu = bytesAfter(mesh) - before;
    const forClones =
      bytesAfter(...Array.from({ length: 10 }, () => Object.assign(mesh.clone(), { morphTargetInfluences }))) -
      before -
      onGpu;
    const arrays = [
      ...Object.values(geometry.morphAttributes)
        .flat()
        .map(({ array }) => array),
      geometry.morphs?.packed.data,
    ];
    geometry.dispose();
    sides.push({
      onGpu,
      onPage: arrays.reduce((sum, array) => sum + (array?.byteLength ?? 0), 0),
      forClones,
      left: gpu.bytes - before,
    });
    renderer.dispose();
  }
  return sides;
}
