// A plain writer of PlayCanvas's voxel format, made from its specification, and a house to walk in.

const SOLID_LEAF = 0xff000000;

/** From the upright scene to a file's space: a PLY's for version 1.0, and that turned half round Z for 1.1. */
const SIGNS = { '1.0': [1, -1, -1], 1.1: [-1, 1, -1] };

/** A box of the upright scene, as a file has it. */
export function storedBox(box, version = '1.1') {
  const corner = (pick) => SIGNS[version].map((sign, i) => pick(sign * box.min[i], sign * box.max[i]));
  return { min: corner(Math.min), max: corner(Math.max) };
}

/** `{ header, binary }` of a grid in which a voxel is solid if `isSolid(x, y, z)` holds at its centre, when upright. */
export function writeVoxels(isSolid, bounds, size, version = '1.1') {
  const { min, max } = storedBox(bounds, version);
  const signs = SIGNS[version];
  const blocks = min.map((low, i) => Math.round((max[i] - low) / (4 * size)));
  const treeDepth = Math.max(1, Math.ceil(Math.log2(Math.max(...blocks))));

  // A node is null if it is empty, SOLID_LEAF, `{ mask }` or `{ children }`.
  function leafAt([x, y, z]) {
    const mask = [0, 0];
    const centre = (axis, voxel) => signs[axis] * (min[axis] + (voxel + 0.5) * size);
    for (let bit = 0; bit < 64; bit++) {
      if (isSolid(centre(0, 4 * x + (bit & 3)), centre(1, 4 * y + ((bit >> 2) & 3)), centre(2, 4 * z + (bit >> 4))))
        mask[bit >> 5] |= 1 << (bit & 31);
    }
    return mask.every((word) => word === 0) ? null : mask.every((word) => word === -1) ? SOLID_LEAF : { mask };
  }
  function nodeAt(corner, side) {
    if (corner.some((block, i) => block >= blocks[i])) return null;
    if (side === 1) return leafAt(corner);
    const cornerOf = (octant) => corner.map((block, i) => block + ((octant >> i) & 1) * (side / 2));
    const children = Array.from({ length: 8 }, (_, octant) => nodeAt(cornerOf(octant), side / 2));
    const isUniform = children.every((child) => child === children[0]);
    return isUniform ? children[0] : { children };
  }

  const queue = [nodeAt([0, 0, 0], 2 ** treeDepth)].filter(Boolean);
  const [nodes, leafData] = [[], []];
  for (const node of queue) {
    if (node.children) {
      const childMask = node.children.reduce((bits, child, octant) => bits | (child ? 1 << octant : 0), 0);
      nodes.push((childMask << 24) | queue.length);
      queue.push(...node.children.filter(Boolean));
    } else {
      nodes.push(node.mask ? leafData.push(...node.mask) / 2 - 1 : SOLID_LEAF);
    }
  }
  const header = {
    version,
    gridBounds: { min, max },
    sceneBounds: { min, max },
    voxelResolution: size,
    leafSize: 4,
    treeDepth,
    numInteriorNodes: queue.filter((node) => node.children).length,
    numMixedLeaves: leafData.length / 2,
    nodeCount: nodes.length,
    leafDataCount: leafData.length,
  };
  return { header, binary: new Uint8Array(Uint32Array.from(nodes.concat(leafData)).buffer) };
}

/** The arguments of `loadVoxels` for what `writeVoxels` gives. */
export const inMemory = ({ header, binary }, options) => [
  Buffer.from(JSON.stringify(header)),
  { resolve: () => binary, ...options },
];

const within = (value, low, high) => value > low && value < high;

/**
 * A house of 8 by 6 metres, with floors at heights of 0 and 2.8. Downstairs, a wall at x = 4 has a door from z = 1 to
 * 1.8. The west room has a table and a slanting corner. Stairs of 16 steps without a rail rise along the far wall,
 * from x = 2.5 to 6.5. Its walls are thin, and the grid has empty space round them, so nothing else keeps a walker in.
 */
export const HOUSE = {
  bounds: { min: [-0.6, -0.2, -0.6], max: [8.6, 5.6, 6.6] },
  upstairs: 2.8,
  isSolid(x, y, z) {
    if (y < 0) return true;
    if (!within(x, -0.05, 8.05) || !within(z, -0.05, 6.05)) return false;
    if (!within(x, 0, 8) || !within(z, 0, 6) || y > 5.4) return true;
    const isStairwell = z > 5 && within(x, 2.5, 6.5);
    if (isStairwell) return y < 0.175 * Math.ceil((x - 2.5) / 0.25);
    if (y > 2.6) return y < 2.8;
    const isDoor = within(z, 1, 1.8) && y < 2;
    const isTable = within(x, 1.5, 2.7) && within(z, 2.4, 3.4) && within(y, 0.7, 0.75);
    return (within(x, 4, 4.05) && !isDoor) || isTable || x + 0.6 * z < 0.9;
  },
};
