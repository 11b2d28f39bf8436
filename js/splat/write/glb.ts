import { expectGlbRoom, frameGlb } from '../../gltf/glb-frame.js';
import { readBounds } from '../edit/module.js';
import type { Scene } from '../edit/scene.js';
import type { Bounds } from '../types.js';
import { streamRows } from './bytes.js';
import { freeComments } from './comments.js';
import { type MakeWriter, nonZeroCount } from './writer.js';

const name = 'GLB';
const EXTENSION = 'KHR_gaussian_splatting';
const [UNSIGNED_BYTE, FLOAT, ARRAY_BUFFER, POINTS] = [5121, 5126, 34962, 0];
const SIZE_CURE = 'Lower maxShDegree, or crop the scene.';

/** Each attribute and its size in four-byte words, as src/formats/glb/writer.hpp lays out a vertex. */
function vertexLayout(shDegree: number): [semantic: string, words: number][] {
  const layout: [string, number][] = [
    ['POSITION', 3],
    [`${EXTENSION}:OPACITY`, 1],
    [`${EXTENSION}:ROTATION`, 4],
    [`${EXTENSION}:SCALE`, 3],
    ['COLOR_0', 1],
  ];
  for (let degree = 0; degree <= shDegree; degree++) {
    for (let i = 0; i <= 2 * degree; i++) layout.push([`${EXTENSION}:SH_DEGREE_${degree}_COEF_${i}`, 3]);
  }
  return layout;
}

/** Attributes are interleaved, so that the file can be written as the scene is read. */
function describeScene({ shDegree, traits }: Scene, count: number, bounds: Bounds): { json: object; binBytes: number } {
  const layout = vertexLayout(shDegree);
  let byteStride = 0;
  const accessors = layout.map(([semantic, words]) => {
    const byteOffset = byteStride;
    byteStride += 4 * words;
    const form =
      semantic === 'COLOR_0'
        ? { componentType: UNSIGNED_BYTE, normalized: true, type: 'VEC4' }
        : { componentType: FLOAT, type: words === 1 ? 'SCALAR' : `VEC${words}` };
    return { bufferView: 0, byteOffset, count, ...form, ...(semantic === 'POSITION' && bounds) };
  });
  const byteLength = count * byteStride;
  const colorSpace = traits.colorSpace === 'linear' ? 'lin_rec709_display' : 'srgb_rec709_display';
  const primitive = {
    mode: POINTS,
    attributes: Object.fromEntries(layout.map(([semantic], i) => [semantic, i])),
    extensions: { [EXTENSION]: { kernel: 'ellipse', colorSpace } },
  };
  const comments = freeComments(traits);
  const json = {
    asset: { version: '2.0', generator: 'splatpack', ...(comments.length > 0 && { extras: { comments } }) },
    extensionsUsed: [EXTENSION],
    scene: 0,
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [primitive] }],
    accessors,
    bufferViews: [{ buffer: 0, byteLength, byteStride, target: ARRAY_BUFFER }],
    buffers: [{ byteLength }],
    extras: traits.metadata.extras,
  };
  return { json, binBytes: byteLength };
}

export const glbWriter: MakeWriter = () => ({
  name,
  axes: 'LUF',
  otherAxes: [],
  maxShDegree: 3,
  forgets: ['antialiased'],
  async *write(writing) {
    const { scene, encoder } = writing;
    const vertexBytes = vertexLayout(scene.shDegree).reduce((sum, [, words]) => sum + 4 * words, 0);
    expectGlbRoom((scene.count ?? 0) * vertexBytes, SIZE_CURE);
    await scene.survey(() => encoder.survey());
    const bounds = readBounds(scene.job, encoder.boundsAddress());
    const { json, binBytes } = describeScene(scene, nonZeroCount(scene, name), bounds);
    yield frameGlb(json, binBytes, SIZE_CURE).head;
    yield* streamRows(writing, () => scene.job.api.glbRows(encoder, scene.traits.colorSpace === 'linear'));
  },
});
