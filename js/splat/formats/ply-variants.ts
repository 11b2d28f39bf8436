// Handles PLY files that differ from what trainers write. If a header has one clear meaning, it is rewritten in the
// standard form. The messages about such files are here too, so that loading a standard PLY does not download them.

import type { LoadContext } from '../../runtime/context.js';
import { AssetError } from '../../runtime/errors.js';
import { ValueKind } from '../../wasm/formats/ply/row_decoder.js';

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

/** Returns the first family whose properties all have one of the given types. */
function familyOfType(vertex: readonly Property[], types: RegExp): Property[] | undefined {
  return FAMILIES.map((start) => vertex.filter(({ name }) => name.startsWith(start) && SPLAT_PROPERTY.test(name))).find(
    (family) => family.length > 0 && family.every(({ type }) => types.test(type)),
  );
}

const UNSIGNED_16 = /^(ushort|uint16)$/;
const INTEGER = /^u?(char|short|int\d*)$/;

/** PLY has no 16-bit float, so tools that write those declare them as `ushort`. */
function withHalves(vertex: Property[], context: LoadContext): Property[] {
  const family = familyOfType(vertex, UNSIGNED_16);
  if (!family) return vertex;
  const message = 'Splat properties are declared as ushort, which cannot hold them. They were read as 16-bit floats.';
  context.warn({ code: 'rule-broken', path: `line ${family[0].line + 1}`, message });
  const holdsHalf = ({ type, name }: Property): boolean =>
    UNSIGNED_16.test(type) && (SPLAT_PROPERTY.test(name) || POSITION_PROPERTIES.includes(name));
  return vertex.map((property) => (holdsHalf(property) ? { ...property, type: 'half' } : property));
}

function warnOfIntegers(vertex: readonly Property[], context: LoadContext): void {
  const [first] = familyOfType(vertex, INTEGER) ?? [];
  if (!first) return;
  const message = `${first.name} and the related properties are whole numbers (${first.type}), and were read unscaled. If they are quantized, export the scene with floats.`;
  context.notify({ code: 'suspect-values', path: `line ${first.line + 1}`, message });
}

function warnOfPoints(vertex: readonly Property[], rows: Outline['rows'], context: LoadContext): void {
  const has = (wanted: string): boolean => vertex.some(({ name }) => name === wanted);
  if (!POSITION_PROPERTIES.every(has) || [...SHAPE_PROPERTIES, 'scale_2'].some(has)) return;
  const faces = rows.get('face') || rows.get('tristrips');
  const kind = faces
    ? 'a mesh, not splats: its faces were ignored, and each vertex'
    : 'a point cloud, not splats: each point';
  const madeUp = ['opacity', 'opacity_linear', 'alpha'].some(has) ? 'size' : 'size and opacity';
  const message = `The PLY is ${kind} became a round splat with a default ${madeUp}. For splats, export the trained scene.`;
  context.notify({ code: 'point-cloud', path: '', message });
}

/** Rewrites the header in the standard form, keeping its line numbers. Warns about everything that is guessed. */
export function normalHeader(header: Uint8Array, context: LoadContext): Uint8Array {
  // Each byte becomes one character, and lines keep their endings, so that comments keep their exact bytes.
  const text = Array.from(header, (byte) => String.fromCharCode(byte)).join('');
  const lines = text.match(/[^\r\n]*(?:\r\n?|\n|$)/g) ?? [];
  const { isAscii, vertex: declared, rows } = outlineOf(lines);
  const renamed = withoutPrefixes(declared);
  const vertex = isAscii ? renamed : withHalves(renamed, context);
  warnOfIntegers(vertex, context);
  warnOfPoints(vertex, rows, context);
  for (const [i, { line, type, name }] of vertex.entries()) {
    if (type === declared[i].type && name === declared[i].name) continue;
    lines[line] = lines[line].replace(/.*/, `property ${type} ${name}`);
  }
  return Uint8Array.from(lines.join(''), (character) => character.charCodeAt(0));
}

export function reportValues(judged: number, context: LoadContext): void {
  const [code, option] = ['suspect-values', 'plyValues'] as const;
  const values = 'sizes and opacities in place of their logarithms and logits';
  if (judged === ValueKind.ambiguous) {
    const hint = "Pass plyValues as 'linear' if it does, or as 'standard' if it does not.";
    throw new AssetError(code, '', `The PLY may have ${values}.`, { option, hint });
  }
  const hint = "If that is wrong, pass plyValues as 'standard'.";
  context.notify({ code, path: '', message: `The PLY has ${values}, and was read that way.`, option, hint });
}

export function warnOfRounding(context: LoadContext, error: number): void {
  const message = `Positions are too far from zero for 32-bit floats, and moved by up to ${error.toPrecision(2)}. Shift the scene toward its origin when you export it.`;
  context.notify({ code: 'precision-lost', path: '', message });
}

export const unendedHeader = (length: number): AssetError =>
  new AssetError('truncated', `byte ${length}`, 'The file ends before the end_header line of its header.');
