// How every pass over the work buffer reads a splat. ../../webgl2/programs mirrors this folder.
import type { SplatFormat } from '../../../splat/types.js';
import { INSTANCE, INSTANCE_FIELDS, MANY_OWNERS } from '../../draw/instance-table.js';
import type { Fields, RecordType } from '../../gpu/record.js';
import { ANTIALIASED, FLAG_BITS, LINEAR } from '../../load/splat-set.js';
import { read } from '../../shaders/wgsl.js';
import { BLOCK_SLOTS } from '../../world/owned-slots.js';

/** `readUniforms()`, from a binding of group 0. */
export const uniformsOf = (record: RecordType<Fields>, binding: number): string => /* wgsl */ `
${record.wgslStruct}
@group(0) @binding(${binding}) var<uniform> uniformTexels: array<vec4u, ${record.texels}>;

fn readUniforms() -> Uniforms {
  return ${record.wgslFrom((i) => `uniformTexels[${i}]`)};
}`;

/**
 * `uniformsOf` a record that has `TABLE_FIELDS`, and `readPlaced(slot, uniforms)`. Group 0 has the work buffer's
 * planes, the instance table and the uniforms.
 */
export const placed = (format: SplatFormat, record: RecordType<Fields>): string => /* wgsl */ `
${read(format)}${uniformsOf(record, 4)}${INSTANCE.wgslStruct}
@group(0) @binding(3) var<storage, read> instanceTable: array<vec4u>;

// A splat in its own space, with its placement's colour, and the three rows that take it to the view.
struct Placed { splat: SpSplat, toView: mat3x4f, antialiased: bool, linear: bool, effects: u32 }

fn readPlaced(slot: u32, u: Uniforms) -> Placed {
  var owner = u.soleOwner;
  var instance = Instance(${Object.keys(INSTANCE_FIELDS).map((name) => `u.${name}`)});
  if (owner == ${MANY_OWNERS}u) {
    let block = slot / ${BLOCK_SLOTS};
    owner = instanceTable[block / 4][block % 4];
    let first = u.instancesAt + (owner >> ${FLAG_BITS}) * ${INSTANCE.texels};
    instance = ${INSTANCE.wgslFrom((i) => `instanceTable[first + ${i}]`)};
  }

  var splat = readSplat(slot);
  let clipped = any(splat.center < instance.clipMin) || any(splat.center > instance.clipMax);
  splat.color = select(max(max(splat.color, vec4f()) * instance.factor, vec4f()), vec4f(), clipped);
  splat.center -= instance.pivot;
  return Placed(splat, instance.toView, (owner & ${ANTIALIASED}) != 0, (owner & ${LINEAR}) != 0, instance.effects);
}
`;
