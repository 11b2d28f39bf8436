// What `render` and `compare` share.
import type { Progress, RenderSplatsOptions } from '../node/index.js';
import type { Arguments } from './arguments.js';
import { CAMERA, PICTURE, READING, type Reading } from './flags.js';
import { warn } from './problems.js';
import { withProgress } from './terminal.js';

/** A field of view without a position is for the camera that the survey places. */
export function withLooseFov<Options extends { camera?: object | undefined }>(options: Options): Options {
  const { camera, ...others } = options;
  return camera && !('position' in camera) ? ({ ...others, ...camera } as Options) : options;
}

export function pictureOptions(args: Arguments): Omit<RenderSplatsOptions, 'encoding'> {
  const { sourceType, ...options } = withLooseFov(
    args.options<Reading & { camera?: undefined }>(READING, PICTURE, CAMERA),
  );
  return { ...options, type: sourceType, onWarning: (warning) => warn(warning, args.flags) };
}

/** A picture's progress counts parts of the whole work, and not bytes. */
export function withPictureProgress<T>(
  args: Arguments,
  activity: string,
  work: (onProgress: (progress: Progress) => void) => Promise<T>,
): Promise<T> {
  return withProgress(args.has('quiet'), activity, (draw) =>
    work((progress) => draw({ fraction: progress.loaded / Number(progress.total), ...progress })),
  );
}
