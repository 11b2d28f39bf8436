// Every flag. Parsing, checking, the help and the names in messages all come from these tables.
import type { SourceOptions } from '../convert/edit-types.js';
import { PLACED_CAMERA_SCHEMA, RENDER_SCHEMA } from '../convert/picture-schema.js';
import {
  EDIT_SCHEMA,
  FLOATERS_SCHEMA,
  MIN_OPACITY,
  SOURCE_SCHEMA,
  STRAIGHTEN_SCHEMA,
  STREAMED_SOG_SCHEMA,
  TARGET_SCHEMA,
  VOXEL_SCHEMA,
} from '../convert/schema.js';
import type { ColumnFilter, SimplifyOptions } from '../node/index.js';
import { PUBLISH_SCHEMA } from '../publish/schema.js';
import { wholeRange } from '../runtime/rules.js';
import { LIMIT, type Rule, rule, STRING } from '../runtime/schema.js';
import { FILE_TYPES } from '../splat/file-types.js';
import { type Flag, type FlagGroup, toNumber, toNumbers } from './arguments.js';

type FlagEntry = string | [help: string, details: Partial<Flag>];

/**
 * Each key is a flag's name, followed by the placeholder of its value. Unless its entry says otherwise, a flag sets the
 * option of the same name if `schema` has one, and takes that option's rule. `within` names the object that holds those.
 */
function group(
  title: string,
  schema: Record<string, Rule>,
  entries: Record<string, FlagEntry>,
  within = '',
): FlagGroup {
  const flags = Object.entries(entries).map(([usage, entry]): Flag => {
    const [name, placeholder] = usage.split(' ');
    const [help, details] = typeof entry === 'string' ? [entry] : entry;
    const key = details?.option ?? name.replace(/^no-/, '').replace(/-(.)/g, (_, letter) => letter.toUpperCase());
    const fromSchema = key in schema && { option: within + key, rule: details?.rule ?? schema[key] };
    return { name, placeholder, help, ...details, ...fromSchema };
  });
  return { title, flags };
}

const box = (option: string): Partial<Flag> => ({
  option,
  takes: 'the minimum corner first, then the maximum, as six numbers',
  parse: (text) => ({ min: toNumbers(text).slice(0, 3), max: toNumbers(text).slice(3) }),
});

const sphere = (option: string): Partial<Flag> => ({
  option,
  takes: 'a centre, then a radius of zero or more, as four numbers',
  parse: (text) => ({ center: toNumbers(text).slice(0, -1), radius: toNumbers(text).at(-1) }),
});

/** Three numbers are degrees about the fixed X, Y and Z axes, in that order. */
function parseRotation(text: string): number[] {
  const numbers = toNumbers(text);
  if (numbers.length !== 3) return numbers;
  const [[sx, cx], [sy, cy], [sz, cz]] = numbers.map((d) => [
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

/** `size=..0.5`, `opacity=0.1..0.9`, `segment_id=3` or `segment_id!=3`. */
function parseFilter(text: string): ColumnFilter | undefined {
  const [, column, not, range = ''] = /^(.+?)(!?)=(.+)$/.exec(text) ?? [];
  const [min, max = min, ...more] = range.split('..');
  if (more.length > 0) return undefined;
  return { column, min: toNumber(min || '-inf'), max: toNumber(max || 'inf'), invert: not === '!' };
}

const parseAmount = (text: string): SimplifyOptions =>
  text.endsWith('%') ? { ratio: toNumber(text.slice(0, -1)) / 100 } : { count: toNumber(text) };

/** A size such as 500000, 500KB or 2.5MB. The units are powers of 1,000. */
const SIZE: Partial<Flag> = {
  takes: 'a size such as 500000, 500KB or 2.5MB',
  parse(text) {
    const [, number, unit] = /^(.*?)\s*([kmg]?b|)$/is.exec(text) as string[];
    return Math.round(toNumber(number) * 1000 ** (['kb', 'mb', 'gb'].indexOf(unit.toLowerCase()) + 1));
  },
};

/** A shell treats a bare # as the start of a comment, so the # is optional. */
const parseColor = (text: string): unknown =>
  text.includes(',') ? toNumbers(text) : text.replace(/^(?=[\da-f]+$)/i, '#');

const TYPE_NAMES = Object.keys(FILE_TYPES).sort().join(', ');
const FORCE: FlagEntry = ['Overwrite files that exist', { short: 'f' }];

export const READING = group('Reading', SOURCE_SCHEMA, {
  'source-type TYPE': "The input's type, for a .splat or .ksplat under another name",
  'source-axes XYZ': "Where the input's X, Y and Z really point: RDF (right, down, forward), RUB (Y up), RFU (Z up)",
  'gltf-scale KIND': "linear or log: how a glTF stores its splats' scales; default: detected",
  'ply-values KIND': 'linear or standard (logs and logits): how a PLY stores sizes and opacities; default: detected',
  'lod N': 'The level to read from a scene.json or a lod-meta.json; default: the finest, which is 0',
  'no-environment': 'Leave out the environment (the distant backdrop) of a lod-meta.json',
  'root FOLDER': "The folder that an input's other files must be in; default: the input's folder",
  'max-splats N': [
    'Raise the limit of 67,108,864 splats, or of a billion for levels',
    { option: 'limits.splats', rule: LIMIT },
  ],
  strict: "Fail if a file breaks its format's rules, even if it can be read",
  quiet: ['No progress bar and no summary', { short: 'q' }],
});

export const EDITS = group(
  "Edits, in the first input's coordinates unless you add --upright. A step applies them in this order",
  EDIT_SCHEMA,
  {
    'crop x,y,z,X,Y,Z': ['Keep the splats in a box, given as minimum and maximum; "inf" is allowed', box('crop')],
    'crop-sphere X,Y,Z,R': ['Keep the splats whose centres are within R of a point', sphere('crop')],
    'erase x,y,z,X,Y,Z': ['Drop the splats in a box', box('erase')],
    'erase-sphere X,Y,Z,R': ['Drop the splats in a sphere', sphere('erase')],
    'filter COLUMN=A..B': [
      'Keep splats with a value in this range: size=..0.5, y=0.., segment_id!=3',
      { parse: parseFilter, repeats: true, takes: 'COLUMN=MIN..MAX, COLUMN=VALUE or COLUMN!=VALUE, as in size=..0.5' },
    ],
    'drop-invisible': 'Drop invalid splats, and those with an opacity under 1/255',
    'min-opacity A': ['Like --drop-invisible, with this threshold', { option: 'dropInvisible', rule: MIN_OPACITY }],
    straighten: 'Stand the scene upright, with its ground level at y = 0, and centre it',
    'height H': [
      'Like --straighten, and scale the subject to this height',
      { option: 'straighten.height', rule: STRAIGHTEN_SCHEMA.height },
    ],
    'scale S': 'Scale about the origin',
    'rotate X,Y,Z': [
      'Rotate by degrees about X, then Y, then Z; or give a quaternion x,y,z,w',
      { parse: parseRotation, takes: 'three angles, or a quaternion that is not zero' },
    ],
    'translate X,Y,Z': 'Move the scene',
  },
);

export const THINNING = group(
  'Reducing splats. These run last, or at the end of their step if --then follows',
  STREAMED_SOG_SCHEMA,
  {
    'drop-floaters': 'Drop splats that hang in the air, alone or in small clumps',
    'floater-strength S': [
      'Like --drop-floaters; 2 drops more, 0.5 drops fewer; default: 1',
      { option: 'dropFloaters.strength', rule: FLOATERS_SCHEMA.strength },
    ],
    'simplify AMOUNT': [
      'Merge the splats down to a share such as 25%, or to a count',
      { parse: parseAmount, takes: 'a percentage such as 25%, or a count such as 50000' },
    ],
    'quality KIND': 'fast (default), or best to refit merged splats to pictures of the original',
    'max-opacity A': 'The maximum for a merged splat: 1 (default), or up to 1.5625 in PLY and SOG 3',
  },
);

export const STEPS = group(
  'Steps, which run in command-line order',
  {},
  {
    'for INPUT': 'Start a step that edits only this input, given by name or by position from 1',
    // biome-ignore lint/suspicious/noThenProperty: it is the name of a flag, and no function
    then: 'Start another step that edits the whole scene',
  },
);

export const SCENE = group('For the whole scene', STREAMED_SOG_SCHEMA, {
  upright: "Read the edits' coordinates as the viewer shows them, with Y up. It does not turn the scene",
  'max-sh-degree N': 'Drop SH above this degree',
  'allow-loss': 'Continue even if the result would look different, or overwrite an input and lose data',
});

const TREE = {
  'environment FILE': ['A scene that is drawn at every level', { rule: STRING }],
  'leaf-splats N': 'Splats in a leaf, the smallest part with its own level (default 8192)',
  'file-splats N': 'Splats in a file (default 262144)',
} satisfies Record<string, FlagEntry>;

/** The range of a setting depends on the type, so it is checked once that is known. */
const SETTING = rule('number', 'a whole number', Number.isInteger);
const SETTINGS_SCHEMA = Object.fromEntries(
  Object.values(FILE_TYPES).flatMap(({ settings }) => Object.keys(settings).map((name) => [name, SETTING])),
);

export const CONVERT = group(
  'Options',
  { type: SOURCE_SCHEMA.sourceType, axes: SOURCE_SCHEMA.axes },
  {
    force: FORCE,
    'type TYPE': [`${TYPE_NAMES}; overrides OUT's ending`, { takes: `one of ${TYPE_NAMES}` }],
    'output OUT': ['The output; all other files are then inputs', { short: 'o', excludes: 'each' }],
    'each FOLDER': ['Convert each input on its own, into this folder', { needs: 'type', excludes: 'for' }],
    json: 'Print the result, or the error, as JSON',
    sparse: 'glTF: store accessors sparse wherever that is smaller',
    'axes XYZ': "Write these axes instead of the type's conventional ones",
  },
);

export const SETTINGS = group('Types', SETTINGS_SCHEMA, {
  'format-version N': ['SPZ: 4 (default) or 3. SOG: 2, or 3 where the scene needs it', { option: 'version' }],
  'compression-level N': 'SPZ 4: 1 to 22 (default 3). .ksplat: 0, 1 (default) or 2',
  'sh-bits N': 'SPZ: bits kept of each SH value, 1 to 8',
  'ply-axes': "SPZ: write PLY's axes and no record of them, for Babylon and splat-transform",
  'palette-size N': 'SOG: the maximum number of entries in the SH palette',
  'linear-opacity': 'PLY: always add opacity_linear, which stores opacities above 1',
  'no-linear-opacity': 'PLY: never add opacity_linear',
  'inria-layout': "PLY: the original trainer's 62 floats and nothing else",
});

export const COMPRESSION = group(
  'Compression',
  { ...TARGET_SCHEMA, fullPrecision: STREAMED_SOG_SCHEMA.fullPrecision },
  {
    'max-bytes SIZE': ['SOG, SPZ: write the best-looking file of at most this size, such as 500KB', SIZE],
    'min-psnr DB': 'SOG, SPZ: write the smallest file with this PSNR in close views; 40 is hard to tell apart',
    'full-precision': 'SOG: keep values as exact as the format allows, even where that does not show',
  },
);

export const LEVELS = group('Streamed SOG', STREAMED_SOG_SCHEMA, {
  'levels KIND': 'auto: merge the inputs and generate levels, which is the default for one input',
  ...TREE,
});

export const VOXELS = group('Collision voxels', VOXEL_SCHEMA, {
  'voxel-size S': 'The side of a voxel; default: 4 cm in a room, more in a large scene',
});

export const PUBLISH = group('Options', PUBLISH_SCHEMA, {
  force: FORCE,
  'title TEXT': "The page's title; default: the name of the first input",
  'credit TEXT': 'Shown in a corner of the page, such as an author and a licence',
  'background COLOUR': ['rrggbb, of the page and the poster; default: 14161f', { parse: parseColor }],
  'auto-rotate': 'Rotate the scene while the visitor is idle',
  inside: 'Treat the scene as a place, which the visitor starts inside',
  'no-inside': 'Treat the scene as an object, which the visitor orbits',
  'max-bytes SIZE': ["The most that a visitor downloads besides the viewer's code, such as 5MB", SIZE],
  'full-precision': 'Keep values as exact as SOG allows, even where that does not show',
  'palette-size N': ["The maximum number of entries in each file's SH palette", { rule: SETTING }],
  ...TREE,
});

const needs = 'camera-position';
const PLACE = {
  'camera-position X,Y,Z': ['Default: in front of an object, or inside a place', { option: 'position' }],
  'camera-target X,Y,Z': ['Default: the middle of the scene', { option: 'target', needs }],
} satisfies Record<string, FlagEntry>;

export const START_CAMERA = group(
  'Start camera, with the scene upright and Y up',
  PLACED_CAMERA_SCHEMA,
  {
    ...PLACE,
    'fov DEGREES': "Across the screen's shorter side; default: 45, or 65 inside a place",
  },
  'camera.',
);

export const CAMERA = group(
  'Camera, with the scene upright and Y up',
  PLACED_CAMERA_SCHEMA,
  {
    ...PLACE,
    'camera-up X,Y,Z': ['Default: 0,1,0', { option: 'up', needs }],
    'fov DEGREES': ['The vertical field of view; default: 45, or 65 inside a place', { excludes: 'orthographic' }],
    'orthographic HEIGHT': [
      "No perspective; the picture is this high, in the scene's units",
      { option: 'orthographicHeight', needs },
    ],
  },
  'camera.',
);

export const PICTURE = group('Picture', RENDER_SCHEMA, {
  'width N': 'In pixels',
  'height N': 'In pixels. If only one side is given, the aspect ratio is kept',
  'background COLOUR': ['rrggbb, rrggbbaa, transparent, or r,g,b,a from 0 to 1; default: black', { parse: parseColor }],
  inside: ['Treat the scene as a place, and view it from inside', { excludes: 'camera-position' }],
  'no-inside': ['Treat the scene as an object, and view it from outside', { excludes: 'camera-position' }],
});

export const RENDER = group('Options', {}, { force: FORCE });

export const COMPARE = group(
  'Options',
  {},
  {
    'side-by-side PNG': ['Write the worst view: ORIGINAL, OTHER, and their difference times eight', { rule: STRING }],
    force: FORCE,
    json: 'Print { psnr, ssim, close, far }; a psnr is null if the pictures are the same',
  },
);

export const INFO = group(
  'Options',
  {},
  {
    json: 'Print the report as JSON',
    'no-loss': "Skip measuring the layouts' errors, which takes most of the time",
  },
);

export const VIEW = group(
  'Options',
  {},
  {
    edit: "Edit a site's start, views, hotspots and limits, and save them in its scene.json",
    'port N': ['Default: any free port', { rule: wholeRange(0, 65535) }],
  },
);

/** The options that the flags of `READING` set. */
export type Reading = Omit<SourceOptions, 'onProgress'>;
