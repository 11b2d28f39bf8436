// A glTF model at rest among the splats, drawn as the model page draws it.
import { type LoadOptions, loadGltf, type Source } from 'splatpack';
import { glPainter } from '../model/gl-painter.js';
import { gpuPainter } from '../model/gpu-painter.js';
import { readMaterials } from '../model/materials.js';
import { Preview } from '../model/preview.js';
import { multiply, transformPoint, type Vec3 } from '../shared/math.js';
import { showWarning } from '../shared/status.js';
import type { Surface } from '../shared/surface.js';

export interface Mesh {
  /** Of its bounding box, in the world. */
  corners(matrix: ArrayLike<number>): Vec3[];
  draw(matrix: ArrayLike<number>, viewProjection: Float32Array, eye: Vec3, pass?: GPURenderPassEncoder): void;
  dispose(): void;
}

export async function loadMesh(surface: Surface, source: Source, options: LoadOptions): Promise<Mesh> {
  const gltf = await loadGltf(source, options);
  const { bounds } = gltf;
  if (!bounds) throw new Error('It has neither splats nor meshes to draw.');
  const preview = new Preview(gltf, await readMaterials(gltf, showWarning), [0, 0, 0]);
  const painter = surface.backend === 'webgpu' ? gpuPainter(surface, preview) : glPainter(surface, preview);
  const corner = (index: number): Vec3 =>
    [0, 1, 2].map((axis) => (index & (1 << axis) ? bounds.max : bounds.min)[axis]) as Vec3;
  return {
    corners: (matrix) => Array.from({ length: 8 }, (_, index) => transformPoint(matrix, corner(index))),
    draw(matrix, viewProjection, eye, pass) {
      preview.setPose(
        gltf.nodes.map(({ worldMatrix, weights }) => ({ worldMatrix: [...multiply(matrix, worldMatrix)], weights })),
      );
      preview.update(viewProjection, eye);
      painter.paint(pass);
    },
    dispose: painter.dispose,
  };
}
