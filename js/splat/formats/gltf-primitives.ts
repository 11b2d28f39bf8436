// Normalises the splat primitives of a glTF, from any draft of KHR_gaussian_splatting.

import type { Gltf, GltfPrimitive } from '../../gltf/types.js';
import type { LoadContext } from '../../runtime/context.js';
import { AssetError, type Problem, quote } from '../../runtime/errors.js';
import { isObject } from '../../runtime/values.js';
import { isCount, type JsonObject } from '../containers/json.js';
import { type AttributeData, attributeData, type Wanted } from './gltf-attributes.js';

const EXTENSION = 'KHR_gaussian_splatting';
/** Draft extensions that store a whole SPZ file in a buffer view. The second predates nesting in the main extension. */
const SPZ_EXTENSIONS = [`${EXTENSION}_compression_spz_2`, 'KHR_spz_gaussian_splats_compression'];
export const SPLAT_EXTENSIONS = [EXTENSION, ...SPZ_EXTENSIONS];

/** The only value that the extension defines for each key. Other values affect only how splats are drawn. */
const DRAWING_HINTS = { projection: 'perspective', sortingMethod: 'cameraDistance' };

const MAX_SH_DEGREE = 4;
const SIGNED_TYPES = [5120, 5122];

export interface SplatAttributes extends AttributeData {
  shDegree: number;
  hasDc: boolean;
  colorComponents: number;
  hasOpacity: boolean;
  hasSignedScale: boolean;
}

export interface SplatPrimitive {
  path: string;
  count: number;
  colorSpace: 'srgb' | 'linear';
  /** The primitive's attributes, or the SPZ file that replaces them. */
  data: SplatAttributes | Uint8Array;
}

const extensionsOf = (json: unknown): JsonObject =>
  isObject(json) && isObject(json.extensions) ? json.extensions : {};

export const hasSplatExtension = (json: unknown): boolean =>
  SPLAT_EXTENSIONS.some((name) => name in extensionsOf(json));

function readAttributes(gltf: Gltf, primitive: GltfPrimitive, path: string, context: LoadContext): SplatAttributes {
  const indices = primitive.json.attributes;
  // The drafts of 2024 and mid 2025 have an underscore in place of the prefix.
  const find = (name: string): string | undefined => [`${EXTENSION}:${name}`, `_${name}`].find((key) => key in indices);
  const [rotation, scale] = ['ROTATION', 'SCALE'].map((name) => find(name) ?? `${EXTENSION}:${name}`);
  const [opacity, dc] = [find('OPACITY'), find('SH_DEGREE_0_COEF_0')];
  const color = dc ?? ('COLOR_0' in indices ? 'COLOR_0' : `${EXTENSION}:SH_DEGREE_0_COEF_0`);
  const wanted: Wanted[] = [
    ['POSITION', 'VEC3'],
    [rotation, 'VEC4'],
    [scale, 'VEC3'],
    dc ? [color, 'VEC3'] : [color, 'VEC3', 'VEC4'],
    opacity || dc ? [opacity ?? `${EXTENSION}:OPACITY`, 'SCALAR'] : null,
  ];
  let shDegree = 0;
  for (; shDegree < MAX_SH_DEGREE; shDegree++) {
    const keys = Array.from({ length: 2 * shDegree + 3 }, (_, n) => find(`SH_DEGREE_${shDegree + 1}_COEF_${n}`));
    if (!keys.every((key) => key !== undefined)) break;
    wanted.push(...keys.map((key): Wanted => [key, 'VEC3']));
  }
  const data = attributeData(gltf, primitive, wanted, path);
  if (!dc) {
    const message = `The splats have their colour in COLOR_0, as early drafts of ${EXTENSION} had.`;
    context.warn({ code: 'legacy-format', path, message });
  }
  if (Object.keys(indices).some((key) => Number(/SH_DEGREE_(\d+)_/.exec(key)?.[1]) > shDegree)) {
    const message = `SH degree ${shDegree + 1} is incomplete or not supported, so the splats stop at degree ${shDegree}.`;
    context.warn({ code: 'sh-dropped', path: `${path}/attributes`, message });
  }
  return {
    ...data,
    shDegree,
    hasDc: dc !== undefined,
    colorComponents: gltf.json.accessors?.[indices[color]]?.type === 'VEC4' ? 4 : 3,
    hasOpacity: opacity !== undefined,
    hasSignedScale: SIGNED_TYPES.includes(gltf.json.accessors?.[indices[scale]]?.componentType ?? 0),
  };
}

/** Returns the SPZ file of a compressed primitive. Other compression is an error, unless there is plain data too. */
function findSpz(gltf: Gltf, { json }: GltfPrimitive, nested: JsonObject, path: string): Uint8Array | undefined {
  const spz = SPZ_EXTENSIONS.map((name) => nested[name]).find(isObject);
  if (spz) {
    if (isCount(spz.bufferView, (gltf.json.bufferViews?.length ?? 0) - 1)) return gltf.bufferView(spz.bufferView);
    throw new AssetError('invalid-reference', `${path}/extensions`, 'The SPZ extension names no buffer view.');
  }
  const other = Object.keys(nested).find((name) => /splat.*(compression|transport)/i.test(name));
  if (other === undefined || gltf.json.accessors?.[json.attributes.POSITION]?.bufferView !== undefined)
    return undefined;
  const message = `The splats are compressed with ${quote(other)}, which splatpack does not read.`;
  throw new AssetError('unsupported-extension', `${path}/extensions`, message);
}

export function readPrimitive(
  gltf: Gltf,
  primitive: GltfPrimitive,
  path: string,
  context: LoadContext,
): SplatPrimitive {
  const extensions = extensionsOf(primitive.json);
  const extension = isObject(extensions[EXTENSION]) ? extensions[EXTENSION] : {};
  const { kernel = 'ellipse', colorSpace = 'srgb_rec709_display', quantizedPositionScale = 1 } = extension;
  const refuse = (what: string): AssetError => new AssetError('unsupported-feature', path, `${what} not supported.`);
  if (quantizedPositionScale !== 1) throw refuse('The quantizedPositionScale of a 2024 draft is');
  const { indices, vertexCount: count } = primitive;
  if (indices && (indices.count !== count || indices.array.some((index: number, i: number) => index !== i))) {
    throw refuse('Indices that pick or reorder splats are');
  }
  if (primitive.mode !== 0) context.warn({ code: 'rule-broken', path, message: 'The mode of splats must be POINTS.' });
  const unknown = (key: string, fallback: string): Problem => {
    const value = extension[key];
    const message = `The ${key} ${quote(typeof value === 'string' ? value : typeof value)} is not known, and was read as ${fallback}.`;
    return { code: 'unsupported-feature', path: `${path}/extensions/${EXTENSION}/${key}`, message };
  };
  if (kernel !== 'ellipse') context.warn(unknown('kernel', 'ellipse'));
  for (const [key, fallback] of Object.entries(DRAWING_HINTS)) {
    if ((extension[key] ?? fallback) !== fallback) context.notify(unknown(key, fallback));
  }
  const isLinear = colorSpace === 'lin_rec709_display';
  if (!isLinear && colorSpace !== 'srgb_rec709_display') context.warn(unknown('colorSpace', 'sRGB'));

  const spz = findSpz(gltf, primitive, { ...extensions, ...extensionsOf(extension) }, path);
  const data = spz ?? readAttributes(gltf, primitive, path, context);
  return { path, count, colorSpace: isLinear ? 'linear' : 'srgb', data };
}
