import { existsSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import type { Counts } from '../convert/request.js';
import { run as runWriter } from '../convert/run.js';
import { checkConvertOptions } from '../convert/schema.js';
import {
  type ConvertSplatsOptions,
  type EditedSource,
  type EncodedReport,
  loadGltf,
  type Problem,
  type ProblemCode,
  type Progress,
  type Source,
  type SplatFileType,
  type WrittenFile,
} from '../node/index.js';
import { localPath } from '../node/local-file.js';
import { expectArgument, plainProblem } from '../runtime/errors.js';
import { LOAD_SCHEMA } from '../runtime/schema.js';
import { nameOf } from '../runtime/source.js';
import { FILE_TYPES, typeOfName } from '../splat/file-types.js';
import type { Arguments } from './arguments.js';
import { COMPRESSION, CONVERT, LEVELS, READING, SETTINGS, VOXELS } from './flags.js';
import { expectLevels, hasLevels, isAmong, isModel, rereadable, stemOf } from './inputs.js';
import { Output } from './output.js';
import { type Failure, failureOf, formatProblem, WriteError, warn } from './problems.js';
import { sceneOf } from './steps.js';
import { formatBytes, formatCounts, printable, printableJson, withProgress } from './terminal.js';

/** What is to be written. */
interface OutputKind {
  product: 'file' | 'sog-folder' | 'streamed-sog' | 'voxels';
  /** For voxels, this is a type that has no settings. */
  type: SplatFileType;
}

type CommandOptions = Partial<Omit<ConvertSplatsOptions, 'onProgress'>> & { onProgress?: (progress: Progress) => void };

/** One conversion, as --json prints it. A failed conversion has `error` instead of the files, bytes and counts. */
interface Result {
  inputs: string[];
  output: string;
  files?: { path: string; bytes: number }[];
  bytes?: number;
  /** `null` for a glTF without splats. */
  counts?: Counts | null;
  /** Only with --max-bytes or --min-psnr. */
  encoded?: EncodedReport;
  warnings: Problem[];
  error?: Failure;
}

const VOXEL_ENDING = '.voxel.json';

const endingOf = (type: SplatFileType): string => `.${FILE_TYPES[type].endings[0]}`;

function targetOf(path: string, given: SplatFileType | undefined): OutputKind {
  const isFile = path !== '-' && localPath(path) === path && !path.endsWith('/') && !path.endsWith(sep);
  expectArgument(isFile, `The output must name a file, not "${path}".`);
  if (given) return { product: 'file', type: given };
  const name = basename(path).toLowerCase();
  if (name === 'meta.json') return { product: 'sog-folder', type: 'sog' };
  if (name === 'lod-meta.json') return { product: 'streamed-sog', type: 'sog' };
  if (name.endsWith(VOXEL_ENDING)) return { product: 'voxels', type: 'splat' };
  // A VRM is a GLB.
  if (name.endsWith('.vrm')) return { product: 'file', type: 'glb' };
  const type = typeOfName(name);
  const endings = (Object.keys(FILE_TYPES) as SplatFileType[]).map(endingOf).join(', ');
  expectArgument(
    type !== undefined && name.endsWith(endingOf(type)),
    `The name "${path}" does not give a type. End it in one of ${endings}, or add --type.`,
  );
  return { product: 'file', type };
}

const FOR_SPLATS = ['axes', 'max-sh-degree', 'allow-loss'];

/** Rejects flags that apply only to other kinds of output. */
function expectFlagsToApply(args: Arguments, { product, type }: OutputKind, path: string): void {
  const takesTarget = product !== 'streamed-sog' && (type === 'sog' || type === 'spz');
  const [misplaced] = [
    ...args.givenIn(COMPRESSION).filter(({ flag }) => (flag.name === 'full-precision' ? type !== 'sog' : !takesTarget)),
    ...args.givenIn(SETTINGS).filter(({ flag }) => !(String(flag.option) in FILE_TYPES[type].settings)),
    ...(product === 'streamed-sog' ? [] : args.givenIn(LEVELS)),
    ...(product === 'voxels' ? args.given.filter(({ flag }) => FOR_SPLATS.includes(flag.name)) : args.givenIn(VOXELS)),
  ];
  expectArgument(!misplaced, `--${misplaced?.flag.name} does not apply to "${path}".`);
}

/** Whether the input is a glTF without splats, which is repacked. A pipe is replaced by its bytes, to inspect it. */
async function isRepacked(args: Arguments, type: SplatFileType, inputs: EditedSource[]): Promise<boolean> {
  let repacks = false;
  if (type === 'glb' && inputs.length === 1) {
    const source = await rereadable(inputs[0].source as string);
    inputs[0].source = source;
    repacks = await isModel(source).catch((error) => {
      // Without the flag, the conversion itself reports a file that cannot be read.
      if (args.has('sparse')) throw error;
      return false;
    });
  }
  expectArgument(repacks || !args.has('sparse'), '--sparse is for one glTF without splats, written as .glb.');
  const forSplats = args.given.find(
    ({ flag: { option } }) =>
      option && option !== 'type' && option !== 'allowLoss' && !(option.split('.')[0] in LOAD_SCHEMA),
  );
  expectArgument(!repacks || !forSplats, `--${forSplats?.flag.name} is for splats, and this glTF has none.`);
  return repacks;
}

/** Yields the pieces of the output. Paths are relative to the folder of the main file, whose name is `name`. */
async function* produce(
  args: Arguments,
  { product, type }: OutputKind,
  inputs: EditedSource[],
  name: string,
  { onCounts, ...options }: CommandOptions & { onCounts(counts: Counts): void },
): AsyncGenerator<WrittenFile> {
  const extras = { onCounts, allCores: type === 'sog' };
  if (await isRepacked(args, type, inputs)) {
    const { root, strict, onProgress, onWarning } = options;
    const gltf = await loadGltf(inputs[0].source as Source, { root, strict, onProgress, onWarning });
    yield { path: name, bytes: await gltf.toGlb({ sparse: args.has('sparse') }) };
  } else if (product === 'voxels') {
    const { voxels, ...counts } = await (await import('../convert/survey.js')).voxelize(inputs, options);
    onCounts(counts);
    yield { path: `${name.slice(0, -'json'.length)}bin`, bytes: voxels.bin };
    yield { path: name, bytes: voxels.json };
  } else if (product === 'file') {
    // This is convertSplats without its ReadableStream, whose code Node takes a noticeable time to load.
    for await (const bytes of runWriter(product, inputs, options, extras)) yield { path: name, bytes };
  } else {
    yield* runWriter(product, inputs, options, extras);
  }
}

/** The warnings which mean that the output lacks something that an input has. */
const LOSSES: ProblemCode[] = [
  'data-dropped',
  'precision-lost',
  'sh-dropped',
  'trailing-data',
  'unsupported-feature',
  'values-clamped',
];

/** Protects an input that the output would overwrite, because it may be the only copy. */
function expectNothingLost({ output, warnings, counts, encoded }: Result, { allowLoss }: CommandOptions): void {
  if (counts?.written === 0)
    throw new WriteError(`The result has no splats, so the input "${output}" was left as it is.`);
  if (encoded && !allowLoss) {
    throw new WriteError(
      `The result would have less detail, so the input "${output}" was left as it is. Write another file, or add --allow-loss.`,
    );
  }
  if (allowLoss || !warnings.some(({ code }) => LOSSES.includes(code))) return;
  throw new WriteError(
    `The result would lose the data named in the warnings, so the input "${output}" was left as it is. Write another file, or add --allow-loss.`,
  );
}

/** Catches `convert *.ply`, whose last file would be taken for the output: it exists, and has the inputs' type. */
function refusePattern(files: string[]): void {
  const [input, output] = files.slice(-2);
  const isOfTheirType = () => typeOfName(basename(input).toLowerCase()) === typeOfName(basename(output).toLowerCase());
  expectArgument(
    files.length < 3 || !isOfTheirType() || !existsSync(output),
    `"${output}" exists, and may be one more input. Name the output with -o.`,
  );
}

/** Makes one output, and fills in `result`. */
async function convert(
  args: Arguments,
  target: OutputKind,
  inputs: EditedSource[],
  options: CommandOptions,
  result: Result,
) {
  const name = basename(result.output);
  const output = new Output(
    args.has('force'),
    target.type === 'sog' && target.product !== 'file' ? dirname(result.output) : undefined,
  );
  const found: Pick<Result, 'counts' | 'encoded'> = { counts: null };
  const onEncoded = (encoded: EncodedReport): void => void Object.assign(found, { encoded });
  const onCounts = ({ read, written }: Counts): void => void Object.assign(found, { counts: { read, written } });
  // In a batch, even a warning about the result must say which input it is for.
  const file = args.has('each') ? nameOf(result.inputs[0]) : undefined;
  const onWarning = (warning: Problem): void =>
    void result.warnings.push(warn(plainProblem(warning, file), args.flags));
  output.check(result.output);
  try {
    await withProgress(args.has('quiet'), 'writing', async (onProgress) => {
      for await (const { path, bytes } of produce(args, target, inputs, name, {
        ...options,
        onProgress,
        onWarning,
        onCounts,
        ...(Boolean(options.maxBytes ?? options.minPsnr) && { onEncoded }),
      })) {
        // The SOG writers name their main file in lower case, whatever was asked for.
        output.write(
          path.toLowerCase() === name.toLowerCase() ? result.output : join(dirname(result.output), path),
          bytes,
        );
      }
    });
    if (isAmong(result.output, result.inputs)) expectNothingLost({ ...result, ...found }, options);
    output.commit();
  } finally {
    output.discard();
  }
  const files = [...output.sizes].map(([path, bytes]) => ({ path, bytes }));
  Object.assign(result, { files, bytes: output.bytes, ...found });
  if (args.has('quiet')) return;
  const detail = target.product === 'voxels' ? ', with its .voxel.bin' : formatCounts(found.counts);
  console.error(printable(`Wrote ${result.output}: ${formatBytes(output.bytes)}${detail}`));
  const { encoded } = found;
  if (encoded)
    console.error(`It scores ${encoded.psnr.toFixed(1)} dB in close views, with SH degree ${encoded.shDegree}.`);
}

/** One output for each input, named after it. */
function batchOf(paths: string[], folder: string, type: SplatFileType): Result[] {
  expectArgument(localPath(folder) === folder, `--each takes a local folder, not "${folder}".`);
  const takenBy = new Map<string, string>();
  return paths.map((path) => {
    const output = join(folder, stemOf(path) + endingOf(type));
    // Some file systems treat names as equal if they differ only in letter case, or in how accents are encoded.
    const key = output.normalize().toLowerCase();
    expectArgument(!takenBy.has(key), `"${takenBy.get(key)}" and "${path}" would both be written as "${output}".`);
    takenBy.set(key, path);
    return { inputs: [path], output, warnings: [] };
  });
}

export async function run(args: Arguments): Promise<number> {
  const folder = args.value<string>('each');
  const isBatch = folder !== undefined;
  const named = args.value<string>('output');
  const paths = isBatch || named !== undefined ? args.files : args.files.slice(0, -1);
  expectArgument(paths.length > 0, `Name at least one input${isBatch ? '' : ', and then the output'}.`);
  const given = args.options<CommandOptions>(CONVERT, COMPRESSION, SETTINGS, LEVELS, VOXELS, READING);
  const results: Result[] = isBatch
    ? batchOf(paths, folder, given.type as SplatFileType)
    : [{ inputs: paths, output: named ?? args.files[paths.length], warnings: [] }];
  const target = targetOf(results[0].output, given.type);
  expectFlagsToApply(args, target, results[0].output);
  if (target.product === 'file' && paths !== args.files) refusePattern(args.files);
  if (target.product === 'streamed-sog' && paths.length === 1 && !(await hasLevels(paths[0])))
    Object.assign(given, { levels: 'auto' });
  const scene = sceneOf(args, paths, 'levels' in given);
  const options = {
    ...given,
    ...scene.options,
    ...(target.product === 'file' && { type: target.type }),
  } as CommandOptions;
  const inputs: EditedSource[] = paths.map((source, i) => ({ source, edits: scene.own[i] }));
  checkConvertOptions(target.product, inputs, options);
  await expectLevels(args, paths);

  for (const [i, result] of results.entries()) {
    await convert(args, target, isBatch ? [inputs[i]] : inputs, options, result).catch((thrown) => {
      const error = failureOf(thrown, args.flags);
      // In a batch, a flag that does not suit one input fails only that input.
      if (error.code === 'invalid-option' && !isBatch) throw thrown;
      result.error = isBatch ? { file: nameOf(paths[i]), ...error } : error;
      console.error(formatProblem(result.error, 'error'));
    });
  }
  const failed = results.filter(({ error }) => error).length;
  if (args.has('json')) console.log(printableJson(isBatch ? results : results[0]));
  if (isBatch && !args.has('quiet'))
    console.error(
      `Converted ${results.length - failed} of ${results.length} files${failed ? `; ${failed} failed` : ''}.`,
    );
  return failed > 0 ? 1 : 0;
}
