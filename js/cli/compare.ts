import { CAMERA as CAMERA_RULE, checkCompareOptions } from '../convert/picture-schema.js';
import { compareSplats } from '../node/index.js';
import { expectArgument } from '../runtime/errors.js';
import type { Arguments } from './arguments.js';
import { expectLevels } from './inputs.js';
import { pictureOptions, withPictureProgress } from './pictures.js';

export async function run(args: Arguments): Promise<number> {
  expectArgument(args.files.length === 2, 'Name two splat files: the original, and then the other.');
  const { camera, ...picture } = pictureOptions(args);
  // The camera is checked here, because an error from the library would name `cameras`, which has no flag.
  if (camera) CAMERA_RULE.check(camera, 'camera', []);
  const options = { ...picture, cameras: camera && [camera] };
  checkCompareOptions(options);
  await expectLevels(args, args.files);

  const { psnr, ssim } = await withPictureProgress(args, 'comparing', (onProgress) =>
    compareSplats(args.files[0], args.files[1], { ...options, onProgress }),
  );
  const decibels = Number.isFinite(psnr) ? `${psnr.toFixed(2)} dB` : 'infinite: the pictures are the same';
  console.log(args.has('json') ? JSON.stringify({ psnr, ssim }) : `PSNR  ${decibels}\nSSIM  ${ssim.toFixed(4)}`);
  return 0;
}
