// The scenes that are simplified, each as a PLY, and the cameras that judge them.
import { existsSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { readGaussians, writeSplats } from 'splatpack';
import { makeCamera } from '../../support/camera.js';
import { dataPath } from '../../support/data.js';
import { ball, room, sceneOf, sky } from '../../support/places.js';
import { benchPath } from '../measure.js';

const VIEWS = 12;
const SIZE = { width: 768, height: 768 };

/** Evenly over the sphere, or over a band of it that reaches `steepest` up and down. */
const directions = (steepest = 1) =>
  Array.from({ length: VIEWS }, (_, i) => {
    const y = steepest * (1 - (2 * i + 1) / VIEWS);
    const yaw = i * Math.PI * (3 - Math.sqrt(5));
    return [Math.sqrt(1 - y * y) * Math.sin(yaw), y, Math.sqrt(1 - y * y) * Math.cos(yaw)];
  });

const round = (middle, away, steepest) =>
  directions(steepest).map((direction) =>
    makeCamera(
      middle.map((value, axis) => value + away * direction[axis]),
      middle,
      { ...SIZE, fov: 50 },
    ),
  );

/** From a number of radii away. The radius is that of the ball round the box that holds 98% of the centres on each axis. */
function roundObject({ positions, count }, radii) {
  const sides = [0, 1, 2].map((axis) => positions.filter((_, i) => i % 3 === axis).sort());
  const ends = sides.map((side) => [side[Math.floor(0.01 * count)], side[Math.floor(0.99 * count)]]);
  const radius = Math.hypot(...ends.map(([low, high]) => high - low)) / 2;
  return round(
    ends.map(([low, high]) => (low + high) / 2),
    radius * radii,
  );
}

/** That ball just fills the picture. */
export const farCameras = (scene) => roundObject(scene, 1 / Math.sin((25 * Math.PI) / 180));

/** From that ball's surface. */
export const closeCameras = (scene) => roundObject(scene, 1);

const capture = (path) => ({
  make: () => readGaussians(dataPath(`splats/${path}`)),
  cameras: farCameras,
  closeCameras,
});

/** Adds a real interior, and gives its name. It has no cameras, so it is judged from the survey's viewpoints inside it. */
export function addPlace(path) {
  const name = `place-${basename(path)}`;
  SCENES[name] = { make: () => readGaussians(path), isPlace: true };
  return name;
}

export const SCENES = {
  guitar: capture('playcanvas-engine/guitar.compressed.ply'),
  logo: capture('playcanvas-logo/meta.json'),
  playbot: capture('playbot/0_0/meta.json'),
  room: { make: () => sceneOf(room(60_000)), cameras: () => round([0, 0.2, 0], 1, 0.5) },
  sky: { make: () => sceneOf([...ball(45_000), ...sky(15_000)]), cameras: () => round([0, 0, 0], 3) },
};

export const readUpright = (path) => readGaussians(path, { axes: 'RUB' });

export async function plyOf(name) {
  const path = benchPath(`simplify/${name}.ply`);
  if (!existsSync(path)) writeFileSync(path, await writeSplats(await SCENES[name].make(), { type: 'ply' }));
  return path;
}
