// How every pass over the work buffer reads a splat. ../../webgpu/programs mirrors this folder.
import type { SplatFormat } from '../../../splat/types.js';
import { INSTANCE, INSTANCE_FIELDS, MANY_OWNERS } from '../../draw/instance-table.js';
import type { Fields, RecordType } from '../../gpu/record.js';
import { ANTIALIASED, FLAG_BITS, LINEAR } from '../../load/splat-set.js';
import { read } from '../../shaders/glsl.js';
import { plane } from '../../shaders/glsl-parts.js';
import { BLOCK_SLOTS } from '../../world/owned-slots.js';

export type Sources = [vertex: string, fragment: string];

/** `Uniforms readUniforms()`. Every program takes its uniforms as one array of this name. */
export const uniformsOf = (record: RecordType<Fields>): string => /* glsl */ `
uniform uvec4 uniformTexels[${record.texels}];
${record.glslStruct}
Uniforms readUniforms() {
  return ${record.glslFrom((i) => `uniformTexels[${i}]`)};
}
`;

/** `uniformsOf` a record that has `TABLE_FIELDS`, and `Placed readPlaced(slot, uniforms)`. */
export const placed = (format: SplatFormat, record: RecordType<Fields>): string => /* glsl */ `
${uniformsOf(record)}${read(format)}${plane('instanceTable')}${INSTANCE.glslStruct}

// A splat in its own space, with its placement's colour, and the three rows that take it to the view.
struct Placed { SpSplat splat; mat3x4 toView; bool antialiased; bool linear; uint effects; };

Placed readPlaced(uint slot, Uniforms u) {
  uint owner = u.soleOwner;
  Instance instance = Instance(${Object.keys(INSTANCE_FIELDS).map((name) => `u.${name}`)});
  if (owner == ${MANY_OWNERS}u) {
    uint block = slot / ${BLOCK_SLOTS}u;
    uvec4 owners = instanceTableAt(block / 4u);
    uvec2 pair = (block & 2u) == 0u ? owners.xy : owners.zw;
    owner = (block & 1u) == 0u ? pair.x : pair.y;
    uint first = u.instancesAt + (owner >> ${FLAG_BITS}) * ${INSTANCE.texels}u;
    ${Array.from({ length: INSTANCE.texels }, (_, i) => `uvec4 t${i} = instanceTableAt(first + ${i}u);`).join(' ')}
    instance = ${INSTANCE.glslFrom((i) => `t${i}`)};
  }

  SpSplat splat = readSplat(slot);
  bool clipped = any(lessThan(splat.center, instance.clipMin)) || any(greaterThan(splat.center, instance.clipMax));
  splat.color = clipped ? vec4(0) : max(max(splat.color, 0.0) * instance.factor, 0.0);
  splat.center -= instance.pivot;
  return Placed(splat, instance.toView, (owner & ${ANTIALIASED}u) != 0u, (owner & ${LINEAR}u) != 0u, instance.effects);
}
`;
