// Handles PLY files that differ from what trainers write. If a header has one clear meaning, it is rewritten in the
// standard form. The messages about such files are here too, so that loading a standard PLY does not download them.

import type { LoadContext } from '../../runtime/context.js';
import { AssetError } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import { type WasmModule, withWasm } from '../../runtime/wasm.js';
import { ValueKind } from '../../wasm/formats/ply/row_decoder.js';
import type { MainModule } from '../../wasm/point_size.js';
import type { PlyFile } from '../../wasm/splat.js';
import type { ReadOptions } from '../types.js';
import type { PlyHeader } from './compressed-ply.js';

const pointSizeModule: WasmModule<MainModule> = {
  file: 'point_size.wasm',
  url: () => new URL('../../wasm/point_size.wasm', import.meta.url),
  glue: () => import('../../wasm/point_size.js'),
};

/** Rounding positions to f32 by more than this is worth a warning: a millimetre, in a scene measured in metres. */
const NOTICEABLE_ERROR = 0.001;

const SPLAT_PROPERTY = /^(?:(?:f_dc|f_rest|scale|rot)_\d+|opacity|opacity_linear|filter_3d)$/;
/** CloudCompare puts `scalar_` before each property that it does not know, and converters for it put `scal_`. */
const EDITOR_PREFIXES = /^(?:scal(?:ar)?_)+/;
/** The properties that distinguish splats from points. Flat splats have no `scale_2`. */
const SHAPE_PROPERTIES = ['rot_0', 'rot_1', 'rot_2', 'rot_3', 'scale_0', 'scale_1'];
const POSITION_PROPERTIES = ['x', 'y', 'z'];
/** Families of properties whose values are small and often negative, so a whole family of integers is suspect. */
const FAMILIES = ['f_dc_', 'f_rest_', 'scale_', 'rot_'];

/** Names and types are in lower case. */
interface Property {
  line: number;
  type: string;
  name: string;
}

interface Outline {
  isAscii: boolean;
  /** The scalar properties of the element `vertex`. */
  vertex: Property[];
  /** The number of rows of each element. */
  rows: Map<string, number>;
}

/** Errors in the header are left for the C++ parser to report. */
function outlineOf(lines: readonly string[]): Outline {
  const outline: Outline = { isAscii: false, vertex: [], rows: new Map() };
  let element = '';
  for (const [line, text] of lines.entries()) {
    const [keyword, first, second, ...more] = text
      .trim()
      .toLowerCase()
      .split(/[ \t]+/);
    if (keyword === 'format') outline.isAscii = first === 'ascii';
    if (keyword === 'element') {
      element = first;
      outline.rows.set(element, Number(second));
    }
    if (keyword === 'property' && element === 'vertex' && second && more.length === 0) {
      outline.vertex.push({ line, type: first, name: second });
    }
  }
  return outline;
}

/** Strips editors' prefixes from property names, if that yields splats. If two names collide, the shorter one wins. */
function withoutPrefixes(vertex: readonly Property[]): Property[] {
  const originals = new Map<string, Property>();
  for (const property of [...vertex].sort((a, b) => a.name.length - b.name.length)) {
    const name = property.name.replace(EDITOR_PREFIXES, '');
    if (SPLAT_PROPERTY.test(name) && !originals.has(name)) originals.set(name, property);
  }
  if (!SHAPE_PROPERTIES.every((name) => originals.has(name))) return [...vertex];
  const names = new Map([...originals].map(([name, property]) => [property, name]));
  return vertex.map((property) => ({ ...property, name: names.get(property) ?? property.name }));
}

/** Returns the first of some families whose properties all pass a test. */
function findFamily(vertex: readonly Property[], families: string[], passes: (property: Property) => boolean) {
  return families
    .map((family) => vertex.filter(({ name }) => SPLAT_PROPERTY.test(name) && name.replace(/\d+$/, '') === family))
    .find((members) => members.length > 0 && members.every(passes));
}

const UNSIGNED_16 = /^(ushort|uint16)$/;
const INTEGER = /^u?(char|short|int\d*)$/;

/** PLY has no 16-bit float, so tools that write those declare them as `ushort`. */
function withHalves(vertex: Property[], context: LoadContext): Property[] {
  const family = findFamily(vertex, FAMILIES, ({ type }) => UNSIGNED_16.test(type));
  if (!family) return vertex;
  const message = 'Splat properties are declared as ushort, which cannot hold them. They were read as 16-bit floats.';
  context.warn({ code: 'rule-broken', path: `line ${family[0].line + 1}`, message });
  const holdsHalf = ({ type, name }: Property): boolean =>
    UNSIGNED_16.test(type) && (SPLAT_PROPERTY.test(name) || POSITION_PROPERTIES.includes(name));
  return vertex.map((property) => (holdsHalf(property) ? { ...property, type: 'half' } : property));
}

/** Whole numbers have been quantized to a range that the file does not state. */
function refuseIntegers(vertex: readonly Property[]): void {
  // A quaternion of any length means the same, so signed rotations are right as they are.
  const isQuantized = ({ name, type }: Property): boolean =>
    INTEGER.test(type) && (type.startsWith('u') || !name.startsWith('rot_'));
  const [first] = findFamily(vertex, [...FAMILIES, 'opacity'], isQuantized) ?? [];
  if (!first) return;
  const message = `The PLY has whole numbers (${first.type}) in ${first.name}, and does not say what range they stand for. Export the scene with floats.`;
  const hint = "To read the numbers as they are, pass plyValues as 'standard'.";
  throw new AssetError('suspect-values', `line ${first.line + 1}`, message, { option: 'plyValues', hint });
}

const hasProperty = (vertex: readonly Property[], wanted: string): boolean =>
  vertex.some(({ name }) => name === wanted);

/** Finds the size of the splats of a point cloud from the start of its body, and warns of it. */
async function sizePoints(header: Uint8Array, input: Input, { vertex, rows }: Outline): Promise<number> {
  const logScale = await withWasm(pointSizeModule, async ({ api }) =>
    api.pointLogScale(header, await input.peek(api.sampleBytes)),
  );
  const faces = rows.get('face') || rows.get('tristrips');
  const kind = faces
    ? 'a mesh, not splats: its faces were ignored, and each vertex'
    : 'a point cloud, not splats: each point';
  const hasOpacity = ['opacity', 'opacity_linear', 'alpha'].some((name) => hasProperty(vertex, name));
  const size = Number(Math.exp(logScale).toPrecision(2));
  const message = `The PLY is ${kind} became ${hasOpacity ? 'a' : 'an opaque,'} round splat of size ${size}, from the spacing of the points. For splats, export the trained scene.`;
  input.context.notify({ code: 'point-cloud', path: '', message });
  return logScale;
}

/** Rewrites the header in the standard form, keeping its line numbers. Warns about everything that is guessed. */
export async function normalHeader(given: Uint8Array, input: Input, { plyValues }: ReadOptions): Promise<PlyHeader> {
  // Each byte becomes one character, and lines keep their endings, so that comments keep their exact bytes.
  const text = Array.from(given, (byte) => String.fromCharCode(byte)).join('');
  const lines = text.match(/[^\r\n]*(?:\r\n?|\n|$)/g) ?? [];
  const { isAscii, vertex: declared, rows } = outlineOf(lines);
  const renamed = withoutPrefixes(declared);
  const vertex = isAscii ? renamed : withHalves(renamed, input.context);
  for (const [i, { line, type, name }] of vertex.entries()) {
    if (type === declared[i].type && name === declared[i].name) continue;
    lines[line] = lines[line].replace(/.*/, `property ${type} ${name}`);
  }
  const header = Uint8Array.from(lines.join(''), (character) => character.charCodeAt(0));
  const has = (name: string): boolean => hasProperty(vertex, name);
  if ([...SHAPE_PROPERTIES, 'scale_2'].some(has)) {
    if (!plyValues) refuseIntegers(vertex);
  } else if (POSITION_PROPERTIES.every(has)) {
    return { header, pointLogScale: await sizePoints(header, input, { isAscii, vertex, rows }) };
  }
  return { header };
}

function reportValueKind(judged: number, context: LoadContext): void {
  const [code, option] = ['suspect-values', 'plyValues'] as const;
  const values = 'sizes and opacities in place of their logarithms and logits';
  if (judged === ValueKind.ambiguous) {
    const hint = "Pass plyValues as 'linear' if it does, or as 'standard' if it does not.";
    throw new AssetError(code, '', `The PLY may have ${values}.`, { option, hint });
  }
  const hint = "If that is wrong, pass plyValues as 'standard'.";
  context.notify({ code, path: '', message: `The PLY has ${values}, and was read that way.`, option, hint });
}

/** A load returns the file's own numbers, so it cannot shift a scene in map coordinates, as a conversion does. */
function reportRounding(file: PlyFile, context: LoadContext, allowLoss: boolean | undefined): void {
  const [error, isVisible] = [file.positionError(), file.displacedCount() > file.count() / 2];
  const effect = isVisible ? ', and the scene would be drawn in stripes' : '';
  const message = `Positions are too far from zero for 32-bit floats, so they move by up to ${error.toPrecision(2)}${effect}. Convert the file to SOG or SPZ with splatpack, which shifts the scene to its origin.`;
  if (isVisible && !allowLoss) {
    throw new AssetError('visible-loss', '', message, {
      option: 'allowLoss',
      hint: 'To load it anyway, set allowLoss.',
    });
  }
  if (isVisible || error > NOTICEABLE_ERROR) context.notify({ code: 'precision-lost', path: '', message });
}

/** Warns of what the reader found in the rows, or refuses the file. */
export function reportValues(file: PlyFile, context: LoadContext, { allowLoss }: ReadOptions): void {
  if (file.valueKind()) reportValueKind(file.valueKind(), context);
  if (file.positionError()) reportRounding(file, context, allowLoss);
}

export const unendedHeader = (length: number): AssetError =>
  new AssetError('truncated', `byte ${length}`, 'The file ends before the end_header line of its header.');
