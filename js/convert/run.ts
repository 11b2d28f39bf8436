// Turns the arguments of an edit or a conversion into a job, and the job's output into the result.
import { LoadContext } from '../runtime/context.js';
import { concatenate } from '../runtime/input.js';
import { toGaussians } from '../splat/planes.js';
import type { Axes, Gaussians, GaussiansInput, SplatFileType, Vec3 } from '../splat/types.js';
import { FileType } from '../wasm/splatpack/write_options.js';
import type { Bytes } from './caller.js';
import type { Edit, EditedSource, SceneSource } from './edit-types.js';
import { type Counts, limitsOnDisk, mergeSettings, RequestBuilder } from './request.js';
import { asEdited, type ConvertProduct, checkConvertOptions, knownOptions, PRODUCT_SCHEMAS } from './schema.js';
import { type JobStart, startJob, streamJob } from './start.js';
import type { ConvertSplatsOptions, EncodedReport, StreamedSogOptions, WrittenFile } from './write-types.js';

export type Inputs = readonly (SceneSource | EditedSource)[];

/** The union of the options of all the public functions. */
export type Options = Partial<Omit<ConvertSplatsOptions & Omit<StreamedSogOptions, 'environment'>, 'environment'>> & {
  environment?: boolean | StreamedSogOptions['environment'];
};

/** What a finished conversion reports. */
interface JobSummary extends Counts {
  uprightShift: Vec3;
  encoded?: EncodedReport;
}

/** Internal options, which the command line and `publishSplats` use. */
export interface Extras {
  /** Is called once, when the last splat has been written. */
  onCounts?(counts: JobSummary): void;
  /** Encodes a SOG on all cores, while the rest of the job stays on this thread. */
  allCores?: boolean;
  /** Writes the streamed scene as a site's `scene.json` and its pieces, without data that a visitor would not see. */
  isForSite?: boolean;
  /** The most bytes that a site's pieces and index should have together. */
  maxSiteBytes?: number | undefined;
}

/** The kinds of output, and the type of the pieces that each one yields. */
interface Pieces {
  file: Bytes;
  'whole-file': Bytes;
  'sog-folder': WrittenFile;
  'streamed-sog': WrittenFile;
}

const OUTPUT_TYPE_NUMBERS: Record<SplatFileType | 'sog-folder' | 'streamed-sog', number> = {
  ...FileType,
  'compressed-ply': FileType.compressedPly,
  'sog-folder': FileType.sogFolder,
  'streamed-sog': FileType.streamedSog,
};

const thins = ({ simplify, dropFloaters, edits = [] }: Edit): boolean =>
  Boolean(simplify || dropFloaters) || edits.some(thins);

async function prepareJob(product: ConvertProduct, inputs: Inputs, given: Options, extras: Extras): Promise<JobStart> {
  const options = knownOptions(given, PRODUCT_SCHEMAS[product](given.type as SplatFileType));
  options.signal?.throwIfAborted();
  // An explicit environment replaces any that the inputs have.
  const { environment = true, levels, worker } = options;
  const limits = product === 'streamed-sog' ? limitsOnDisk(options.limits) : options.limits;
  const builder = new RequestBuilder({ ...options, limits, environment: environment === true });
  const scene = await builder.scene(inputs, typeof environment === 'boolean' ? undefined : environment);

  const { version, compressionLevel, linearOpacity, inriaLayout, shBits, plyAxes, paletteSize } = options;
  const { maxBytes = extras.maxSiteBytes, minPsnr, fullPrecision } = options;
  const settings = {
    ...{ maxBytes, minPsnr, fullPrecision },
    ...{ version, compressionLevel, linearOpacity, inriaLayout, shBits, plyAxes, paletteSize },
    ...{ leafSplats: options.leafSplats, fileSplats: options.fileSplats, isSite: extras.isForSite },
    makeLevels: levels && mergeSettings(options),
    findsEnvironment: environment === true,
  };
  const type = OUTPUT_TYPE_NUMBERS[options.type ?? (product as keyof typeof OUTPUT_TYPE_NUMBERS)];
  const sharesSog = worker ?? extras.allCores ?? false;
  const work = {
    job: product === 'gaussians' ? 'collect' : 'convert',
    scene: { ...scene, keepsOnlyWhatShows: extras.isForSite },
    type,
    settings,
    strict: options.strict,
    sharesSog,
  };
  const hasTasks =
    sharesSog || Boolean(levels ?? maxBytes ?? minPsnr) || [options, ...inputs.map(asEdited)].some(thins);
  return { request: builder.request('convert', work), sources: builder.sources, options, hasTasks };
}

/** Like `run`, but for options that have been checked. */
export async function* runChecked<Product extends keyof Pieces>(
  product: Product,
  inputs: Inputs,
  options: Options,
  extras: Extras = {},
): AsyncGenerator<Pieces[Product]> {
  const start = await prepareJob(product, inputs, options, extras);
  const onResult = ({ value }: { value: unknown }): void => {
    const summary = value as JobSummary;
    if (summary.encoded) options.onEncoded?.(summary.encoded);
    extras.onCounts?.(summary);
  };
  for await (const [path, pieces] of streamJob(start, onResult)) {
    if (path) yield { path, bytes: pieces.length === 1 ? pieces[0] : concatenate(pieces) } as Pieces[Product];
    else yield* pieces.filter(({ length }) => length > 0) as Pieces[Product][];
  }
}

export async function* run<Product extends keyof Pieces>(
  product: Product,
  inputs: Inputs,
  options: Options,
  extras: Extras = {},
): AsyncGenerator<Pieces[Product]> {
  checkConvertOptions(product, inputs, options);
  yield* runChecked(product, inputs, options, extras);
}

export async function writeWholeFile(gaussians: GaussiansInput, options: Options): Promise<Bytes> {
  checkConvertOptions('whole-file', [gaussians], options);
  const context = new LoadContext({ limits: options.limits });
  const chunks: Bytes[] = [];
  let size = 0;
  for await (const chunk of runChecked('whole-file', [gaussians], options)) {
    size += chunk.length;
    context.limit('outputBytes', size, 'The size of the file in bytes');
    chunks.push(chunk);
  }
  return concatenate(chunks);
}

/** What `JsPlaneReceiver` in bindings/convert.cpp describes. */
interface Collected {
  planes: Float32Array<ArrayBuffer>[];
  shDegree: number;
  axes: Axes;
  antialiased: boolean;
  linearColor: boolean;
  comments: string[];
}

export async function collectGaussians(scenes: Inputs, options: Options): Promise<Gaussians> {
  checkConvertOptions('gaussians', scenes, options);
  const { value, extras } = await startJob(await prepareJob('gaussians', scenes, options, {}), async () => {});
  const { planes, linearColor, comments, ...traits } = value as Collected;
  const metadata = { comments, ...(extras !== undefined && { extras }) };
  return toGaussians(
    { ...traits, colorSpace: linearColor ? 'linear' : 'srgb', metadata, count: 0, format: 'floats', origin: [0, 0, 0] },
    planes.map(({ buffer }) => buffer),
  );
}
