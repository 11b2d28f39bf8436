// A waving sheet with morph targets, a skin and a clip, stored in the ways that files have.
import { Builder } from '../node/gltf/builder.js';
import { seededRandom } from './random.js';

/** How each way stores one target's deltas, which are floats. */
const STORAGE = {
  sparse: (file, deltas, extra) => file.sparse('VEC3', deltas, extra),
  dense: (file, deltas, extra) => file.dense('VEC3', deltas, extra),
  quantized: (file, deltas, extra) =>
    file.sparse(
      'VEC3',
      Int16Array.from(deltas, (delta) => Math.round(32767 * delta)),
      { ...extra, normalized: true },
    ),
};

function sheetOf(side) {
  const places = Array.from({ length: side * side }, (_, v) =>
    [v % side, Math.floor(v / side)].map((step) => (2 * step) / (side - 1) - 1),
  );
  const corners = places.flatMap((_, v) =>
    v % side < side - 1 && v < side * (side - 1) ? [v, v + 1, v + side, v + 1, v + side + 1, v + side] : [],
  );
  return { places, corners };
}

/** A round bump that covers `density` of the sheet, as deltas of positions and of normals. */
function bumpOf(places, density, random) {
  const radius = Math.sqrt((4 * density) / Math.PI);
  const [cx, cy] = [0, 1].map(() => Math.max(0, 1 - radius) * (2 * random() - 1));
  const [positions, normals] = [0, 1].map(() => new Float32Array(3 * places.length));
  places.forEach(([x, y], v) => {
    const rise = 1 - ((x - cx) ** 2 + (y - cy) ** 2) / radius ** 2;
    if (rise <= 0) return;
    positions.set([0.05 * rise, -0.03 * rise, 0.3 * rise], 3 * v);
    normals.set([(0.5 * (x - cx)) / radius, (0.5 * (y - cy)) / radius, 0], 3 * v);
  });
  return [positions, normals];
}

/** Two joints, of which the second bends the sheet's right half. */
function addSkin(file, attributes, places) {
  const shares = places.map(([x]) => Math.max(0, x));
  attributes.JOINTS_0 = file.dense('VEC4', Uint8Array.from(places.flatMap(() => [0, 1, 0, 0])));
  attributes.WEIGHTS_0 = file.dense('VEC4', Float32Array.from(shares.flatMap((share) => [1 - share, share, 0, 0])));
  file.json.nodes[0].skin = 0;
  file.json.nodes.push({ children: [2] }, { rotation: [0, -Math.sin(0.3), 0, Math.cos(0.3)] });
  file.json.scenes[0].nodes.push(1);
  file.json.skins = [{ joints: [1, 2] }];
}

/**
 * A GLB of `side` × `side` vertices, from -1 to 1 in X and Y. Every target moves the vertex `hub`, if there is one.
 * Those in `empty` move nothing, and have neither a buffer view nor overrides. Its `parts` share their vertices.
 */
export function sheetRig({
  side = 33,
  targets = 12,
  density = 0.1,
  storage = 'sparse',
  skinned,
  hub,
  empty = [],
  mode,
  parts = 1,
}) {
  const random = seededRandom(1);
  const file = new Builder();
  const { places, corners } = sheetOf(side);
  const attributes = {
    POSITION: file.dense('VEC3', Float32Array.from(places.flatMap(([x, y]) => [x, y, 0])), { bounds: true }),
    NORMAL: file.dense('VEC3', Float32Array.from(places.flatMap(() => [0, 0, 1]))),
  };
  const zeros = { type: 'VEC3', componentType: 5126, count: places.length, min: [0, 0, 0], max: [0, 0, 0] };
  const list = Array.from({ length: targets }, (_, t) => {
    const [positions, normals] = bumpOf(places, density, random);
    if (hub !== undefined) positions.set([0.02, 0.01, 0.03], 3 * hub);
    const store = (deltas, extra) =>
      empty.includes(t) ? file.json.accessors.push(zeros) - 1 : STORAGE[storage](file, deltas, extra);
    return { POSITION: store(positions, { bounds: true }), NORMAL: store(normals, {}) };
  });
  const primitives = Array.from({ length: parts }, (_, part) => {
    const own = corners.filter((_, i) => Math.floor(i / 6) % parts === part);
    const indices = file.dense('SCALAR', Uint32Array.from(own));
    return { attributes, indices, mode, material: 0, ...(targets > 0 && { targets: list }) };
  });
  file.show(primitives[0], { name: 'sheet' }).json.meshes[0].primitives = primitives;
  file.json.materials = [
    { pbrMetallicRoughness: { baseColorFactor: [0.9, 0.5, 0.2, 1], metallicFactor: 0 }, doubleSided: true },
  ];
  if (storage === 'quantized') file.json.extensionsUsed = file.json.extensionsRequired = ['KHR_mesh_quantization'];
  if (skinned) addSkin(file, attributes, places);
  if (targets === 0) return file.glb();

  const weightsAt = () => list.map(() => (random() < 6 / targets ? random() : 0));
  Object.assign(file.json.meshes[0], {
    weights: weightsAt(),
    extras: { targetNames: list.map((_, t) => `bump ${t}`) },
  });
  const input = file.dense('SCALAR', Float32Array.of(0, 1, 2), { bounds: true });
  const output = file.dense('SCALAR', Float32Array.from([0, 1, 2].flatMap(weightsAt)));
  const channels = [{ sampler: 0, target: { node: 0, path: 'weights' } }];
  file.json.animations = [{ samplers: [{ input, output }], channels }];
  return file.glb();
}
