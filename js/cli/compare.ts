import { CAMERA as CAMERA_RULE, checkCompareOptions } from '../convert/picture-schema.js';
import { type Comparison, compareSplats, type Scores } from '../node/index.js';
import { localPath } from '../node/local-file.js';
import { expectArgument } from '../runtime/errors.js';
import type { Arguments } from './arguments.js';
import { expectLevels } from './inputs.js';
import { Output } from './output.js';
import { pictureOptions, withPictureProgress } from './pictures.js';

const decibelsOf = ({ psnr }: Scores): string => (Number.isFinite(psnr) ? `${psnr.toFixed(2)} dB` : 'infinite');
const ssimOf = ({ ssim }: Scores): string => ssim.toFixed(4);

function describeScores(scores: Comparison): string {
  const { psnr, close, far } = scores;
  if (!Number.isFinite(psnr)) return `PSNR  infinite: the pictures are the same\nSSIM  ${ssimOf(scores)}`;
  const line = (format: (scores: Scores) => string): string =>
    format(scores) + (close && far ? ` (close views ${format(close)}, far views ${format(far)})` : '');
  return `PSNR  ${line(decibelsOf)}\nSSIM  ${line(ssimOf)}`;
}

export async function run(args: Arguments): Promise<number> {
  expectArgument(args.files.length === 2, 'Name two splat files: the original, and then the other.');
  const { camera, ...picture } = pictureOptions(args);
  // The camera is checked here, because an error from the library would name `cameras`, which has no flag.
  if (camera) CAMERA_RULE.check(camera, 'camera', []);
  const target = args.value<string>('side-by-side');
  expectArgument(
    target === undefined || (/\.png$/i.test(target) && localPath(target) === target),
    `--side-by-side takes a file whose name ends in .png, not "${target}".`,
  );
  const options = { ...picture, cameras: camera && [camera], sideBySide: target !== undefined };
  checkCompareOptions(options);
  await expectLevels(args, args.files);
  const output = new Output(args.has('force'));
  if (target) output.check(target);

  const { sideBySide, ...scores } = await withPictureProgress(args, 'comparing', (onProgress) =>
    compareSplats(args.files[0], args.files[1], { ...options, onProgress }),
  );
  if (target && sideBySide) output.writeOnlyFile(target, sideBySide);
  console.log(args.has('json') ? JSON.stringify(scores) : describeScores(scores));
  return 0;
}
