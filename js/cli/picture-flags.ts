// What `render` and `compare` share.
import {
  type CompareSplatsOptions,
  type Gaussians,
  type LoadOptions,
  readGaussians,
  type Vec3,
} from '../node/index.js';
import type { PlacedCamera } from '../splat/picture/types.js';
import {
  type Arguments,
  type FlagValues,
  READING_FLAGS,
  readingOptions,
  SWITCH,
  TEXT,
  UsageError,
} from './arguments.js';
import { warn } from './terminal.js';

/** Those that `publish` takes too. */
export const PLACE_FLAGS = { inside: SWITCH, 'camera-position': TEXT, 'camera-target': TEXT, fov: TEXT };

export const PICTURE_FLAGS = {
  ...READING_FLAGS,
  ...PLACE_FLAGS,
  width: TEXT,
  height: TEXT,
  background: TEXT,
  'camera-up': TEXT,
  orthographic: TEXT,
};

type PictureArguments = Arguments<keyof typeof PICTURE_FLAGS>;

/** A shell takes a bare # for a comment, so it may be left out. */
export const colorOf = (text: string | undefined): string | undefined => text?.replace(/^(?=[\da-f]+$)/i, '#');

export function cameraOf(args: Pick<FlagValues<string>, 'has' | 'number' | 'numbers'>): PlacedCamera | undefined {
  const position = args.numbers('camera-position', 3) as Vec3 | undefined;
  if (!position) {
    const flag = (['camera-target', 'camera-up', 'fov', 'orthographic'] as const).find((name) => args.has(name));
    if (flag) throw new UsageError(`--${flag} needs --camera-position.`);
    return undefined;
  }
  if (args.has('fov') && args.has('orthographic'))
    throw new UsageError('--fov and --orthographic contradict each other.');
  return {
    position,
    target: args.numbers('camera-target', 3) as Vec3 | undefined,
    up: args.numbers('camera-up', 3) as Vec3 | undefined,
    fov: args.number('fov'),
    orthographicHeight: args.number('orthographic'),
  };
}

export function pictureOptions(args: PictureArguments): CompareSplatsOptions {
  const background = args.text('background');
  if (args.has('inside') && args.has('camera-position'))
    throw new UsageError('--inside and --camera-position contradict each other.');
  return {
    width: args.number('width'),
    height: args.number('height'),
    background: background?.includes(',') ? args.numbers('background', 3, 4) : colorOf(background),
    inside: args.has('inside'),
    limits: readingOptions(args).limits,
  };
}

export function readScene(
  args: PictureArguments,
  path: string,
  onProgress: LoadOptions['onProgress'],
): Promise<Gaussians> {
  const { sourceType, ...options } = readingOptions(args);
  return readGaussians(path, { ...options, type: sourceType, maxShDegree: 3, onProgress, onWarning: warn });
}
