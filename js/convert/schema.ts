// The options of edits and conversions, with every rule that can be checked before an input is opened.
import { ArgumentError, expectArgument } from '../runtime/errors.js';
import { adviseOn } from '../runtime/option-advice.js';
import { areNumbers, either, fields, listOf, numbers, positive, range, wholeRange } from '../runtime/rules.js';
import { BOOLEAN, checkFields, type IgnoredKey, type Rule, rule, type Schema, STRING } from '../runtime/schema.js';
import { isObject } from '../runtime/values.js';
import { FILE_TYPES } from '../splat/file-types.js';
import { MAX_LEVELS } from '../splat/formats/lod-index.js';
import { READ_SCHEMA } from '../splat/schema.js';
import type { Bounds, GaussiansInput, SplatFileType } from '../splat/types.js';
import type {
  ColumnFilter,
  DropFloatersOptions,
  Edit,
  EditedSource,
  EditOptions,
  MergeOptions,
  SceneSource,
  SimplifyOptions,
  SourceOptions,
  Sphere,
  StraightenOptions,
  WorkOptions,
} from './edit-types.js';
import type { VoxelOptions } from './survey-types.js';
import type {
  ConvertSplatsOptions,
  FileOptions,
  SogOptions,
  StreamedSogOptions,
  TargetOptions,
} from './write-types.js';

/** The greatest opacity that SOG version 3 and the compact layout hold. */
const MAX_OPACITY = 1.5625;
const MAX_SOG_2_PALETTE = 2 ** 16;

const isNotNaN = (n: number): boolean => !Number.isNaN(n);
/** Edits are computed in 32-bit floats. */
const fitsFloat = (n: number): boolean => Number.isFinite(Math.fround(n));

const NUMBER = rule('number', 'a number', isNotNaN);
const CORNER = numbers(3, isNotNaN, 'not NaN');

const INDICES = rule('object', 'an array of whole numbers, zero or more', (list: number[]) => {
  const isList = Array.isArray(list) || (ArrayBuffer.isView(list) && 'length' in list);
  // Unlike every(), findIndex() sees the holes of an array.
  return isList && list.findIndex((index) => typeof index !== 'number' || index !== index >>> 0) < 0;
});

const BOX = fields<Bounds>({ min: CORNER, max: CORNER }, ['min', 'max'], ({ min, max }, path) => {
  const isOrdered = [0, 1, 2].every((axis) => min[axis] <= max[axis]);
  expectArgument(isOrdered, `${path} must have a min that is no greater than its max.`, path);
});

const SPHERE = fields<Sphere>({ center: numbers(3), radius: range(0, Infinity) }, ['center', 'radius']);

const REGION = either((region) => {
  const { min, center, radius } = Object(region);
  return min === undefined && (center ?? radius) !== undefined ? SPHERE : BOX;
});

const FILTER = fields<ColumnFilter>(
  { column: STRING, min: NUMBER, max: NUMBER, invert: BOOLEAN },
  ['column'],
  ({ min = -Infinity, max = Infinity }, path) =>
    expectArgument(min <= max, `${path} must have a min that is no greater than its max.`, path),
);

export const MIN_OPACITY = rule('number', 'a number, zero or more', (n: number) => n >= 0 && Number.isFinite(n));

export const FLOATERS_SCHEMA: Schema<DropFloatersOptions> = { strength: positive() };

const SCALE = rule('number', 'a positive number', (n: number) => fitsFloat(n) && Math.fround(n) > 0);

export const STRAIGHTEN_SCHEMA: Schema<StraightenOptions> = { height: SCALE };

export const MERGE_SCHEMA: Schema<MergeOptions> = {
  quality: rule('string', 'fast or best', (quality) => quality === 'fast' || quality === 'best'),
  maxOpacity: range(1, MAX_OPACITY),
};

const SIMPLIFY = fields<SimplifyOptions>(
  {
    ratio: rule('number', 'above 0, and at most 1', (n: number) => n > 0 && n <= 1),
    count: rule('number', 'a whole number, one or more', (n: number) => Number.isInteger(n) && n > 0),
    ...MERGE_SCHEMA,
  },
  [],
  ({ ratio, count }, path) =>
    expectArgument((ratio === undefined) !== (count === undefined), `${path} must be { ratio } or { count }.`, path),
);

const booleanOr = (other: Rule): Rule => either((value) => (typeof value === 'boolean' ? BOOLEAN : other));

export const EDIT_SCHEMA: Schema<Edit> = {
  keep: INDICES,
  drop: INDICES,
  crop: REGION,
  erase: REGION,
  filter: either((filter) => (Array.isArray(filter) ? listOf(FILTER) : FILTER)),
  dropInvisible: booleanOr(MIN_OPACITY),
  straighten: booleanOr(fields(STRAIGHTEN_SCHEMA)),
  scale: SCALE,
  rotate: rule(
    'object',
    'a quaternion [x, y, z, w] that is not zero',
    (quaternion: number[]) => areNumbers(quaternion, 4) && Array.from(quaternion).some((n) => n !== 0),
  ),
  translate: numbers(3, fitsFloat),
  dropFloaters: booleanOr(fields(FLOATERS_SCHEMA)),
  simplify: SIMPLIFY,
  upright: BOOLEAN,
  edits: either(() => listOf(fields<Edit>(EDIT_SCHEMA))),
};

const { signal, limits, strict, onProgress, onWarning, axes, maxShDegree, type, sourceAxes, lod } = READ_SCHEMA;
const { type: _type, ...readingSchema } = READ_SCHEMA;

const GAUSSIANS_SCHEMA: Schema<EditOptions & WorkOptions> = {
  ...{ signal, limits, strict, onProgress, onWarning, worker: BOOLEAN, allowLoss: BOOLEAN },
  ...{ ...EDIT_SCHEMA, axes, maxShDegree },
};

export const SOURCE_SCHEMA: Schema<SourceOptions> = {
  ...readingSchema,
  worker: BOOLEAN,
  sourceType: type,
};

export function isGaussians(source: unknown): source is GaussiansInput {
  return isObject(source) && ('positions' in source || 'count' in source);
}

/** A stream may also have a property named `source`, so it must be ruled out. */
const isEdited = (input: unknown): input is EditedSource =>
  isObject(input) && 'source' in input && !isGaussians(input) && !(Symbol.asyncIterator in input);

export const asEdited = (input: SceneSource | EditedSource): EditedSource =>
  isEdited(input) ? input : { source: input };

/** A source's contents are checked when it is opened. */
const SOURCE = either((source) =>
  rule(typeof source === 'string' ? 'string' : 'object', 'a splat file or Gaussians', (value) => value !== null),
);

const FILE_INPUT_SCHEMA: Schema<EditedSource> = { source: SOURCE, ...EDIT_SCHEMA, sourceType: type, sourceAxes, lod };

/** One input, with or without options of its own. */
const INPUT: Rule = {
  check(input, path, ignored) {
    if (!isEdited(input) || input.source === undefined)
      return SOURCE.check(asEdited(input as SceneSource).source, path || 'source', ignored);
    checkFields(
      input,
      isGaussians(input.source) ? { source: SOURCE, ...EDIT_SCHEMA } : FILE_INPUT_SCHEMA,
      path,
      ignored,
    );
  },
};

/** Returns a file type's rule for a setting. The rule rejects a setting that belongs only to other types. */
function settingOf(type: SplatFileType, name: keyof FileOptions): Rule {
  return {
    check(value, path, ignored) {
      const setting = FILE_TYPES[type].settings[name];
      const takers = Object.entries(FILE_TYPES).flatMap(([other, { settings }]) => (name in settings ? other : []));
      expectArgument(Boolean(setting), `${name} is a setting of ${takers.join(' and ')}, not of ${type}.`, name);
      const own = setting === true ? BOOLEAN : wholeRange(...setting);
      try {
        own.check(value, path, ignored);
      } catch (error) {
        throw new ArgumentError(`For ${type.toUpperCase()}, ${(error as Error).message}`, name);
      }
    },
  };
}

/** Returns a rule that also rejects its option unless the file is of one of these types. */
const onlyFor = (takers: SplatFileType[], written: SplatFileType, own: Rule): Rule => ({
  check(value, path, ignored) {
    expectArgument(
      takers.includes(written),
      `${path} is a setting of ${takers.join(' and ')}, not of ${written}.`,
      path,
    );
    own.check(value, path, ignored);
  },
});

export const TARGET_SCHEMA: Schema<TargetOptions> = {
  maxBytes: rule('number', 'a whole number of bytes, one or more', (n: number) => Number.isSafeInteger(n) && n > 0),
  minPsnr: range(1, 100),
  onEncoded: onProgress,
};

const targetSchema = (type: SplatFileType): Schema<TargetOptions> => ({
  ...TARGET_SCHEMA,
  maxBytes: onlyFor(['spz', 'sog'], type, TARGET_SCHEMA.maxBytes),
  minPsnr: onlyFor(['spz', 'sog'], type, TARGET_SCHEMA.minPsnr),
});

const sogSchema = (type: SplatFileType): Schema<SogOptions> => ({
  version: settingOf(type, 'version'),
  paletteSize: settingOf(type, 'paletteSize'),
  fullPrecision: onlyFor(['sog'], type, BOOLEAN),
});

const fileSchema = (written: SplatFileType): Schema<FileOptions> => ({
  type,
  ...sogSchema(written),
  ...targetSchema(written),
  linearOpacity: settingOf(written, 'linearOpacity'),
  inriaLayout: settingOf(written, 'inriaLayout'),
  plyAxes: settingOf(written, 'plyAxes'),
  shBits: settingOf(written, 'shBits'),
  compressionLevel: settingOf(written, 'compressionLevel'),
});

export const STREAMED_SOG_SCHEMA: Schema<StreamedSogOptions> = {
  ...GAUSSIANS_SCHEMA,
  ...SOURCE_SCHEMA,
  ...sogSchema('sog'),
  ...MERGE_SCHEMA,
  environment: either((environment) => (environment === false ? BOOLEAN : INPUT)),
  levels: rule('string', "'auto'", (levels) => levels === 'auto'),
  leafSplats: wholeRange(16, 2 ** 26),
  fileSplats: wholeRange(16, 2 ** 26),
};

const { axes: _axes, maxShDegree: _degree, allowLoss: _loss, ...voxelSourceSchema } = SOURCE_SCHEMA;

export const VOXEL_SCHEMA: Schema<VoxelOptions> = { ...EDIT_SCHEMA, ...voxelSourceSchema, voxelSize: SCALE };

/** The options for each kind of output. For a single file, they depend on its type. */
export const PRODUCT_SCHEMAS = {
  gaussians: () => GAUSSIANS_SCHEMA,
  'whole-file': (type: SplatFileType) => ({ ...GAUSSIANS_SCHEMA, ...fileSchema(type) }),
  file: (type: SplatFileType): Schema<ConvertSplatsOptions> => ({
    ...GAUSSIANS_SCHEMA,
    ...SOURCE_SCHEMA,
    ...fileSchema(type),
  }),
  'sog-folder': () => ({ ...GAUSSIANS_SCHEMA, ...SOURCE_SCHEMA, ...sogSchema('sog'), ...TARGET_SCHEMA }),
  'streamed-sog': () => STREAMED_SOG_SCHEMA,
  voxels: () => VOXEL_SCHEMA,
};

export type ConvertProduct = keyof typeof PRODUCT_SCHEMAS;

type Inputs = readonly (SceneSource | EditedSource)[];
type UncheckedOptions = Partial<FileOptions> & Omit<StreamedSogOptions, 'environment'> & { environment?: unknown };

/** Leaves out the options that a schema lacks. Each has caused a warning, and must have no effect. */
export const knownOptions = <Given extends object>(options: Given, schema: object): Partial<Given> =>
  Object.fromEntries(Object.keys(schema).map((key) => [key, Reflect.get(options, key)])) as Partial<Given>;

function refuseTogether(holds: unknown, option: string, conflict: string, message: string): void {
  if (holds) throw Object.assign(new ArgumentError(message, option), { conflict });
}

/** Checks the settings that limit each other. */
function checkSettings(written: SplatFileType, options: UncheckedOptions): void {
  const { version, paletteSize = 1, compressionLevel, plyAxes, axes = 'RDF', inriaLayout, linearOpacity } = options;
  refuseTogether(
    inriaLayout && linearOpacity,
    'inriaLayout',
    'linearOpacity',
    'inriaLayout cannot be combined with linearOpacity.',
  );
  const target = options.maxBytes === undefined ? 'minPsnr' : 'maxBytes';
  for (const fixed of ['shBits', 'fullPrecision'] as const) {
    refuseTogether(options[target] && options[fixed], fixed, target, `${fixed} cannot be combined with ${target}.`);
  }
  refuseTogether(plyAxes && axes !== 'RDF', 'plyAxes', 'axes', 'With plyAxes, axes must be RDF.');
  refuseTogether(
    written === 'spz' && version === 3 && compressionLevel !== undefined,
    'compressionLevel',
    'version',
    'SPZ has no compressionLevel if version is 3.',
  );
  refuseTogether(
    paletteSize > MAX_SOG_2_PALETTE && version !== 3,
    'paletteSize',
    'version',
    `paletteSize must be at most ${MAX_SOG_2_PALETTE}, unless version is 3.`,
  );
}

/** Levels that the caller supplies are written as they are, so no edit may reduce them. */
function refuseThinning({ simplify, dropFloaters, edits = [] }: Edit): void {
  const option = simplify ? 'simplify' : 'dropFloaters';
  refuseTogether(
    simplify || dropFloaters,
    option,
    'levels',
    `A streamed SOG takes ${option} only if levels is 'auto'.`,
  );
  edits.forEach(refuseThinning);
}

/**
 * Throws an `ArgumentError` for any wrong input or option, and gives `onWarning` an `unknown-option` warning for each key
 * that will be ignored. It reads nothing. `schema` replaces the product's own, for a function that takes more options.
 */
export function checkConvertOptions(
  product: ConvertProduct,
  inputs: Inputs,
  options: UncheckedOptions,
  schema?: Record<string, Rule>,
): void {
  expectArgument(isObject(options as unknown), 'Options must be an object.');
  const isFile = product === 'file' || product === 'whole-file';
  if (isFile) type.check(options.type, 'type', []);
  const written = isFile ? (options.type as SplatFileType) : 'sog';
  const used = schema ?? PRODUCT_SCHEMAS[product](written);
  const ignored: IgnoredKey[] = checkFields(options, used);
  if (product !== 'gaussians') checkSettings(written, knownOptions(options, used));

  expectArgument(
    Array.isArray(inputs as unknown) && inputs.length > 0,
    'The inputs must be an array of at least one scene.',
  );
  for (const input of inputs) INPUT.check(input, '', ignored);
  const edited = inputs.map(asEdited);
  expectArgument(
    (product !== 'gaussians' && product !== 'whole-file') || edited.every(({ source }) => isGaussians(source)),
    'Gaussians must be an object with count, positions, rotations, scales, colors and opacities.',
  );
  if (product === 'streamed-sog' && options.levels !== 'auto') {
    expectArgument(inputs.length <= MAX_LEVELS, `A streamed SOG has at most ${MAX_LEVELS} levels.`);
    [options, ...edited, asEdited(options.environment as SceneSource)].forEach(refuseThinning);
  }
  adviseOn(ignored, options.onWarning);
}
