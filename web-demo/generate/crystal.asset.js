// A glTF model that is mostly sparse data. Its dense accessors hold a plain ball: the points of the crystal, their
// colours and both morph targets exist only as sparse overrides.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** @typedef {number[]} Point */

const FLOAT = 5126;
const UNSIGNED_SHORT = 5123;
const BALL_RADIUS = 0.42;

/** @type {(point: Point, length: number) => Point} */
const resize = (point, length) => point.map((value) => (value * length) / Math.hypot(...point));
/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(...a.map((value, i) => value - b[i]));

/** An icosahedron with each face cut in four. The first 12 of its 42 points are the icosahedron's. */
function ball() {
  const golden = (1 + Math.sqrt(5)) / 2;
  const points = [-1, 1].flatMap((a) =>
    [-golden, golden].flatMap((b) => [
      [0, a, b],
      [a, b, 0],
      [b, 0, a],
    ]),
  );
  const corners = [...points.keys()];
  /** @type {(a: number, b: number) => boolean} */
  const joined = (a, b) => a < b && distance(points[a], points[b]) < 2.1;
  /** @type {(a: number, b: number) => number} */
  const middle = (a, b) => {
    const point = points[a].map((value, i) => (value + points[b][i]) / 2);
    const known = points.findIndex((other) => distance(other, point) < 1e-9);
    return known < 0 ? points.push(point) - 1 : known;
  };
  const faces = corners.flatMap((a) =>
    corners.flatMap((b) => corners.filter((c) => joined(a, b) && joined(b, c) && joined(a, c)).map((c) => [a, b, c])),
  );
  const indices = faces.flatMap((face) => {
    const [p, q, r] = face.map((corner) => points[corner]);
    const outward = [0, 1, 2].reduce(
      (sum, i) => sum + p[i] * (q[(i + 1) % 3] * r[(i + 2) % 3] - q[(i + 2) % 3] * r[(i + 1) % 3]),
      0,
    );
    const [a, b, c] = outward > 0 ? face : face.reverse();
    const [ab, bc, ca] = [middle(a, b), middle(b, c), middle(c, a)];
    return [a, ab, ca, b, bc, ab, c, ca, bc, ab, bc, ca];
  });
  return { points: points.map((point) => resize(point, BALL_RADIUS)), corners, indices };
}

/** @param {string} folder */
export function generate(folder) {
  const { points, corners, indices } = ball();
  /** @type {Buffer[]} */
  const chunks = [];
  /** @type {object[]} */
  const bufferViews = [];
  /** @param {Float32Array | Uint16Array} array */
  const view = (array) => {
    const byteOffset = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
    chunks.push(Buffer.from(array.buffer), Buffer.alloc(-array.byteLength & 3));
    return { bufferView: bufferViews.push({ buffer: 0, byteOffset, byteLength: array.byteLength }) - 1 };
  };
  /** A VEC3 accessor: `base`, or zeros, with the points at `at` overridden. @type {(base: Point[] | null, at: number[], value: (point: Point) => Point) => object} */
  const sparse = (base, at, value) => {
    const result = points.map((point, i) => (at.includes(i) ? value(point) : (base?.[i] ?? [0, 0, 0])));
    /** @param {(...values: number[]) => number} pick */
    const bound = (pick) => [0, 1, 2].map((axis) => Math.fround(pick(...result.map((point) => point[axis]))));
    return {
      ...(base && view(new Float32Array(base.flat()))),
      componentType: FLOAT,
      type: 'VEC3',
      count: points.length,
      min: bound(Math.min),
      max: bound(Math.max),
      sparse: {
        count: at.length,
        indices: { ...view(new Uint16Array(at)), componentType: UNSIGNED_SHORT },
        values: view(new Float32Array(at.flatMap((i) => result[i]))),
      },
    };
  };
  /** @param {number[]} values */
  const scalars = (values) => ({
    ...view(new Float32Array(values)),
    componentType: FLOAT,
    type: 'SCALAR',
    count: values.length,
  });

  const accessors = [
    { ...view(new Uint16Array(indices)), componentType: UNSIGNED_SHORT, type: 'SCALAR', count: indices.length },
    sparse(points, corners, (point) => resize(point, 1)),
    sparse(
      points.map(() => [0.1, 0.32, 0.85]),
      corners,
      () => [0.75, 1, 1],
    ),
    sparse(
      null,
      corners.filter((i) => points[i][1] > 0.01),
      (point) => resize(point, 0.5),
    ),
    sparse(null, corners, ([x, , z]) => [z * 0.9, 0, -x * 0.9]),
    { ...scalars([0, 1.5, 3, 4.5]), min: [0], max: [4.5] },
    scalars([0, 0, 1, 0, 0, 1, 0, 0]),
  ];
  const bytes = Buffer.concat(chunks);
  const primitive = {
    indices: 0,
    attributes: { POSITION: 1, COLOR_0: 2 },
    targets: [{ POSITION: 3 }, { POSITION: 4 }],
  };
  const gltf = {
    asset: { version: '2.0', generator: 'splatpack demo' },
    scene: 0,
    scenes: [{ nodes: [0] }],
    nodes: [{ name: 'Crystal', mesh: 0 }],
    meshes: [
      { name: 'Crystal', primitives: [primitive], weights: [0, 0], extras: { targetNames: ['Crown', 'Twist'] } },
    ],
    animations: [
      {
        name: 'Pulse',
        samplers: [{ input: 5, output: 6 }],
        channels: [{ sampler: 0, target: { node: 0, path: 'weights' } }],
      },
    ],
    accessors,
    bufferViews,
    buffers: [{ byteLength: bytes.length, uri: `data:application/octet-stream;base64,${bytes.toString('base64')}` }],
  };
  writeFileSync(join(folder, 'crystal.gltf'), JSON.stringify(gltf));
}
