// Sparse morphs under WebGPURenderer. Only its pages import this, and they have three/webgpu already.
import { type Mesh, type Node, NodeMaterial, TSL } from 'three/webgpu';
import { type Morphs, morphsOf } from './geometry.js';

/** spMorphDelta of render/shaders/morph.ts, as nodes. */
function deltasOf({ texture, packed }: Morphs): (which: 0 | 1) => Node<'vec3'> {
  const { int, ivec2, Loop, textureLoad, uniformArray, vec3, vertexIndex } = TSL;
  const values = Array<number>(packed.targetCount).fill(0);
  const weights = uniformArray<'float'>(values, 'float').onObjectUpdate(({ object }) => {
    for (let i = 0; i < values.length; i++) values[i] = (object as Mesh).morphTargetInfluences?.[i] ?? 0;
  });
  const texelAt = (i: Node<'int'>) => textureLoad(texture, ivec2(i.mod(packed.width), i.div(packed.width)));
  const header = texelAt(int(vertexIndex)).toVar();
  const starts = [header.x, header.y, header.z];
  return (which) => {
    const sum = vec3(0).toVar();
    Loop({ start: int(starts[which]), end: int(starts[which + 1]), type: 'int' }, ({ i }) => {
      const delta = texelAt(i).toVar();
      sum.addAssign(delta.xyz.mul(weights.element(int(delta.w))));
    });
    return sum;
  };
}

/** Every material that this renderer draws with becomes a `NodeMaterial`, and places its vertices in `setupPosition`. */
export function serveNodes(): void {
  const { setupPosition } = NodeMaterial.prototype;
  NodeMaterial.prototype.setupPosition = function (builder) {
    const { geometry } = builder;
    const morphs = geometry && morphsOf(geometry);
    if (morphs) {
      const deltaOf = deltasOf(morphs);
      const moved = deltaOf(0);
      TSL.positionLocal.addAssign(moved);
      // Or a face that holds still would blur as if it were moving.
      if ((builder as { needsPreviousData?(): boolean }).needsPreviousData?.()) TSL.positionPrevious.addAssign(moved);
      if (geometry.hasAttribute('normal') && !('isShadowPassMaterial' in this)) TSL.normalLocal.addAssign(deltaOf(1));
    }
    return setupPosition.call(this, builder);
  };
}
