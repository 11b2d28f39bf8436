// Builds PLY files of every variant for tests.
import { splatAt } from './gaussians.js';

export const SH_C0 = 0.28209479177387814;

const TYPES = {
  char: ['Int8', 1],
  uchar: ['Uint8', 1],
  short: ['Int16', 2],
  ushort: ['Uint16', 2],
  int: ['Int32', 4],
  uint: ['Uint32', 4],
  float: ['Float32', 4],
  double: ['Float64', 8],
};

/** The `vertex` element that the original trainer would write: `{ name, count, properties: [{ name, type, values }] }`. */
export function vertexElement(gaussians) {
  const splats = Array.from({ length: gaussians.count }, (_, i) => splatAt(gaussians, i));
  const column = (name, value) => ({ name, type: 'float', values: splats.map((splat) => Math.fround(value(splat))) });
  const numbered = (prefix, length, value) =>
    Array.from({ length }, (_, i) => column(prefix + i, (splat) => value(splat, i)));
  const perChannel = gaussians.shDegree * (gaussians.shDegree + 2);
  const properties = [
    ...['x', 'y', 'z'].map((name, i) => column(name, (splat) => splat.position[i])),
    ...['nx', 'ny', 'nz'].map((name) => column(name, () => 0)),
    ...numbered('f_dc_', 3, (splat, i) => (splat.color[i] - 0.5) / SH_C0),
    ...numbered('f_rest_', 3 * perChannel, (splat, i) => splat.sh[3 * (i % perChannel) + Math.floor(i / perChannel)]),
    column('opacity', ({ opacity }) => Math.log(opacity / (1 - opacity))),
    ...numbered('scale_', 3, (splat, i) => Math.log(splat.scale[i])),
    ...numbered('rot_', 4, (splat, i) => 3 * splat.rotation[(i + 3) % 4]),
  ];
  return { name: 'vertex', count: gaussians.count, properties };
}

/** The values of a row as `[type, value]`. A property with a `lengthType` is a list. */
const rowOf = (element, row) =>
  element.properties.flatMap(({ type, lengthType, values }) =>
    lengthType
      ? [[lengthType, values[row].length], ...values[row].map((value) => [type, value])]
      : [[type, values[row]]],
  );

function binaryRow(values, littleEndian) {
  const view = new DataView(new ArrayBuffer(values.reduce((sum, [type]) => sum + TYPES[type][1], 0)));
  let offset = 0;
  for (const [type, value] of values) {
    view[`set${TYPES[type][0]}`](offset, value, littleEndian);
    offset += TYPES[type][1];
  }
  return Buffer.from(view.buffer);
}

/** `editHeader` may rewrite the header's text. */
export function writePly(
  elements,
  { format = 'binary_little_endian', comments = [], eol = '\n', editHeader = (text) => text } = {},
) {
  const declarations = elements.flatMap(({ name, count, properties }) => [
    `element ${name} ${count}`,
    ...properties.map((p) => `property ${p.lengthType ? `list ${p.lengthType} ` : ''}${p.type} ${p.name}`),
  ]);
  const lines = [
    'ply',
    `format ${format} 1.0`,
    ...comments.map((text) => `comment ${text}`),
    ...declarations,
    'end_header',
  ];
  const rows = elements.flatMap((element) =>
    Array.from({ length: element.properties.length > 0 ? element.count : 0 }, (_, row) => {
      const values = rowOf(element, row);
      if (format !== 'ascii') return binaryRow(values, format === 'binary_little_endian');
      return Buffer.from(values.map(([, value]) => value).join(' ') + eol);
    }),
  );
  return new Uint8Array(Buffer.concat([Buffer.from(editHeader(lines.join(eol) + eol)), ...rows]));
}

/** The elements of a binary little-endian PLY without lists. */
export function parsePly(bytes) {
  const buffer = Buffer.from(bytes);
  let offset = buffer.indexOf('end_header\n') + 11;
  const view = new DataView(buffer.buffer, buffer.byteOffset);
  const elements = [];
  for (const line of buffer.toString('latin1', 0, offset).split('\n')) {
    const [keyword, a, b] = line.split(' ');
    if (keyword === 'element') elements.push({ name: a, count: Number(b), properties: [] });
    if (keyword === 'property') elements.at(-1).properties.push({ name: b, type: a, values: [] });
  }
  for (const { count, properties } of elements) {
    for (let row = 0; row < count; row++) {
      for (const { type, values } of properties) {
        values.push(view[`get${TYPES[type][0]}`](offset, true));
        offset += TYPES[type][1];
      }
    }
  }
  return elements;
}

/** The Gaussians that a `vertex` element stands for, by the definitions of 3DGS. */
export function gaussiansOfElement({ count, properties }) {
  const columns = Object.fromEntries(properties.map(({ name, values }) => [name, values]));
  const rows = (names, map = (row) => row) =>
    Array.from({ length: count }, (_, i) => map(names.map((name) => columns[name][i]))).flat();
  const perChannel = properties.filter(({ name }) => name.startsWith('f_rest_')).length / 3;
  const shNames = Array.from(
    { length: 3 * perChannel },
    (_, n) => `f_rest_${(n % 3) * perChannel + Math.floor(n / 3)}`,
  );
  return {
    count,
    shDegree: Math.sqrt(perChannel + 1) - 1,
    positions: rows(['x', 'y', 'z']),
    rotations: rows(['rot_1', 'rot_2', 'rot_3', 'rot_0'], (q) => q.map((value) => value / Math.hypot(...q))),
    scales: rows(['scale_0', 'scale_1', 'scale_2']).map(Math.exp),
    colors: rows(['f_dc_0', 'f_dc_1', 'f_dc_2']).map((dc) => 0.5 + SH_C0 * dc),
    opacities: columns.opacity_linear ?? columns.opacity.map((logit) => 1 / (1 + Math.exp(-logit))),
    sh: rows(shNames),
  };
}

/** Yields `bytes` in pieces of `size()` bytes through one buffer that it reuses, as many readers of files do. */
export async function* inChunks(bytes, size) {
  const buffer = new Uint8Array(bytes.length);
  for (let offset = 0; offset < bytes.length; ) {
    const piece = bytes.subarray(offset, offset + size());
    buffer.set(piece);
    offset += piece.length;
    yield buffer.subarray(0, piece.length);
    buffer.fill(0xaa, 0, piece.length);
  }
}
