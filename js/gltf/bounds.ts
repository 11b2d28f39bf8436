import { IDENTITY, multiply } from '../math/matrix.js';
import { lazy } from './lazy.js';
import type { Gltf, GltfBounds } from './types.js';

const emptyBounds = (): GltfBounds => ({
  min: [Infinity, Infinity, Infinity],
  max: [-Infinity, -Infinity, -Infinity],
});

export const boundsOrNull = (box: GltfBounds): GltfBounds | null =>
  box.min.every((low, axis) => low <= box.max[axis]) ? box : null;

/** Widens `bounds` to hold `box` after each of `placements`, and then `outer`. */
function extend(
  bounds: GltfBounds,
  box: GltfBounds | null,
  placements: ArrayLike<number> = IDENTITY,
  outer = IDENTITY,
) {
  if (!box || !boundsOrNull(box)) return;
  for (let at = 0; at < placements.length; at += 16) {
    const matrix = multiply(outer, placements, at);
    for (let row = 0; row < 3; row++) {
      let low = matrix[row + 12];
      let high = low;
      for (let axis = 0; axis < 3; axis++) {
        const factor = matrix[row + 4 * axis];
        low += Math.min(factor * box.min[axis], factor * box.max[axis]);
        high += Math.max(factor * box.min[axis], factor * box.max[axis]);
      }
      if (low < bounds.min[row]) bounds.min[row] = low;
      if (high > bounds.max[row]) bounds.max[row] = high;
    }
  }
}

export function sceneBounds({ scene, nodes, meshes, skins }: Gltf): GltfBounds | null {
  const boxes = meshes.map(({ primitives }) =>
    lazy(() => {
      const [rigid, jointed] = [emptyBounds(), emptyBounds()];
      for (const { bounds, attributes } of primitives) extend('JOINTS_0' in attributes ? jointed : rigid, bounds);
      return [rigid, jointed];
    }),
  );
  const bounds = emptyBounds();
  const skinned = skins.map(emptyBounds);
  for (const index of scene.nodes) {
    const { mesh, skin, worldMatrix, instances, visible } = nodes[index];
    if (mesh === null || !visible) continue;
    const [rigid, jointed] = boxes[mesh]();
    extend(bounds, rigid, instances?.matrices, worldMatrix);
    if (skin === null) extend(bounds, jointed, instances?.matrices, worldMatrix);
    else extend(skinned[skin], jointed);
  }
  // A skinned vertex is a weighted mean of where its joints put it, and ignores its own node.
  for (const [skin, box] of skinned.entries()) extend(bounds, box, skins[skin].jointMatrices());
  return boundsOrNull(bounds);
}
