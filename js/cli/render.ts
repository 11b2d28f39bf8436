import { extname } from 'node:path';
import { checkRenderOptions } from '../convert/picture-schema.js';
import { type Picture, renderSplats } from '../node/index.js';
import { localPath } from '../node/local-file.js';
import { expectArgument } from '../runtime/errors.js';
import type { Arguments } from './arguments.js';
import { expectLevels } from './inputs.js';
import { Output } from './output.js';
import { pictureOptions, withPictureProgress } from './pictures.js';
import { encodePng } from './png.js';
import { formatBytes, printable } from './terminal.js';

async function encodeWebp({ width, height, data }: Picture): Promise<Uint8Array> {
  const { encode, POSTER_SETTINGS } = await import('../codecs/webp-encode.js');
  return encode(new Uint8Array(data.buffer), width, height, POSTER_SETTINGS);
}

const ENCODERS = { png: encodePng, webp: encodeWebp };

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

  const picture = await withPictureProgress(args, 'drawing', (onProgress) =>
    renderSplats(input, { ...options, onProgress }),
  );
  try {
    output.write(target, await ENCODERS[encoding](picture));
    output.commit();
  } finally {
    output.discard();
  }
  const summary = `Wrote ${target}: ${picture.width} × ${picture.height}, ${formatBytes(output.bytes)}`;
  if (!args.has('quiet')) console.error(printable(summary));
  return 0;
}
