import { extname } from 'node:path';
import { type Picture, renderSplats } from '../node/index.js';
import { localPath } from '../node/local-file.js';
import { Arguments, FORCE_FLAG, UsageError } from './arguments.js';
import { expectLevels } from './inputs.js';
import { Output } from './output.js';
import { cameraOf, PICTURE_FLAGS, pictureOptions, readScene } from './picture-flags.js';
import { encodePng } from './png.js';
import { formatBytes, printable, withProgress } from './terminal.js';

const LARGEST_WEBP_SIDE = 16383;

async function encodeWebp({ width, height, data }: Picture): Promise<Uint8Array> {
  if (Math.max(width, height) > LARGEST_WEBP_SIDE)
    throw new UsageError(`A WebP has at most ${LARGEST_WEBP_SIDE} pixels on a side. Write a .png instead.`);
  const { encode, POSTER_SETTINGS } = await import('../codecs/webp-encode.js');
  return encode(new Uint8Array(data.buffer), width, height, POSTER_SETTINGS);
}

const ENCODERS: Record<string, ((picture: Picture) => Uint8Array | Promise<Uint8Array>) | undefined> = {
  '.png': encodePng,
  '.webp': encodeWebp,
};

export async function run(argv: string[]): Promise<number> {
  const args = new Arguments(argv, { ...PICTURE_FLAGS, ...FORCE_FLAG });
  if (args.files.length !== 2) throw new UsageError('Name a splat file, and then the picture.');
  const [input, target] = args.files;
  const encode = ENCODERS[extname(target).toLowerCase()];
  if (!encode || localPath(target) !== target)
    throw new UsageError(`The picture must be a file whose name ends in .png or .webp, not "${target}".`);
  const options = { ...pictureOptions(args), camera: cameraOf(args) };
  await expectLevels(args, [input]);
  const output = new Output(args.has('force') ?? false);
  output.check(target);

  const picture = await withProgress(args.has('quiet'), 'drawing', async (onProgress) =>
    renderSplats(await readScene(args, input, onProgress), options),
  );
  try {
    output.write(target, await encode(picture));
    output.commit();
  } finally {
    output.discard();
  }
  const summary = `Wrote ${target}: ${picture.width} × ${picture.height}, ${formatBytes(output.bytes)}`;
  if (!args.has('quiet')) console.error(printable(summary));
  return 0;
}
