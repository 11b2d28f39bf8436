// The options of renderSplats, compareSplats and surveySplats.
import { cross, distance, length, normalize, subtract } from '../math/matrix.js';
import { expectArgument } from '../runtime/errors.js';
import { adviseOn } from '../runtime/option-advice.js';
import { areNumbers, either, fields, listOf, numbers, positive, wholeRange } from '../runtime/rules.js';
import { BOOLEAN, checkFields, oneOf, type Rule, rule, type Schema } from '../runtime/schema.js';
import { READ_SCHEMA } from '../splat/schema.js';
import type {
  CompareSplatsOptions,
  MatrixCamera,
  PictureCamera,
  PlacedCamera,
  RenderImageOptions,
  RenderSplatsOptions,
} from './picture-types.js';
import type { SurveyOptions } from './survey-types.js';

const MAX_SIDE = 16384;
const MAX_WEBP_SIDE = 16383;

export interface Size {
  width: number;
  height: number;
}

/** The default size of a picture, and the minimum length of a side. */
type SizeRules = Size & { minSide: number };

export const RENDER_SIZE: SizeRules = { width: 1280, height: 720, minSide: 1 };
/** The minimum side is the size of SSIM's window. */
export const COMPARE_SIZE: SizeRules = { width: 768, height: 768, minSide: 11 };

export const PLACED_CAMERA_SCHEMA: Schema<PlacedCamera> = {
  position: numbers(3),
  target: numbers(3),
  up: numbers(3),
  fov: rule('number', 'between 0 and 180 degrees', (fov: number) => fov > 0 && fov < 180),
  orthographicHeight: positive(),
};

export function checkLineOfSight({ position, target, up }: PlacedCamera, path: string): void {
  const [targetPath, upPath] = [`${path}.target`, `${path}.up`];
  expectArgument(!target || distance(position, target) > 0, `${targetPath} must differ from its position.`, targetPath);
  const across = up && (target ? cross(up, normalize(subtract(target, position))) : up);
  expectArgument(!across || length(across) > 0, `${upPath} must not be parallel to the line of sight.`, upPath);
}

const PLACED_CAMERA = fields<PlacedCamera>(PLACED_CAMERA_SCHEMA, ['position'], checkLineOfSight);
/** The renderer's camera is accepted as it is, so the keys that a picture does not use are allowed. */
const ANY: Rule = { check() {} };
const RENDERER_ONLY = { x: ANY, y: ANY, colorSpace: ANY, id: ANY, head: ANY };
const MATRIX_CAMERA = fields<MatrixCamera>(
  {
    view: numbers(16),
    projection: numbers(16),
    width: positive(),
    height: positive(),
    depthRange: numbers(2),
    ...RENDERER_ONLY,
  },
  ['view', 'projection'],
);
export const CAMERA = either((camera) => ('view' in Object(camera) ? MATRIX_CAMERA : PLACED_CAMERA));

const COLOR = "three or four numbers from 0 to 1, '#rrggbb', '#rrggbbaa' or 'transparent'";
const COLOR_NAME = rule(
  'string',
  COLOR,
  (text: string) => /^#([\da-f]{2}){3,4}$/i.test(text) || text === 'transparent',
);
const COLOR_VALUES = rule('object', COLOR, (rgba) => [3, 4].some((n) => areNumbers(rgba, n, (v) => v >= 0 && v <= 1)));

const { axes: _axes, allowLoss: _loss, ...readingSchema } = READ_SCHEMA;

export const SURVEY_SCHEMA: Schema<SurveyOptions> = {
  ...readingSchema,
  worker: BOOLEAN,
  inside: BOOLEAN,
  fov: PLACED_CAMERA_SCHEMA.fov,
};

const pictureSchema = ({ minSide }: SizeRules) => ({
  ...SURVEY_SCHEMA,
  width: wholeRange(minSide, MAX_SIDE),
  height: wholeRange(minSide, MAX_SIDE),
  background: either((color) => (typeof color === 'string' ? COLOR_NAME : COLOR_VALUES)),
});

export const RENDER_SCHEMA: Schema<RenderImageOptions> = {
  ...pictureSchema(RENDER_SIZE),
  camera: CAMERA,
  encoding: oneOf('png', 'webp'),
};

const COMPARE_SCHEMA: Schema<CompareSplatsOptions> = {
  ...pictureSchema(COMPARE_SIZE),
  cameras: listOf(CAMERA),
  sideBySide: BOOLEAN,
};

/** A missing side keeps the aspect ratio of the camera's own size, or else of the default size. */
export function pictureSize(given: Partial<Size>, camera: PictureCamera | undefined, defaults: SizeRules): Size {
  const { width: baseWidth = defaults.width, height: baseHeight = defaults.height } =
    camera && 'view' in camera ? camera : {};
  const scaled = (side: number, by: number): number => Math.max(defaults.minSide, Math.round(side * by));
  const { width = given.height === undefined ? baseWidth : scaled(baseWidth, given.height / baseHeight) } = given;
  return { width, height: given.height ?? scaled(baseHeight, width / baseWidth) };
}

/** Throws an `ArgumentError` for a wrong option, and warns of unknown keys. */
export function checkRenderOptions(options: RenderSplatsOptions | RenderImageOptions): void {
  const ignored = checkFields(options, RENDER_SCHEMA);
  const size = pictureSize(options, options.camera, RENDER_SIZE);
  checkFields(size, RENDER_SCHEMA);
  const fits = options.encoding !== 'webp' || Math.max(size.width, size.height) <= MAX_WEBP_SIDE;
  expectArgument(fits, `A WebP has at most ${MAX_WEBP_SIDE} pixels on a side. Write a PNG instead.`, 'encoding');
  adviseOn(ignored, options.onWarning);
}

/** Throws an `ArgumentError` for a wrong option, and warns of unknown keys. */
export function checkCompareOptions(options: CompareSplatsOptions): void {
  const ignored = checkFields(options, COMPARE_SCHEMA);
  expectArgument(options.cameras?.length !== 0, 'cameras must have at least one camera.', 'cameras');
  checkFields(pictureSize(options, options.cameras?.[0], COMPARE_SIZE), COMPARE_SCHEMA);
  adviseOn(ignored, options.onWarning);
}
