// Saving reads an asset's own file again, so it has the file's precision, not the screen's.
import { type ConvertSplatsOptions, convertSplats, type Problem, type SplatFileType } from 'splatpack';
import type { Pose } from 'splatpack/viewer';
import { offerDownload } from '../shared/files.js';
import type { Box } from '../shared/math.js';
import { showError, showProgress, showResult, showWarning } from '../shared/status.js';
import type { Asset } from './assets.js';
import type { Target } from './target.js';

/** The settings chosen in the panel. */
export interface Choices {
  type: SplatFileType | 'site';
  isFlipped: boolean;
  shDegree: number;
  crop: Box | null;
  /** The share of the splats to keep. */
  ratio: number;
  /** The size limit or the quality target of a SOG or an SPZ. */
  target: Target;
  /** The start view of a published site. */
  camera: Pose | undefined;
}

type Options = Omit<ConvertSplatsOptions, 'type' | 'environment'>;

const HALF_TURN_ABOUT_X = [1, 0, 0, 0] as const;

const warn = (warning: Problem): void => showWarning(warning, 'saving');

/** The hint of an unreachable target names an option of the library, which a visitor does not see. */
function withoutOptionHint(error: unknown): unknown {
  const { code, message, hint } = Object(error);
  return code === 'target-unreachable' ? { code, message: message.replace(hint, '') } : error;
}

function optionsFor({ resolve, reading = {} }: Asset, { isFlipped, shDegree, crop, ratio }: Choices): Options {
  const { type: sourceType, ...others } = reading;
  return {
    ...others,
    sourceType,
    resolve,
    upright: true,
    crop: crop ?? undefined,
    rotate: isFlipped ? HALF_TURN_ABOUT_X : undefined,
    // The viewer draws up to degree 3. At that setting, a file with a higher degree keeps it.
    maxShDegree: shDegree < 3 ? shDegree : undefined,
    simplify: ratio < 1 ? { ratio } : undefined,
    worker: true,
    onProgress: showProgress,
    onWarning: warn,
  };
}

async function siteArchive(asset: Asset, title: string, choices: Choices): Promise<BlobPart> {
  const [{ publishSplats }, { zipSync }] = await Promise.all([import('splatpack/publish'), import('fflate')]);
  const files: Record<string, Uint8Array> = {};
  const options = { ...optionsFor(asset, choices), title, camera: choices.camera };
  for await (const { path, bytes } of publishSplats(asset.source, options)) files[path] = bytes;
  // Nearly all of the files are compressed already.
  return zipSync(files, { level: 0 }) as Uint8Array<ArrayBuffer>;
}

async function saveOne(asset: Asset, choices: Choices): Promise<void> {
  const { type } = choices;
  const stem = asset.name.replace(/(\.compressed)?\.\w+$/i, '');
  if (type === 'site') return offerDownload([await siteArchive(asset, stem, choices)], `${stem}-site.zip`);
  const name = `${stem}.${type.replace('-', '.')}`;
  const onEncoded: Options['onEncoded'] = ({ bytes, psnr, count }) => {
    const [size, splats] = [bytes, count].map((number) => number.toLocaleString('en'));
    showResult(`${name}: ${size} bytes, ${splats} splats, ${psnr.toFixed(1)} dB in close views.`, 'saving');
  };
  const chunks: BlobPart[] = [];
  const stream = convertSplats(asset.source, { ...optionsFor(asset, choices), ...choices.target, onEncoded, type });
  await stream.pipeTo(new WritableStream({ write: (chunk) => void chunks.push(chunk) }));
  offerDownload(chunks, name);
}

/** Offers each splat file as a download, as the panel has edited it. */
export async function saveAll(splats: Asset[], models: Asset[], choices: Choices): Promise<void> {
  for (const { name } of models) {
    warn({
      code: 'data-dropped',
      path: '',
      message: `"${name}" is a mesh, and was not saved: these files hold only splats.`,
    });
  }
  for (const asset of splats)
    await saveOne(asset, choices).catch((error) => showError(withoutOptionHint(error), asset.name, 'saving'));
  showProgress(null);
}
