import { encodeSplats } from 'splatpack';
import { getSplatRenderer, SplatLoader, SplatMesh } from 'splatpack/three';
import * as THREE from 'three';
import { compare, pixel } from '../../../browser/render/page/pictures.js';
import { against, balls, failureOf, LENS, newCanvas, pause, readCanvas, SCENES, SIZE } from './own.js';

const [RED, GREEN, BLUE] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

/** Runs `work` with a renderer, an empty scene and a camera that looks at the origin from +Z. */
async function staged(work, { size = 33, eye = [0, 0, 5], target = [0, 0, 0], ...parameters } = {}) {
  const renderer = new THREE.WebGLRenderer({ canvas: newCanvas(size), alpha: true, ...parameters });
  const scene = new THREE.Scene();
  const camera = new THREE.PerspectiveCamera(LENS.fov, 1, LENS.near, LENS.far);
  camera.position.set(...eye);
  camera.lookAt(...target);
  const splats = await getSplatRenderer(renderer);
  const draw = (what = scene, from = camera) => {
    renderer.render(what, from);
    return readCanvas(renderer.getContext());
  };
  const picture = async (what = scene, from = camera) => {
    await splats.settled(what, from);
    return draw(what, from);
  };
  const middleOf = (drawn) => pixel(drawn, size >> 1, size >> 1);
  const middle = async (...view) => middleOf(await picture(...view));
  try {
    return await work({ renderer, scene, camera, splats, draw, picture, middle, middleOf });
  } finally {
    splats.dispose();
    renderer.dispose();
    renderer.forceContextLoss();
  }
}

const meshOf = async (...list) => new SplatMesh(await encodeSplats(balls(...list)));

function wall(color, z) {
  const mesh = new THREE.Mesh(new THREE.PlaneGeometry(9, 9), new THREE.MeshBasicMaterial({ color }));
  mesh.position.z = z;
  return mesh;
}

export const compareScene = (name) =>
  staged(
    async ({ scene, picture }) => {
      scene.add(await new SplatLoader().loadAsync(SCENES[name].url));
      return against(await picture(), SCENES[name]);
    },
    { size: SIZE, ...SCENES[name] },
  );

export const stream = (url, level) =>
  staged(
    async ({ scene, splats, picture }) => {
      const mesh = await new SplatLoader().loadAsync(url);
      mesh.lod = { level };
      scene.add(mesh);
      const result = await against(await picture(), { ...SCENES.small, url, options: { lod: { level } } });
      const [{ min, max, core }, box] = [result.localBounds, mesh.geometry.boundingBox];
      const count = splats.stats.splats;
      mesh.lod = { colorByLevel: true };
      splats.splatBudget = 0;
      await picture();
      const countAfter = splats.stats.splats;
      const boxes = { box: [box, mesh.coreBox].flatMap((one) => [...one.min, ...one.max]) };
      return { ...result, ...boxes, count, countAfter, bounds: [...min, ...max, ...core.min, ...core.max] };
    },
    { size: SIZE, ...SCENES.small },
  );

/** With no call to `getSplatRenderer` or `settled`: only a loop. */
export async function plainLoop() {
  const renderer = new THREE.WebGLRenderer({ canvas: newCanvas(33) });
  const scene = new THREE.Scene().add(await meshOf([[0, 0, -5], GREEN]));
  const camera = new THREE.PerspectiveCamera();
  let color = [0, 0, 0];
  for (let frame = 0; frame < 5000 && color[1] === 0; frame++) {
    await pause();
    renderer.render(scene, camera);
    color = pixel(readCanvas(renderer.getContext()), 16, 16);
  }
  (await getSplatRenderer(renderer)).dispose();
  return color;
}

export const lifeCycle = () =>
  staged(async ({ scene, splats, middle, draw }) => {
    const mesh = await meshOf([[0, 0, 0], RED, 1, 0.2]);
    // Something must still be drawn while the first is hidden, or there would be no pass to get wrong.
    const other = await meshOf([[0, 0, -1], BLUE, 1, 0.3]);
    const group = new THREE.Group().add(mesh);
    scene.add(group, other);
    const seen = { shown: await middle() };
    const step = async (name, change, undo) => {
      change();
      seen[name] = await middle();
      undo?.();
    };
    const setting = (name, object, values) => {
      const old = Object.fromEntries(Object.keys(values).map((key) => [key, object[key]]));
      return step(
        name,
        () => Object.assign(object, values),
        () => Object.assign(object, old),
      );
    };
    await setting('parentMoved', group.position, { x: 1.5 });
    await setting('parentHidden', group, { visible: false });
    await setting('otherLayer', mesh.layers, { mask: 2 });
    await setting('faded', mesh.material, { opacity: 0.25 });
    await setting('tinted', mesh.material, { color: new THREE.Color('#800000') });
    await setting('clipped', mesh, { clipBox: new THREE.Box3(new THREE.Vector3(1, 1, 1), new THREE.Vector3(2, 2, 2)) });
    const clone = mesh.clone();
    await step('cloned', () => scene.add(clone).remove(group));
    const bytes = { cloned: splats.stats.bytes.sources };
    await step('originalDisposed', () => mesh.dispose());
    await step('removed', () => clone.removeFromParent());
    for (let frame = 0; frame < 40; frame++) draw();
    const splatsLeft = splats.stats.splats;
    clone.dispose();
    other.geometry.dispose();
    await pause();
    bytes.disposed = splats.stats.bytes.total;
    await step('addedAgain', () => scene.add(clone));
    return { seen, bytes, splatsLeft };
  });

/** The green mesh lies between the two splats of the other. */
export const interleaved = () =>
  staged(async ({ scene, middle }) => {
    scene.add(await meshOf([[0, 0, 1], RED, 0.5], [[0, 0, -1], BLUE, 0.5]), await meshOf([[0, 0, 0], GREEN, 0.5]));
    return middle();
  });

export const withWall = (parameters) =>
  staged(async ({ scene, middle, renderer }) => {
    scene.add(await meshOf([[0, 0, 1], RED, 0.5], [[0, 0, -1], BLUE]), wall('#00ff00', 0));
    await middle();
    return {
      color: await middle(),
      reversed: renderer.state.buffers.depth.getReversed(),
    };
  }, parameters);

/** Two scenes and two layers, each drawn straight after the other with no wait for a sort. */
export const alternating = () =>
  staged(async ({ scene, camera, splats, draw, middleOf }) => {
    const [red, green, blue] = await Promise.all([RED, GREEN, BLUE].map((color) => meshOf([[0, 0, 0], color])));
    const layered = camera.clone();
    for (const { layers } of [green, layered]) layers.set(1);
    const views = [
      [scene.add(red, green), camera],
      [scene, layered],
      [new THREE.Scene().add(blue), camera],
    ];
    for (const view of [...views, ...views]) await splats.settled(...view);
    return [...views, ...views].map((view) => middleOf(draw(...view)));
  });

async function loseAndRestore(renderer) {
  const event = (type) => new Promise((resolve) => renderer.domElement.addEventListener(type, resolve));
  await Promise.all([event('webglcontextlost'), renderer.forceContextLoss()]);
  await pause();
  await Promise.all([event('webglcontextrestored'), renderer.forceContextRestore()]);
}

export const contextLoss = () =>
  staged(async ({ renderer, scene, middle }) => {
    scene.add(await meshOf([[0, 0, 0], GREEN]));
    await middle();
    await loseAndRestore(renderer);
    return middle();
  });

/** Each gives a mesh of the file at `url`, and calls `onRead` when the loader reads a file that it could read again. */
const LOADS = {
  'a URL': (url, onRead) =>
    new SplatLoader().setOptions({ fetch: (...request) => onRead() && fetch(...request) }).loadAsync(url),
  async 'a File'(url, onRead) {
    const file = new File([await (await fetch(url)).blob()], 'toy.ply');
    file.stream = () => onRead() && Blob.prototype.stream.call(file);
    return new SplatLoader().parseAsync(file);
  },
  async 'a blob: URL that is revoked'(url, onRead) {
    const blobUrl = URL.createObjectURL(await (await fetch(url)).blob());
    return LOADS['a URL'](blobUrl, onRead).finally(() => URL.revokeObjectURL(blobUrl));
  },
  async 'bytes that are then reused'(url) {
    const bytes = new Uint8Array(await (await fetch(url)).arrayBuffer());
    return new SplatLoader().parseAsync(bytes).finally(() => bytes.fill(0));
  },
  'a stream': async (url) => new SplatLoader().parseAsync((await fetch(url)).body),
};

/** What a loaded mesh draws: at first, after a lost context, after `dispose()`, and in a second renderer. */
export async function reloaded(url, from) {
  let reads = 0;
  const mesh = await LOADS[from](url, () => ++reads);
  const view = { size: 64, ...SCENES.small };
  const seen = [];
  const note = async ({ picture, splats }) =>
    seen.push({ picture: await picture(), reads, sh: splats.stats.bytes.sh / splats.stats.splats });
  await staged(async (stage) => {
    stage.scene.add(mesh);
    await note(stage);
    await loseAndRestore(stage.renderer);
    await note(stage);
    mesh.dispose();
    await note(stage);
  }, view);
  await staged((stage) => stage.scene.add(mesh) && note(stage), view);
  const steps = seen.map(({ picture, ...rest }) => ({ ...rest, ...compare(picture, seen[0].picture) }));
  return { steps, splats: mesh.splats && 'kept' };
}

/** The bytes of SH that a mesh takes on the GPU. */
const shBytesOf = (mesh, settings) =>
  staged(async ({ scene, splats, picture }) => {
    Object.assign(splats, settings);
    scene.add(mesh);
    await picture();
    return splats.stats.bytes.sh;
  });

export async function followsFormat() {
  const load = (options) => new SplatLoader().setOptions(options).loadAsync(SCENES.small.url);
  return {
    loaded: await shBytesOf(await load({}), { dataFormat: 'large' }),
    large: await shBytesOf(await load({ format: 'large' }), { dataFormat: 'large' }),
    compact: await shBytesOf(await load({})),
  };
}

export const splitScreen = () =>
  staged(
    async ({ scene, picture }) => {
      scene.add(await meshOf([[0, 0, 1], RED, 1, 0.5], [[0, 0, -1], BLUE, 1, 0.5]));
      const eyes = [5, -5].map((z, i) => {
        const camera = new THREE.PerspectiveCamera();
        camera.viewport = new THREE.Vector4(33 * i, 0, 33, 33);
        camera.position.z = z;
        camera.lookAt(0, 0, 0);
        camera.updateMatrixWorld();
        return camera;
      });
      const drawn = await picture(scene, new THREE.ArrayCamera(eyes));
      return [pixel(drawn, 16, 49), pixel(drawn, 49, 49)];
    },
    { size: 66 },
  );

export const colorSpaces = () =>
  staged(async ({ renderer, scene, camera, middle }) => {
    scene.add(
      await meshOf([
        [0, 0, 0],
        [0.75, 0.5, 0.25],
      ]),
    );
    renderer.toneMapping = THREE.ACESFilmicToneMapping;
    const canvas = await middle();
    const inTarget = (options, array, one) => {
      const target = new THREE.WebGLRenderTarget(33, 33, options);
      renderer.setRenderTarget(target);
      renderer.render(scene, camera);
      renderer.readRenderTargetPixels(target, 16, 16, 1, 1, array);
      return [...array].map((value) => value / one);
    };
    const linear = inTarget({}, new Uint8Array(4), 255);
    const srgb = inTarget({ colorSpace: THREE.SRGBColorSpace }, new Uint8Array(4), 255);
    scene.overrideMaterial = new THREE.MeshNormalMaterial();
    return { canvas, linear, srgb, overridden: inTarget({}, new Uint8Array(4), 255) };
  });

export const raycast = () =>
  staged(async ({ scene, camera, middle }) => {
    const mesh = Object.assign(await meshOf([[0, 0, 0], RED, 1, 0.1]), { name: 'splats' });
    scene.add(mesh, Object.assign(wall('#00ff00', -2), { name: 'wall' }));
    await middle();
    const cast = (x, far = Number.POSITIVE_INFINITY) => {
      const raycaster = Object.assign(new THREE.Raycaster(), { far });
      raycaster.setFromCamera(new THREE.Vector2(x, 0.001), camera);
      const hits = raycaster.intersectObject(scene);
      return { names: hits.map(({ object }) => object.name), first: hits[0] && [...hits[0].point, hits[0].distance] };
    };
    const results = { through: cast(0), beside: cast(0.5), short: cast(0, 4) };
    mesh.position.z = 1;
    mesh.updateMatrixWorld();
    return { ...results, moved: cast(0) };
  });

export async function bounds() {
  const gaussians = balls([[1, 2, 3], RED], [[2, 4, 6], RED]);
  const mesh = new SplatMesh(await encodeSplats({ ...gaussians, axes: 'RDF' }));
  mesh.position.x = 10;
  const { min, max } = new THREE.Box3().setFromObject(mesh);
  return [...min, ...max];
}

/** A SOG in several files, under names that only the manager's URL modifier knows. */
export async function conventions(folder) {
  const events = [];
  const manager = new THREE.LoadingManager();
  const done = new Promise((resolve) => {
    manager.onLoad = resolve;
  });
  manager.onStart = (url) => events.push(`start ${url}`);
  manager.setURLModifier((url) => url.replace(/^virtual\//, folder));
  let progress;
  let mesh;
  const loader = new SplatLoader(manager).setPath('virtual/').setRequestHeader({ 'x-token': 'open' });
  loader.setOptions({ maxShDegree: 1 }).load(
    'meta.json',
    (loaded) => {
      mesh = loaded;
      events.push('loaded');
    },
    (event) => {
      progress = event;
    },
    (error) => events.push(error.message),
  );
  await done;
  const whole = await new SplatLoader().loadAsync(`${folder}meta.json`);
  const shBytes = { limited: await shBytesOf(mesh), whole: await shBytesOf(whole) };
  return { events, shBytes, progress: { isEvent: progress instanceof ProgressEvent, loaded: progress.loaded } };
}

const countOf = async (mesh) => (await mesh.select({ state: 'normal' })).length;

export async function failures() {
  const failed = [];
  const manager = new THREE.LoadingManager(undefined, undefined, (url) => failed.push(url));
  const loader = new SplatLoader(manager);
  const aborted = (by) => {
    const loading = loader.loadAsync(SCENES.small.url);
    by.abort();
    return failureOf(loading);
  };
  return {
    missing: await failureOf(loader.loadAsync('/missing.ply')),
    missingStream: await failureOf(loader.loadAsync('/missing/lod-meta.json')),
    byLoader: await aborted(loader),
    byManager: await aborted(manager),
    notWebGL: await failureOf(getSplatRenderer({ isSVGRenderer: true })),
    parsed: await countOf(await loader.parseAsync(await (await fetch(SCENES.small.url)).arrayBuffer())),
    failed,
  };
}

export async function gltfAccessor(url, index, withPlugin) {
  const { GLTFLoader } = await import('three/addons/loaders/GLTFLoader.js');
  const { GLTFAccessorPlugin } = await import('splatpack/three');
  const loader = new GLTFLoader();
  if (withPlugin) loader.register((parser) => new GLTFAccessorPlugin(parser));
  try {
    const attribute = await (await loader.loadAsync(url)).parser.getDependency('accessor', index);
    const { count, itemSize } = attribute;
    return Array.from({ length: count * itemSize }, (_, i) =>
      attribute.getComponent(Math.floor(i / itemSize), i % itemSize),
    );
  } catch (error) {
    return error.message;
  }
}
