import * as pc from 'playcanvas';
import { loadSplatResource } from 'splatpack/playcanvas';

const canvas = document.querySelector('canvas') as HTMLCanvasElement;
const app = new pc.Application(canvas, { graphicsDeviceOptions: { alpha: true, antialias: false } });
app.graphicsDevice.maxPixelRatio = 2;
app.setCanvasResolution(pc.RESOLUTION_AUTO);
app.scene.ambientLight.set(0.35, 0.38, 0.55);

const resource = await loadSplatResource('./generated/island.compressed.ply', app.graphicsDevice, { worker: true });
app.root.addChild(resource.instantiate());

const sun = new pc.Entity('Sun');
sun.addComponent('light', { type: 'directional' });
sun.setEulerAngles(40, 30, 0);
app.root.addChild(sun);

const moons = new pc.Entity('Moons');
moons.setEulerAngles(12, 0, 8);
for (const [i, color] of ['#ff8fb8', '#6fd3ff', '#ffd36f'].entries()) {
  const material = Object.assign(new pc.StandardMaterial(), { diffuse: new pc.Color().fromString(color), gloss: 0.7 });
  const moon = new pc.Entity();
  moon.addComponent('render', { type: 'sphere', material });
  moon.setLocalPosition(2.6 * Math.cos(2.1 * i), 0.3, 2.6 * Math.sin(2.1 * i));
  moon.setLocalScale(0.35, 0.35, 0.35);
  moons.addChild(moon);
}
app.root.addChild(moons);

const camera = new pc.Entity('Camera');
camera.addComponent('camera', { fov: 40, clearColor: new pc.Color(0, 0, 0, 0) });
app.root.addChild(camera);

let angle = 0.6;
canvas.addEventListener('pointermove', ({ buttons, movementX }) => {
  if (buttons) angle -= movementX / 200;
});
app.on('update', (seconds: number) => {
  if (camera.camera) camera.camera.horizontalFov = canvas.width < canvas.height;
  angle -= 0.06 * seconds;
  camera.setPosition(9.2 * Math.sin(angle), 3, 9.2 * Math.cos(angle));
  camera.lookAt(0, 0.55, 0);
  moons.rotateLocal(0, 15 * seconds, 0);
});
app.start();
