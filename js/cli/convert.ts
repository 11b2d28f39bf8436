import { basename, dirname, join, sep } from 'node:path';
import {
  type ConvertSplatsOptions,
  loadGltf,
  type Source,
  type SplatFileType,
  type WorkOptions,
  type WrittenFile,
} from '../node/index.js';
import { localPath } from '../node/local-file.js';
import type { Counts } from '../splat/edit/request.js';
import { run as runWriter } from '../splat/edit/run.js';
import { FILE_TYPES } from '../splat/write/file.js';
import { Arguments, FORCE_FLAG, READING_FLAGS, SWITCH, TEXT, UsageError } from './arguments.js';
import { EDIT_FLAGS, isEditToken } from './edit-flags.js';
import { expectLevels, isAmong, isModel, rereadable } from './inputs.js';
import { Output } from './output.js';
import { SCENE_FLAGS, sceneOf, treeOptions, warnOfMisplacedEdit } from './scene-flags.js';
import { levelOptions } from './simplify-flags.js';
import { formatBytes, formatCounts, printable, warn, withProgress } from './terminal.js';

/** What can be written: a splat file type, a SOG as loose files, a streamed SOG, or a repacked glTF. */
type Kind = SplatFileType | 'sog-folder' | 'streamed-sog' | 'model';

const SOG_KINDS: Kind[] = ['sog', 'sog-folder', 'streamed-sog'];

/** Flags that only some kinds of output take. */
const KIND_FLAGS = {
  'format-version': { ...TEXT, kinds: ['spz', ...SOG_KINDS] },
  'compression-level': { ...TEXT, kinds: ['spz', 'ksplat'] },
  'sh-bits': { ...TEXT, kinds: ['spz'] },
  'ply-axes': { ...SWITCH, kinds: ['spz'] },
  'inria-layout': { ...SWITCH, kinds: ['ply'] },
  'palette-size': { ...TEXT, kinds: SOG_KINDS },
  'linear-opacity': { ...SWITCH, kinds: ['ply'] },
  'no-linear-opacity': { ...SWITCH, kinds: ['ply'] },
  environment: { ...TEXT, kinds: ['streamed-sog'] },
  levels: { ...TEXT, kinds: ['streamed-sog'] },
  'leaf-splats': { ...TEXT, kinds: ['streamed-sog'] },
  'file-splats': { ...TEXT, kinds: ['streamed-sog'] },
  sparse: { ...SWITCH, kinds: ['model'] },
};

const FLAGS = {
  ...READING_FLAGS,
  ...SCENE_FLAGS,
  ...KIND_FLAGS,
  ...FORCE_FLAG,
  axes: TEXT,
  type: TEXT,
};

type Flag = keyof typeof FLAGS;

const SPLAT_FLAGS = [
  ...Object.keys(SCENE_FLAGS),
  'axes',
  'source-type',
  'source-axes',
  'gltf-scale',
  'ply-values',
] as Flag[];

function kindOfName(path: string): Kind {
  const name = basename(path).toLowerCase();
  if (name === 'meta.json') return 'sog-folder';
  if (name === 'lod-meta.json') return 'streamed-sog';
  const ending = /\.(compressed\.ply|ply|spz|splat|ksplat|sog|glb)$/.exec(name)?.[1];
  if (ending) return ending.replace('.', '-') as SplatFileType;
  const endings = '.ply, .compressed.ply, .spz, .splat, .ksplat, .sog or .glb';
  throw new UsageError(`The name "${path}" does not give a type. End it in ${endings}, or add --type.`);
}

function kindAskedFor(args: Arguments<Flag>, path: string): Kind {
  if (path === '-' || localPath(path) !== path || path.endsWith('/') || path.endsWith(sep))
    throw new UsageError(`The output must name a file, not "${path}".`);
  const type = args.text('type')?.toLowerCase() as SplatFileType | undefined;
  if (type === undefined) return kindOfName(path);
  if (FILE_TYPES.includes(type)) return type;
  throw new UsageError(`--type takes one of ${FILE_TYPES.join(', ')}, not "${type}".`);
}

function checkFlags(args: Arguments<Flag>, kind: Kind, path: string): void {
  const splatFlag = args.tokens.find(isEditToken)?.flag ?? SPLAT_FLAGS.find((flag) => args.has(flag));
  if (kind === 'model' && splatFlag) throw new UsageError(`--${splatFlag} is for splats, and this glTF has none.`);
  if (args.has('linear-opacity') && args.has('no-linear-opacity'))
    throw new UsageError('--linear-opacity and --no-linear-opacity contradict each other.');
  for (const [flag, { kinds }] of Object.entries(KIND_FLAGS)) {
    if (!args.has(flag as Flag) || (kinds as string[]).includes(kind)) continue;
    const what = flag === 'sparse' ? 'is for one glTF without splats, written as .glb' : `does not apply to "${path}"`;
    throw new UsageError(`--${flag} ${what}.`);
  }
}

function typeOptions(args: Arguments<Flag>): Omit<ConvertSplatsOptions, 'type'> {
  return {
    axes: args.axes('axes'),
    version: args.number('format-version') as ConvertSplatsOptions['version'],
    compressionLevel: args.number('compression-level'),
    shBits: args.number('sh-bits'),
    plyAxes: args.has('ply-axes'),
    inriaLayout: args.has('inria-layout'),
    paletteSize: args.number('palette-size'),
    linearOpacity: args.has('linear-opacity') ?? (args.has('no-linear-opacity') && false),
  };
}

/** The pieces of the output. A path is relative to the folder of the main file, which is named `name`. */
async function* produce(
  kind: Kind,
  inputs: Source[],
  name: string,
  args: Arguments<Flag>,
  { onCounts, ...watching }: WorkOptions & { onCounts(counts: Counts): void },
): AsyncGenerator<WrittenFile> {
  const { sources: edited, options: ofScene } = sceneOf(args, inputs, args.has('levels') ?? false);
  const options = { ...ofScene, ...typeOptions(args), ...watching };
  const extras = { onCounts, allCores: SOG_KINDS.includes(kind) };
  if (kind === 'model') {
    const gltf = await loadGltf(inputs[0], { ...watching, root: options.root, strict: options.strict });
    yield { path: name, bytes: await gltf.toGlb({ sparse: args.has('sparse') ?? false }) };
  } else if (kind === 'streamed-sog') {
    yield* runWriter(kind, edited, { ...options, ...levelOptions(args), ...treeOptions(args) }, extras);
  } else if (kind === 'sog-folder') {
    yield* runWriter(kind, edited, options, extras);
  } else {
    // This is convertSplats without its ReadableStream, whose code Node takes a noticeable time to load.
    for await (const bytes of runWriter('file', edited, { ...options, type: kind }, extras))
      yield { path: name, bytes };
  }
}

export async function run(argv: string[]): Promise<number> {
  const args = new Arguments(argv, FLAGS, EDIT_FLAGS);
  if (args.files.length < 2) throw new UsageError('Name at least one input, and then the output.');
  const inputs: Source[] = args.files.slice(0, -1);
  const target = args.files[inputs.length];
  let kind = kindAskedFor(args, target);
  if (kind === 'glb' && inputs.length === 1) {
    inputs[0] = await rereadable(args.files[0]);
    const repacks = await isModel(inputs[0]).catch((error) => {
      // Without the flag, the conversion itself reports a file that cannot be read.
      if (args.has('sparse')) throw error;
    });
    if (repacks) kind = 'model';
  }
  checkFlags(args, kind, target);
  await expectLevels(args, args.files.slice(0, -1));
  warnOfMisplacedEdit(args);
  let counts: Counts | undefined;
  const onCounts = (given: Counts): void => {
    counts = given;
  };
  const output = new Output(args.has('force') ?? false);
  output.check(target);
  try {
    await withProgress(args.has('quiet'), 'writing', async (onProgress) => {
      const watching = { onProgress, onWarning: warn, onCounts };
      for await (const { path, bytes } of produce(kind, inputs, basename(target), args, watching)) {
        // The SOG writers name their main file in lower case, whatever was asked for.
        output.write(path === basename(target).toLowerCase() ? target : join(dirname(target), path), bytes);
      }
    });
    if (counts?.written === 0 && isAmong(target, args.files.slice(0, -1))) {
      throw new Error(`The result has no splats, so the input "${target}" was left as it is.`);
    }
    output.commit();
  } finally {
    output.discard();
  }
  if (!args.has('quiet'))
    console.error(printable(`Wrote ${target}: ${formatBytes(output.bytes)}${formatCounts(counts)}`));
  return 0;
}
