import type { SplatFormat } from '../../../splat/types.js';
import { HIT_CELLS, RAY_UNIFORMS } from '../../pick/trace.js';
import { axes } from '../../shaders/wgsl.js';
import { placed } from './placed.js';
import { eachOfTile, LIVE_SPAN, recordSearch } from './tiles.js';

/** Appends each splat that the ray meets to a list. */
export const pickProgram = (format: SplatFormat): string => /* wgsl */ `
${placed(format, RAY_UNIFORMS)}${axes}${recordSearch(LIVE_SPAN, 1, 0)}
struct Hits { cells: array<vec4u, ${HIT_CELLS}>, count: atomic<u32> }
@group(1) @binding(1) var<storage, read_write> hits: Hits;

// Where along the ray a splat is densest, and its alpha there. The ray is the Z axis.
fn meet(placed: Placed, u: Uniforms) -> vec2f {
  let center = vec4f(placed.splat.center, 1) * placed.toView;
  // Each column is how far the three half axes reach along one axis of the ray's space.
  let rows = mat3x3f(placed.toView[0].xyz, placed.toView[1].xyz, placed.toView[2].xyz);
  let reach = transpose(spAxes(placed.splat.rotation, placed.splat.scale)) * rows;
  let blur = u.width + u.spread * center.z;
  let size = sqrt(dot(reach[0], reach[0]) + dot(reach[1], reach[1]) + dot(reach[2], reach[2]) + blur * blur + 1e-24);

  // In units of that size. A splat counts as at least a thousandth as thick as it is long.
  let x = reach[0] / size;
  let y = reach[1] / size;
  let beside = center.xy / size;
  let widening = blur * blur / (size * size) + 1e-6;
  let normal = cross(x, y);
  let lever = beside.x * y - beside.y * x;
  let area = dot(normal, normal) + widening * (dot(x, x) + dot(y, y) + widening);
  let squaredDistance = (dot(lever, lever) + widening * dot(beside, beside)) / area;
  let back = dot(reach[2], cross(lever, normal) + widening * (beside.x * x + beside.y * y)) / area;
  let alpha = min(1.0, placed.splat.color.a * exp(-0.5 * squaredDistance));
  return vec2f(center.z - back, select(0.0, alpha, squaredDistance <= 9.0));
}

fn visit(slot: u32) {
  if (slot < recordAt(slot).slot) { return; }
  let u = readUniforms();
  let met = meet(readPlaced(slot, u), u);
  if (!(met.y >= 1.0 / 255.0 && met.x >= u.near && met.x <= u.far)) { return; }
  let cell = atomicAdd(&hits.count, 1);
  if (cell < ${HIT_CELLS}) { hits.cells[cell] = vec4u(slot, bitcast<vec2u>(met), 0); }
}
${eachOfTile('endOfRecords()')}`;
