import { GLTFAccessorPlugin, SplatLoader } from 'splatpack/three';
import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const canvas = document.querySelector('canvas') as HTMLCanvasElement;
const renderer = new THREE.WebGLRenderer({ canvas, alpha: true });
const scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera(40, 1, 0.1, 100);
camera.position.set(5, 3, 7.6);
const controls = Object.assign(new OrbitControls(camera, canvas), { autoRotate: true, autoRotateSpeed: 0.6 });

const [island, model] = await Promise.all([
  new SplatLoader().loadAsync('./generated/island.compressed.ply'),
  new GLTFLoader().register((parser) => new GLTFAccessorPlugin(parser)).loadAsync('./generated/crystal.gltf'),
]);
island.coreBox.getCenter(controls.target);
scene.add(island);

// Clones share one copy of the splats, and all are sorted together.
for (const side of [-1, 1]) {
  const islet = island.clone();
  islet.position.set(3 * side, 0.7 * side, -1.6 * side);
  islet.rotation.y = 2 * side;
  islet.scale.setScalar(0.35);
  scene.add(islet);
}

const crystal = model.scene;
crystal.position.set(0.55, 0.45, 0.75);
crystal.scale.setScalar(0.35);
const sun = new THREE.DirectionalLight('#fff2dd', 2.5);
sun.position.set(2, 4, 3);
scene.add(crystal, sun, new THREE.HemisphereLight('#ffffff', '#445588', 1.5));
const mixer = new THREE.AnimationMixer(crystal);
mixer.clipAction(model.animations[0]).play();

// A drag ends in a click too.
const pressed = new THREE.Vector2();
canvas.addEventListener('pointerdown', ({ offsetX, offsetY }) => pressed.set(offsetX, offsetY));
canvas.addEventListener('click', ({ offsetX, offsetY }) => {
  if (pressed.distanceTo({ x: offsetX, y: offsetY }) > 4) return;
  const pointer = new THREE.Vector2((2 * offsetX) / canvas.clientWidth - 1, 1 - (2 * offsetY) / canvas.clientHeight);
  const raycaster = new THREE.Raycaster();
  raycaster.setFromCamera(pointer, camera);
  const [hit] = raycaster.intersectObject(island);
  if (hit) crystal.position.copy(hit.point).setY(hit.point.y + 0.35);
});

new ResizeObserver(() => {
  renderer.setDrawingBufferSize(canvas.clientWidth, canvas.clientHeight, Math.min(devicePixelRatio, 2));
  camera.aspect = canvas.clientWidth / canvas.clientHeight;
  camera.zoom = Math.min(1, 0.75 * camera.aspect);
  camera.updateProjectionMatrix();
}).observe(canvas);

renderer.setAnimationLoop((time) => {
  mixer.setTime(time / 1000);
  controls.update();
  renderer.render(scene, camera);
});
