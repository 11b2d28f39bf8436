// Who takes part in the page benchmark, on which scenes, and what we aim for.
import { scenePath, sogPath } from '../scene.js';
import { degreeThreePath, sixCopiesPath, tinyPath } from '../written-scenes.js';

const OURS = { isOurs: true, page: 'splatpack' };
const OURS_IN_THREE = { isOurs: true, page: 'splatpack-three' };

/**
 * `page` is a file in contenders/, whose `show` gets `options`. One that `isUntimed` is left out of the timed pass
 * unless it is chosen by name. One with `onlyLarge` differs from another in process size alone, which small scenes do
 * not show. `maxInProcess` is the target for that size, in bytes a splat.
 */
export const CONTENDERS = {
  splatpack: { ...OURS, name: 'splatpack', maxInProcess: 24 },
  'splatpack-three': { ...OURS_IN_THREE, name: 'splatpack in three.js' },
  'splatpack-response': {
    ...OURS,
    name: 'splatpack from a Response',
    options: { asResponse: true },
    isUntimed: true,
    onlyLarge: true,
    maxInProcess: 70,
  },
  'splatpack-webgpu': {
    ...OURS,
    name: 'splatpack on WebGPU',
    page: 'splatpack-webgpu',
    isUntimed: true,
    sortBytes: 12,
  },
  playcanvas: { name: 'PlayCanvas', page: 'playcanvas' },
  spark: { name: 'Spark', page: 'spark' },
  three: { name: "three's GaussianSplat", page: 'three', cannotRead: 'sog' },
  fetch: { name: 'fetch alone', page: 'fetch', isFloor: true },
};

/**
 * `speed` is how many times as fast as the peer `against` we aim to be, with a GPU and in software. `maxOnGpu` is in
 * bytes a splat. Scenes without `speed` are for our own renderer's GPU memory, unless they are chosen by name.
 */
export const SCENES = {
  'sog-500k': {
    name: 'SOG, 500,000',
    type: 'sog',
    path: sogPath,
    against: 'PlayCanvas',
    speed: { gpu: 1.5, software: 1.2 },
    maxOnGpu: 44,
  },
  'sog-3m': {
    name: 'SOG, 3 million',
    type: 'sog',
    path: () => sixCopiesPath('sog'),
    isLarge: true,
    against: 'PlayCanvas',
    speed: { gpu: 2 },
    maxOnGpu: 38,
  },
  'ply-500k': {
    name: 'PLY, 500,000',
    type: 'ply',
    path: () => scenePath('ply'),
    against: 'Spark',
    speed: { gpu: 2.5, software: 1.6 },
    maxOnGpu: 50,
  },
  'ply-3m': {
    name: 'PLY, 3 million',
    type: 'ply',
    path: () => sixCopiesPath('ply'),
    isLarge: true,
    against: 'Spark',
    speed: { gpu: 3 },
  },
  'sog-sh3': { name: 'SOG, 3 million at SH degree 3', type: 'sog', path: () => degreeThreePath('sog'), maxOnGpu: 40 },
  'ply-sh3': { name: 'PLY, 3 million at SH degree 3', type: 'ply', path: () => degreeThreePath('ply'), maxOnGpu: 66 },
};

export const tinyScene = (type) => ({ name: `tiny ${type}`, type, path: () => tinyPath(type) });

/** For the large scenes. */
export const LONGEST_TASK_MS = 50;

/** How far our process may rise, while it loads, above the size that it keeps. */
export const allowedRise = (count) => 32 * count + 64 * 2 ** 20;
