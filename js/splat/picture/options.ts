// Checks a caller's options, and copies them as plain data that can go to a worker.

import { cross, distance, length, normalize, subtract } from '../../math/matrix.js';
import { expectArgument } from '../../runtime/errors.js';
import { finiteNumbers } from '../../runtime/values.js';
import type { Vec3 } from '../types.js';
import type { CompareSplatsOptions, PictureCamera, PlacedCamera } from './types.js';

const LARGEST_SIDE = 16384;

export interface Canvas {
  width: number;
  height: number;
  background: [number, number, number, number];
}

function readPlaced(camera: PlacedCamera): PlacedCamera {
  const { fov, orthographicHeight } = camera;
  const position = finiteNumbers(camera.position, 3, 'camera.position') as Vec3;
  const target = camera.target && (finiteNumbers(camera.target, 3, 'camera.target') as Vec3);
  const up = camera.up && (finiteNumbers(camera.up, 3, 'camera.up') as Vec3);
  expectArgument(!target || distance(position, target) > 0, 'camera.target must differ from its position.');
  expectArgument(
    !up || length(target ? cross(up, normalize(subtract(target, position))) : up) > 0,
    'camera.up must point across the line of sight.',
  );
  expectArgument(fov === undefined || (fov > 0 && fov < 180), 'camera.fov must be between 0 and 180 degrees.');
  expectArgument(
    orthographicHeight === undefined || (Number.isFinite(orthographicHeight) && orthographicHeight > 0),
    'camera.orthographicHeight must be a positive number.',
  );
  return { position, target, up, fov, orthographicHeight };
}

export function readCamera(camera: PictureCamera): PictureCamera {
  const isCamera = typeof camera === 'object' && camera !== null && ('view' in camera || 'position' in camera);
  expectArgument(isCamera, 'A camera is { position, target } or { view, projection }.');
  if (!('view' in camera)) return readPlaced(camera);
  const [near, far] = finiteNumbers(camera.depthRange ?? [-1, 1], 2, 'camera.depthRange');
  return {
    view: finiteNumbers(camera.view, 16, 'camera.view'),
    projection: finiteNumbers(camera.projection, 16, 'camera.projection'),
    depthRange: [near, far],
    width: camera.width,
    height: camera.height,
  };
}

function readBackground(background: CompareSplatsOptions['background'] = [0, 0, 0]): Canvas['background'] {
  if (background === 'transparent') return [0, 0, 0, 0];
  const isHex = typeof background === 'string' && /^#([\da-f]{2}){3,4}$/i.test(background);
  const values = isHex
    ? Array.from(background.matchAll(/\w\w/g), ([pair]) => Number.parseInt(pair, 16) / 255)
    : Array.from((background ?? []) as ArrayLike<number>);
  expectArgument(
    [3, 4].includes(values.length) && values.every((value) => typeof value === 'number' && value >= 0 && value <= 1),
    "background must be three or four numbers from 0 to 1, '#rrggbb', '#rrggbbaa' or 'transparent'.",
  );
  return [values[0], values[1], values[2], values[3] ?? 1];
}

/** A side that is not given keeps the proportions of the camera's own size, or else of `usual`. */
export function readCanvas(
  options: CompareSplatsOptions,
  camera: PictureCamera | undefined,
  usual: { width: number; height: number; smallest: number },
): Canvas {
  const own = camera && 'view' in camera ? camera : undefined;
  const [ownWidth, ownHeight] = [own?.width ?? usual.width, own?.height ?? usual.height];
  const scaled = (side: number, by: number): number => Math.max(usual.smallest, Math.round(side * by));
  const { width = options.height === undefined ? ownWidth : scaled(ownWidth, options.height / ownHeight) } = options;
  const { height = scaled(ownHeight, width / ownWidth) } = options;
  expectArgument(
    [width, height].every((side) => Number.isInteger(side) && side >= usual.smallest && side <= LARGEST_SIDE),
    `The width and height must be whole numbers from ${usual.smallest} to ${LARGEST_SIDE}.`,
  );
  return { width, height, background: readBackground(options.background) };
}
