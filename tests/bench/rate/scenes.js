// The scenes that are compressed, and the cameras that judge them. No camera comes from the survey, which the encoder uses.
import { basename, join } from 'node:path';
import { makeCamera } from '../../support/camera.js';
import { dataPath } from '../../support/data.js';
import { benchPath } from '../measure.js';
import { pose } from '../place/scenes.js';
import { closeCameras, farCameras } from '../simplify/scenes.js';

const placePath = (path) => join(process.env.SPLATPACK_PLACES ?? '', path);

const roundObject = (scene) => ({ far: farCameras(scene), close: closeCameras(scene) });

const standingAt = (poses) =>
  poses.map(pose).map(({ eye, target }) => makeCamera(eye, target, { width: 768, height: 768, fov: 60 }));

/** From free space at eye height. The far views cross the room, and the close ones are of things up to two metres off. */
const insideRoom = () => ({
  far: standingAt([
    '0,0.9,1 → 3,0.6,6',
    '4,0.9,2.5 → -3,0.6,3.5',
    '1.5,0.9,6.5 → -2,0.5,0',
    '-2.8,0.9,3 → 6,0.5,5',
    '6.6,0.9,6.3 → -2,0.5,2',
    '6.5,0.9,3 → 0,0.6,6',
    '-2.8,0.9,5 → 4,0.5,2.5',
    '2,0.9,7.5 → 5,0.5,2',
    '3.2,0.9,5 → -3.5,0.8,2',
    '-1,0.9,1.2 → -1,0.7,6',
    '3,0.9,2 → 6,0.6,7',
    '0.5,0.9,5.5 → 7.5,0.9,5.5',
  ]),
  close: standingAt([
    '0.6,0.9,3.8 → 2,-0.1,3.5',
    '-1.5,0.9,3.8 → -0.4,-0.3,3.4',
    '3.6,0.9,4.8 → 5.2,0.1,4.6',
    '-1,0.9,2.2 → -2.2,-0.1,1.4',
    '-2.2,0.9,3 → -3.7,0.7,2.7',
    '-1.4,0.9,4.5 → -1.7,1,6.1',
    '6.2,0.9,5.8 → 7.5,0.6,6',
    '4.2,0.9,6.2 → 4.7,0.5,7.4',
    '3,0.9,3 → 3.3,-0.6,4.2',
    '2.8,0.9,5.5 → 1.5,2.2,4.5',
    '1.2,0.9,5.6 → 0.1,0.9,6.7',
    '6.4,0.9,3.4 → 7.6,0.7,2.6',
  ]),
});

const FLAT_TO_LIVING_ROOM = '--lod 1 --source-axes RFU --upright --crop -4,-3,-0.5,8,3.5,8.5'.split(' ');
/** This SPZ file holds a PLY's numbers, and does not say so. */
const PLY_AXES = ['--source-axes', 'RDF'];

/**
 * `splatpack convert` makes each scene's PLY from its `source` with its `flags`. Tune nothing on those that are held
 * out: they show whether a gain on the others is real.
 */
export const SCENES = {
  room: { source: placePath('flat/lod-meta.json'), flags: FLAT_TO_LIVING_ROOM, cameras: insideRoom },
  flowers: { source: placePath('flowers/lod-meta.json'), flags: ['--lod', '0'], cameras: roundObject },
  playbot: { source: dataPath('splats/playbot/0_0/meta.json'), flags: [], cameras: roundObject },
  bonsai: { source: placePath('bonsai.sog'), flags: [], cameras: roundObject },
  guitar: { source: dataPath('splats/playcanvas-engine/guitar.compressed.ply'), flags: [], cameras: roundObject },
  penguin: { source: placePath('spark/penguin.spz'), flags: PLY_AXES, cameras: roundObject },
  biker: { source: placePath('pc/biker.compressed.ply'), flags: [], cameras: roundObject, isHeldOut: true },
};

/** Where a scene's files are kept. */
export const scenePath = ({ name }, file) => benchPath(`rate/${name}/${file}`);

/** The scene of that name, or else the object in the file of that name. */
export function sceneNamed(id) {
  if (id in SCENES) return { id, name: id, ...SCENES[id] };
  return { id, name: basename(id), source: id, flags: [], cameras: roundObject };
}
