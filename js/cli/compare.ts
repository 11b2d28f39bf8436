import { compareSplats } from '../node/index.js';
import { Arguments, SWITCH, UsageError } from './arguments.js';
import { expectLevels } from './inputs.js';
import { cameraOf, PICTURE_FLAGS, pictureOptions, readScene } from './picture-flags.js';
import { withProgress } from './terminal.js';

export async function run(argv: string[]): Promise<number> {
  const args = new Arguments(argv, { ...PICTURE_FLAGS, json: SWITCH });
  if (args.files.length !== 2) throw new UsageError('Name two splat files: the original, and then the other.');
  const camera = cameraOf(args);
  const options = { ...pictureOptions(args), cameras: camera && [camera] };
  await expectLevels(args, args.files);

  const { psnr, ssim } = await withProgress(args.has('quiet'), 'comparing', async (onProgress) => {
    const a = await readScene(args, args.files[0], onProgress);
    const b = await readScene(args, args.files[1], onProgress);
    return compareSplats(a, b, options);
  });
  const decibels = Number.isFinite(psnr) ? `${psnr.toFixed(2)} dB` : 'infinite: the pictures are the same';
  console.log(args.has('json') ? JSON.stringify({ psnr, ssim }) : `PSNR  ${decibels}\nSSIM  ${ssim.toFixed(4)}`);
  return 0;
}
