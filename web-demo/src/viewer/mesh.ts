// A glTF model at rest among the splats, drawn as the model page draws it.
import { loadGltf } from 'splatpack';
import type { ViewerEvents } from 'splatpack/viewer';
import { readMaterials } from '../model/materials.js';
import { Preview } from '../model/preview.js';
import { PreviewRenderer } from '../model/preview-renderer.js';
import { multiply, transformPoint, type Vec3 } from '../shared/math.js';
import { showWarning } from '../shared/status.js';
import type { Asset } from './assets.js';

export interface Mesh {
  /** Of its bounding box, in the world. */
  corners(matrix: ArrayLike<number>): Vec3[];
  draw(matrix: ArrayLike<number>, frame: ViewerEvents['draw']): void;
  dispose(): void;
}

export async function loadMesh({ source, resolve }: Asset): Promise<Mesh> {
  const gltf = await loadGltf(source, { resolve, onWarning: showWarning });
  const { bounds } = gltf;
  if (!bounds) throw new Error('It has neither splats nor meshes to draw.');
  const preview = await Preview.of(gltf, await readMaterials(gltf, showWarning), [0, 0, 0]);
  const meshRenderer = new PreviewRenderer();
  const corner = (index: number): Vec3 =>
    [0, 1, 2].map((axis) => (index & (1 << axis) ? bounds.max : bounds.min)[axis]) as Vec3;
  return {
    corners: (matrix) => Array.from({ length: 8 }, (_, index) => transformPoint(matrix, corner(index))),
    draw(matrix, frame) {
      preview.setPose(
        gltf.nodes.map(({ worldMatrix, weights }) => ({ worldMatrix: [...multiply(matrix, worldMatrix)], weights })),
      );
      meshRenderer.render(preview, frame);
    },
    dispose: () => meshRenderer.dispose(),
  };
}
