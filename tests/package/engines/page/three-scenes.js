// Runs in the page: splats among the rest of a scene, under each of three's renderers.
import { editGaussians, encodeSplats, mergeGaussians, readGaussians, writeSplats } from 'splatpack';
import { getSplatRenderer, SplatLoader, SplatMesh } from 'splatpack/three';
import * as THREE from 'three';
import { compare, pixel, toPng } from '../../../browser/render/page/pictures.js';
import { balls, LENS, newCanvas, pause, SCENES } from './own.js';
import { rendererOf, shownOn } from './three-renderers.js';

const [RED, GREEN, BLUE] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

/** Runs `work` with a renderer of a kind, an empty scene and a camera that looks at the origin from +Z. */
export async function staged(kind, work, { size = 33, eye = [0, 0, 5], target = [0, 0, 0], ...parameters } = {}) {
  const canvas = newCanvas(size);
  const renderer = await rendererOf(kind, { canvas, alpha: true, ...parameters });
  const scene = new THREE.Scene();
  const camera = new THREE.PerspectiveCamera(LENS.fov, 1, LENS.near, LENS.far);
  camera.position.set(...eye);
  camera.lookAt(...target);
  const splats = await getSplatRenderer(renderer);
  const draw = () => {
    renderer.render(scene, camera);
    return shownOn(canvas);
  };
  const picture = async () => {
    await splats.settled(scene, camera);
    // WebGPURenderer draws a shadow once in each of the browser's frames.
    await new Promise(requestAnimationFrame);
    return draw();
  };
  const middleOf = (drawn) => pixel(drawn, size >> 1, size >> 1).slice(0, 3);
  try {
    return await work({
      renderer,
      scene,
      camera,
      splats,
      draw,
      picture,
      middleOf,
      middle: async () => middleOf(await picture()),
    });
  } finally {
    splats.dispose();
    renderer.dispose();
    renderer.forceContextLoss?.();
  }
}

export const meshOf = async (...list) => new SplatMesh(await encodeSplats(balls(...list)));

export function wall(color, z, material = new THREE.MeshBasicMaterial({ color })) {
  const mesh = new THREE.Mesh(new THREE.PlaneGeometry(9, 9), material);
  mesh.position.z = z;
  return mesh;
}

const TOY = { size: 160, ...SCENES.small };

/** The toy beside a box, on a background or on none, as a kind of renderer and as WebGLRenderer draw it. */
export async function againstWebGl(kind, { background = null, ...parameters }) {
  const drawWith = (one) =>
    staged(
      one,
      async ({ scene, picture }) => {
        const box = new THREE.Mesh(new THREE.BoxGeometry(9, 0.3, 0.3), new THREE.MeshBasicMaterial({ color: '#48c' }));
        scene.background = background && new THREE.Color(background);
        scene.add(await new SplatLoader().loadAsync(TOY.url), ...(parameters.antialias ? [] : [box]));
        return picture();
      },
      { ...TOY, ...parameters },
    );
  const pictures = [await drawWith(kind), await drawWith('WebGLRenderer')];
  return { ...compare(...pictures), png: toPng(pictures) };
}

/** A mesh with a modifier, a region and hidden splats, against the same edits on the CPU; and then its clone. */
export const edits = (kind) =>
  staged(
    kind,
    async ({ scene, camera, splats, picture }) => {
      const gaussians = await readGaussians(TOY.url, { axes: 'RUB' });
      const mesh = await new SplatLoader().loadAsync(TOY.url);
      const paint = new THREE.DataTexture(Uint8Array.of(255, 255, 0, 255), 1, 1);
      paint.needsUpdate = true;
      mesh.modifier = {
        uniforms: { shift: new THREE.Vector3(), paint },
        glsl: 'SpSplat modifySplat(SpSplat s, uint i) { s.center += shift; s.color *= texture(paint, vec2(0.5)); return s; }',
        wgsl: `fn modifySplat(s: SpSplat, i: u32) -> SpSplat {
          return SpSplat(s.center + shift, s.rotation, s.scale, s.color * textureLoad(paint, vec2u(), 0));
        }`,
      };
      mesh.regions.push({ shape: 'sphere', matrix: new THREE.Matrix4().makeScale(0.4, 0.4, 0.4), opacity: 0 });
      const early = Array.from({ length: 300 }, (_, i) => 5 * i);
      await mesh.setState(early, 'hidden');
      scene.add(mesh);
      await picture();
      mesh.uniforms.shift.x = 0.2;
      await picture();
      const late = await mesh.select({
        camera,
        polygon: [new THREE.Vector2(0, 0), new THREE.Vector2(160, 0), new THREE.Vector2(160, 60)],
      });
      await mesh.setState(late, 'hidden');
      const pictures = [await picture()];
      const raycaster = new THREE.Raycaster(new THREE.Vector3(0.9, 2, 0), new THREE.Vector3(0, -1, 0));
      const { object, index, point } = await splats.pick(raycaster);

      scene.clear().add(mesh.clone());
      mesh.dispose();
      pictures.push(await picture());
      const drop = await mesh.select({ state: 'hidden' });
      const edited = await editGaussians(gaussians, {
        drop,
        translate: [0.2, 0, 0],
        edits: [{ erase: { center: [0, 0, 0], radius: 0.4 } }],
      });
      for (const name of ['colors', 'sh']) edited[name] = edited[name].map((value, i) => (i % 3 === 2 ? 0 : value));
      scene.clear().add(new SplatMesh(await encodeSplats(edited)));
      const expected = await picture();
      return {
        scores: pictures.map((one) => compare(one, expected).psnr),
        counts: [late.length, drop.length],
        pick: [object === mesh, point.y, gaussians.positions[3 * index]],
      };
    },
    TOY,
  );

export const fog = (kind) =>
  staged(kind, async ({ scene, middle }) => {
    const mesh = await meshOf([[0, 0, 0], RED]);
    scene.add(mesh);
    scene.fog = new THREE.Fog('#00f', 4, 8);
    const linear = await middle();
    scene.fog = new THREE.FogExp2('#00f', 0.2);
    const exponential = await middle();
    mesh.material.fog = false;
    return { linear, exponential, exempt: await middle() };
  });

/** The colour of the first ball that is left, of red, green and blue in a row. A second mesh has the last. */
export const clipping = (kind) =>
  staged(kind, async ({ renderer, scene, middle }) => {
    const mesh = await meshOf([[0, 0, 1], RED], [[0, 0, 0], GREEN]);
    const behind = (z) => new THREE.Plane(new THREE.Vector3(0, 0, -1), z);
    const holder = kind === 'WebGLRenderer' ? new THREE.Group() : new (await import('three/webgpu')).ClippingGroup();
    const clipper = kind === 'WebGLRenderer' ? mesh.material : holder;
    renderer.localClippingEnabled = true;
    scene.add(holder.add(mesh), await meshOf([[0, 0, -1], BLUE]));
    const withPlanes = (clippingPlanes, clipIntersection = false) =>
      Object.assign(clipper, { clippingPlanes, clipIntersection }) && middle();
    const seen = { one: await withPlanes([behind(0.5)]), any: await withPlanes([behind(0.5), behind(-2)]) };
    seen.all = await withPlanes([behind(0.5), behind(-2)], true);
    renderer.clippingPlanes = [behind(0.5)];
    return { ...seen, global: await withPlanes([]) };
  });

/** A wall just behind a ball, and then just before it, far from the camera. */
export const besideWall = (kind, parameters) =>
  staged(
    kind,
    async ({ scene, middle }) => {
      const green = wall('#0f0', -0.1);
      scene.add(await meshOf([[0, 0, 0], RED, 1, 3]), green);
      const before = await middle();
      green.position.z = 0.1;
      return [before, await middle()];
    },
    { eye: [0, 0, 20], ...parameters },
  );

/** A wall that is drawn after the splats, behind them, with and without their depth. */
export const depthWrite = (kind, parameters) =>
  staged(
    kind,
    async ({ scene, middle }) => {
      const mesh = await meshOf([[0, 0, 1], RED, 0.3], [[0, 0, 0], RED]);
      const late = wall('#0f0', -0.1, new THREE.MeshBasicMaterial({ color: '#0f0', transparent: true }));
      late.renderOrder = 1;
      scene.add(mesh, late);
      const without = await middle();
      mesh.material.depthWrite = true;
      const behind = await middle();
      late.position.z = 0.1;
      return [without, behind, await middle()];
    },
    parameters,
  );

/** The brightness of a floor where a ball, which the camera does not see, would shade it. */
export const shadows = (kind) =>
  staged(kind, async ({ renderer, scene, picture }) => {
    renderer.shadowMap.enabled = true;
    const floor = Object.assign(wall('#fff', 0, new THREE.MeshLambertMaterial()), { receiveShadow: true });
    const mesh = await meshOf(...Array(6).fill([[3, 0, 3], RED, 1, 0.5]));
    const brightness = async () => {
      const drawn = await picture();
      return [14, 15, 16, 17, 18].reduce((sum, y) => sum + pixel(drawn, 16, y)[1], 0) / 5;
    };
    const seen = {};
    for (const light of [new THREE.DirectionalLight('#fff', 3), new THREE.PointLight('#fff', 3, 0, 0)]) {
      light.position.set(6, 0, 6);
      light.castShadow = true;
      scene.clear().add(floor, mesh, light);
      mesh.castShadow = false;
      const lit = await brightness();
      mesh.castShadow = true;
      seen[light.type] = [lit, await brightness()];
    }
    return seen;
  });

/** The very next frame after each change, with no wait. */
export const blinks = (kind) =>
  staged(kind, async ({ scene, draw, middle, middleOf }) => {
    const [red, green] = [await meshOf([[0, 0, 0], RED]), await meshOf([[0, 0, -1], RED], [[0, 0, 0], GREEN])];
    // More than is uploaded in one task, with the one that shows at its end.
    const aside = balls(...Array(20_000).fill([[50, 0, 0], RED, 1, 0.01]));
    const many = await mergeGaussians([...Array(9).fill(aside), balls([[0, 0, 1], BLUE])]);
    const large = await new SplatLoader().parseAsync(await writeSplats(many, { type: 'ply' }));
    const next = () => middleOf(draw());
    scene.add(red);
    await middle();
    scene.clear().add(green);
    red.dispose();
    const seen = { replaced: next() };
    await pause();
    seen.afterwards = next();

    scene.add(await meshOf([[3, 0, 0], RED, 1, 0.01]));
    green.visible = false;
    for (let frame = 0; frame < 40; frame++) await middle();
    green.visible = true;
    seen.shownAgain = next();
    green.visible = false;
    scene.add(large);
    seen.large = next();
    return seen;
  });
