// Generated glTF models for the tests that draw them.
import { Builder } from '../node/gltf/builder.js';

const times = (length, make) => Array.from({ length }, (_, i) => make(i)).flat();

/** Two rows of seven vertices, one unit apart: the lower row first. */
const STRIP = Float32Array.from(times(14, (i) => [i % 7, Math.floor(i / 7), 0]));
const STRIP_TRIANGLES = Uint16Array.from(times(6, (i) => [i, i + 1, i + 7, i + 1, i + 8, i + 7]));

/** The strip with vertices 8, 10 and 12 raised from a height of 1 to 2, 3 and 4. */
function peaks() {
  const positions = STRIP.slice();
  for (const vertex of [8, 10, 12]) positions[3 * vertex + 1] = vertex / 2 - 2;
  return positions;
}

/** `isSparse` stores the peaks as overrides of the flat strip. */
export function peakedStrip({ isSparse }) {
  const file = new Builder();
  const POSITION = isSparse
    ? file.sparse('VEC3', peaks(), { base: STRIP, bounds: true })
    : file.dense('VEC3', peaks(), { bounds: true });
  return file.show({ attributes: { POSITION }, indices: file.dense('SCALAR', STRIP_TRIANGLES) });
}

/** The strip, skinned to two joints and with the peaks as a morph target. In one second it bends, and they rise. */
export function wavingStrip() {
  const file = new Builder();
  const deltas = peaks().map((value, i) => value - STRIP[i]);
  const attributes = {
    POSITION: file.dense('VEC3', STRIP, { bounds: true }),
    JOINTS_0: file.dense('VEC4', Uint8Array.from(times(14, () => [0, 1, 0, 0]))),
    WEIGHTS_0: file.dense('VEC4', Float32Array.from(times(14, (i) => [1 - (i % 7) / 8, (i % 7) / 8, 0, 0]))),
  };
  const targets = [{ POSITION: file.sparse('VEC3', deltas, { bounds: true }) }];
  file.show({ attributes, targets, indices: file.dense('SCALAR', STRIP_TRIANGLES) }, { skin: 0 });
  file.json.nodes.push({ children: [2] }, {});
  file.json.scenes[0].nodes.push(1);
  file.json.skins = [{ joints: [1, 2] }];
  const input = file.dense('SCALAR', Float32Array.of(0, 1), { bounds: true });
  const samplers = [
    { input, output: file.dense('VEC4', Float32Array.of(0, 0, 0, 1, 0, 0, 0.6, 0.8)) },
    { input, output: file.dense('SCALAR', Float32Array.of(0, 1)) },
  ];
  const channels = [
    { sampler: 0, target: { node: 2, path: 'rotation' } },
    { sampler: 1, target: { node: 0, path: 'weights' } },
  ];
  file.json.animations = [{ samplers, channels }];
  return file;
}

const POINTS = 0;
const LINE_MODES = [1, 2, 3];
const INDEX_ARRAYS = [undefined, Uint8Array, Uint16Array, Uint32Array];
const COLOR_ARRAYS = [
  [Float32Array, 1],
  [Uint8Array, 255],
  [Uint16Array, 65535],
];

/** The twelve corners of a cross. WebGL and WebGPU give a slanted line different widths, so its sides are upright. */
function crossCorner(i) {
  const [long, short] = [0.57, 0.19];
  let [x, y] = [i % 3 === 2 ? short : long, i % 3 === 0 ? -short : short];
  for (let turns = Math.floor(i / 3); turns > 0; turns--) [x, y] = [-y, x];
  return [x, y, 0];
}

/** A star within ±0.6, whose vertices lie on two circles in turn. One of lines is a cross. */
function star(mode, vertices, Indices, colorType, [Colors, white]) {
  const file = new Builder();
  const corner = (i) => {
    if (LINE_MODES.includes(mode)) return crossCorner(i);
    const [angle, radius] = [(2 * Math.PI * i) / vertices + 0.1, i % 2 ? 0.3 : 0.5];
    return [radius * Math.cos(angle), radius * Math.sin(angle), 0];
  };
  const color = (i) => [i % 2, i / vertices, 0.5, 1].slice(0, colorType === 'VEC3' ? 3 : 4);
  const colors = Colors.from(times(vertices, color), (value) => value * white);
  const attributes = {
    POSITION: file.dense('VEC3', Float32Array.from(times(vertices, corner)), { bounds: true }),
    COLOR_0: file.dense(colorType, colors, { normalized: white > 1 || undefined }),
  };
  const indices = Indices && file.dense('SCALAR', Indices.from(times(vertices, (i) => (i + 1) % vertices)));
  return file.show({ mode, attributes, indices });
}

/** Every mode with every type of index, and among them every format of colour. */
export const stars = () =>
  times(7, (mode) =>
    INDEX_ARRAYS.map((Indices, i) =>
      star(mode, mode === POINTS ? 240 : 12, Indices, i % 2 ? 'VEC3' : 'VEC4', COLOR_ARRAYS[(mode + i) % 3]),
    ),
  );
