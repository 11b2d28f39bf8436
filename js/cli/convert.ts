import { basename, dirname, join, sep } from 'node:path';
import {
  type ConvertSplatsOptions,
  type EditOptions,
  type LoadOptions,
  loadGltf,
  type Source,
  type SplatFileType,
  type Vec3,
  type WrittenFile,
  writeStreamedSog,
} from '../node/index.js';
import { localPath } from '../node/local-file.js';
import { FILE_TYPES, writeFile } from '../splat/write/file.js';
import { runWriter } from '../splat/write/writer.js';
import { Arguments, READING_FLAGS, readingOptions, SWITCH, TEXT, UsageError } from './arguments.js';
import { expectLevels, isModel, rereadable } from './inputs.js';
import { Output } from './output.js';
import { formatBytes, printable, warn, withProgress } from './terminal.js';

const EDIT_FLAGS = {
  crop: TEXT,
  'drop-invisible': SWITCH,
  'min-opacity': TEXT,
  scale: TEXT,
  rotate: TEXT,
  translate: TEXT,
  axes: TEXT,
  'max-sh-degree': TEXT,
};

/** What can be written: a splat file type, a SOG as loose files, a streamed SOG, or a repacked glTF. */
type Kind = SplatFileType | 'sog-folder' | 'streamed-sog' | 'model';

const SOG_KINDS: Kind[] = ['sog', 'sog-folder', 'streamed-sog'];

/** Flags that only some kinds of output take. */
const KIND_FLAGS = {
  'format-version': { ...TEXT, kinds: ['spz', ...SOG_KINDS] },
  'compression-level': { ...TEXT, kinds: ['spz', 'ksplat'] },
  'sh-bits': { ...TEXT, kinds: ['spz'] },
  'palette-size': { ...TEXT, kinds: SOG_KINDS },
  'linear-opacity': { ...SWITCH, kinds: ['ply'] },
  'no-linear-opacity': { ...SWITCH, kinds: ['ply'] },
  environment: { ...TEXT, kinds: ['streamed-sog'] },
  'leaf-splats': { ...TEXT, kinds: ['streamed-sog'] },
  'file-splats': { ...TEXT, kinds: ['streamed-sog'] },
  sparse: { ...SWITCH, kinds: ['model'] },
};

const FLAGS = {
  ...READING_FLAGS,
  ...EDIT_FLAGS,
  ...KIND_FLAGS,
  force: { ...SWITCH, short: 'f' },
  type: TEXT,
};

type Flag = keyof typeof FLAGS;

const SPLAT_FLAGS = [...Object.keys(EDIT_FLAGS), 'source-type', 'source-axes', 'gltf-scale', 'ply-values'] as Flag[];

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
  const splatFlag = SPLAT_FLAGS.find((flag) => args.has(flag));
  if (kind === 'model' && splatFlag) throw new UsageError(`--${splatFlag} is for splats, and this glTF has none.`);
  if (args.has('linear-opacity') && args.has('no-linear-opacity'))
    throw new UsageError('--linear-opacity and --no-linear-opacity contradict each other.');
  for (const [flag, { kinds }] of Object.entries(KIND_FLAGS)) {
    if (!args.has(flag as Flag) || (kinds as string[]).includes(kind)) continue;
    const what = flag === 'sparse' ? 'is for one glTF without splats, written as .glb' : `does not apply to "${path}"`;
    throw new UsageError(`--${flag} ${what}.`);
  }
}

/** About X, then Y, then Z, which stay where they are. */
function quaternionOf(degrees: number[]): EditOptions['rotate'] {
  const [[sx, cx], [sy, cy], [sz, cz]] = degrees.map((d) => [
    Math.sin((d * Math.PI) / 360),
    Math.cos((d * Math.PI) / 360),
  ]);
  return [
    sx * cy * cz - cx * sy * sz,
    cx * sy * cz + sx * cy * sz,
    cx * cy * sz - sx * sy * cz,
    cx * cy * cz + sx * sy * sz,
  ];
}

function splatOptions(args: Arguments<Flag>): Omit<ConvertSplatsOptions, 'type'> {
  const crop = args.numbers('crop', 6);
  const rotate = args.numbers('rotate', 3, 4);
  return {
    ...readingOptions(args),
    crop: crop && { min: crop.slice(0, 3) as Vec3, max: crop.slice(3) as Vec3 },
    dropInvisible: args.number('min-opacity') ?? args.has('drop-invisible'),
    scale: args.number('scale'),
    rotate: rotate?.length === 3 ? quaternionOf(rotate) : (rotate as EditOptions['rotate']),
    translate: args.numbers('translate', 3) as Vec3 | undefined,
    axes: args.axes('axes'),
    maxShDegree: args.number('max-sh-degree'),
    version: args.number('format-version') as ConvertSplatsOptions['version'],
    compressionLevel: args.number('compression-level'),
    shBits: args.number('sh-bits'),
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
  watching: LoadOptions,
): AsyncGenerator<WrittenFile> {
  const options = { ...splatOptions(args), ...watching };
  if (kind === 'model') {
    const gltf = await loadGltf(inputs[0], { ...watching, root: options.root, strict: options.strict });
    yield { path: name, bytes: await gltf.toGlb({ sparse: args.has('sparse') ?? false }) };
  } else if (kind === 'streamed-sog') {
    const [leafSplats, fileSplats] = [args.number('leaf-splats'), args.number('file-splats')];
    const environment = args.text('environment') ?? (args.has('no-environment') ? false : undefined);
    yield* writeStreamedSog(inputs, { ...options, environment, leafSplats, fileSplats });
  } else if (kind === 'sog-folder') {
    const { folderWriter } = await import('../splat/write/sog.js');
    yield* runWriter(inputs, options, folderWriter(options));
  } else {
    // This is convertSplats without its ReadableStream, whose code Node takes a noticeable time to load.
    for await (const bytes of writeFile(inputs, { ...options, type: kind })) yield { path: name, bytes };
  }
}

export async function run(argv: string[]): Promise<number> {
  const args = new Arguments(argv, FLAGS);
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
  const output = new Output(args.has('force') ?? false);
  output.check(target);
  try {
    await withProgress(args.has('quiet'), 'writing', async (onProgress) => {
      const watching = { onProgress, onWarning: warn };
      for await (const { path, bytes } of produce(kind, inputs, basename(target), args, watching)) {
        // The SOG writers name their main file in lower case, whatever was asked for.
        output.write(path === basename(target).toLowerCase() ? target : join(dirname(target), path), bytes);
      }
    });
    output.commit();
  } finally {
    output.discard();
  }
  if (!args.has('quiet')) console.error(printable(`Wrote ${target}: ${formatBytes(output.bytes)}`));
  return 0;
}
