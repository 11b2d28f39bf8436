// Sparse morphs under WebGPURenderer. Only its pages import this, and they have three/webgpu already.
import { type Mesh, type Node, NodeMaterial, TSL } from 'three/webgpu';
import { type Morphs, morphsOf } from './geometry.js';

/** spMorphDelta of render/shaders/morph.ts, as nodes. It adds one attribute's deltas to some variables. */
function adderOf({ texture, packed }: Morphs): (which: 0 | 1, sums: Node<'vec3'>[]) => void {
  const { int, ivec2, Loop, textureLoad, uniformArray, vertexIndex } = TSL;
  const values = Array<number>(packed.targetCount).fill(0);
  const weights = uniformArray<'float'>(values, 'float').onObjectUpdate(({ object }) => {
    for (let i = 0; i < values.length; i++) values[i] = (object as Mesh).morphTargetInfluences?.[i] ?? 0;
  });
  const texelAt = (i: Node<'int'>) => textureLoad(texture, ivec2(i.mod(packed.width), i.div(packed.width)));
  const header = texelAt(int(vertexIndex)).toVar();
  const starts = [header.x, header.y, header.z];
  return (which, sums) => {
    // A variable gets its first value where it is first used, which must not be in the loop.
    for (const sum of sums) sum.addAssign(0);
    Loop({ start: int(starts[which]), end: int(starts[which + 1]), type: 'int' }, ({ i }) => {
      const delta = texelAt(i).toVar();
      for (const sum of sums) sum.addAssign(delta.xyz.mul(weights.element(int(delta.w))));
    });
  };
}

/** Every material that this renderer draws with becomes a `NodeMaterial`, and places its vertices in `setupPosition`. */
export function serveNodes(): void {
  const { setupPosition } = NodeMaterial.prototype;
  NodeMaterial.prototype.setupPosition = function (builder) {
    const { geometry } = builder;
    const morphs = geometry && morphsOf(geometry);
    if (morphs) {
      const add = adderOf(morphs);
      // The previous frame's position must be morphed too, or a face that holds still gets motion blur.
      const needsPrevious = (builder as unknown as { needsPreviousData(): boolean }).needsPreviousData();
      add(0, needsPrevious ? [TSL.positionLocal, TSL.positionPrevious] : [TSL.positionLocal]);
      if (geometry.hasAttribute('normal') && !('isShadowPassMaterial' in this)) add(1, [TSL.normalLocal]);
    }
    return setupPosition.call(this, builder);
  };
}
