import { extname } from 'node:path';
import { checkRenderOptions } from '../convert/picture-schema.js';
import { renderChecked } from '../convert/pictures.js';
import { localPath } from '../node/local-file.js';
import { expectArgument } from '../runtime/errors.js';
import type { Arguments } from './arguments.js';
import { expectLevels } from './inputs.js';
import { Output } from './output.js';
import { pictureOptions, withPictureProgress } from './pictures.js';
import { formatBytes, printable } from './terminal.js';

export async function run(args: Arguments): Promise<number> {
  expectArgument(args.files.length === 2, 'Name a splat file, and then the picture.');
  const [input, target] = args.files;
  const encoding = extname(target).slice(1).toLowerCase();
  expectArgument(
    (encoding === 'png' || encoding === 'webp') && localPath(target) === target,
    `The picture must be a file whose name ends in .png or .webp, not "${target}".`,
  );
  const options = pictureOptions(args);
  checkRenderOptions({ ...options, encoding });
  await expectLevels(args, [input]);
  const output = new Output(args.has('force'));
  output.check(target);

  const { width, height, bytes } = await withPictureProgress(args, 'drawing', (onProgress) =>
    renderChecked(input, { ...options, encoding, onProgress }),
  );
  output.writeOnlyFile(target, bytes);
  const summary = `Wrote ${target}: ${width} × ${height}, ${formatBytes(output.bytes)}`;
  if (!args.has('quiet')) console.error(printable(summary));
  return 0;
}
