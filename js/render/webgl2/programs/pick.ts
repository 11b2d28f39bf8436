import type { SplatFormat } from '../../../splat/types.js';
import { HIT_CELLS, RAY_UNIFORMS } from '../../pick/trace.js';
import { axes } from '../../shaders/glsl.js';
import type { Sources } from './placed.js';
import { placed } from './placed.js';

/** The largest prime that is not above the number of cells, so that a regular scene does not alias with it. */
const CELLS_IN_USE = HIT_CELLS - 3;

/**
 * Each slot is one point, drawn only if the ray hits its splat. Slots that share a cell are rarely both hit, and then
 * the depth test keeps the nearer.
 */
const vertex = (format: SplatFormat, [width, height]: readonly number[]): string => /* glsl */ `
${placed(format, RAY_UNIFORMS)}${axes}
flat out uvec4 hit;

// Where along the ray a splat is densest, and its alpha there. The ray is the Z axis.
vec2 meet(Placed placed, Uniforms u) {
  vec3 center = vec4(placed.splat.center, 1) * placed.toView;
  // Each column is how far the three half axes reach along one axis of the ray's space.
  mat3 reach = transpose(spAxes(placed.splat.rotation, placed.splat.scale)) * mat3(placed.toView);
  float blur = u.width + u.spread * center.z;
  float size = sqrt(dot(reach[0], reach[0]) + dot(reach[1], reach[1]) + dot(reach[2], reach[2]) + blur * blur + 1e-24);

  // In units of that size. A splat counts as at least a thousandth as thick as it is long.
  vec3 x = reach[0] / size, y = reach[1] / size;
  vec2 beside = center.xy / size;
  float widening = blur * blur / (size * size) + 1e-6;
  vec3 normal = cross(x, y);
  vec3 lever = beside.x * y - beside.y * x;
  float area = dot(normal, normal) + widening * (dot(x, x) + dot(y, y) + widening);
  float squaredDistance = (dot(lever, lever) + widening * dot(beside, beside)) / area;
  float back = dot(reach[2], cross(lever, normal) + widening * (beside.x * x + beside.y * y)) / area;
  float alpha = min(1.0, placed.splat.color.a * exp(-0.5 * squaredDistance));
  return vec2(center.z - back, squaredDistance <= 9.0 ? alpha : 0.0);
}

void main() {
  Uniforms u = readUniforms();
  vec2 met = meet(readPlaced(uint(gl_VertexID), u), u);
  int cell = gl_VertexID % ${CELLS_IN_USE};
  vec2 ndc = (vec2(cell % ${width}, cell / ${width}) + 0.5) / vec2(${width}, ${height}) * 2.0 - 1.0;
  float depth = log2(max(met.x - u.near, 1e-9)) / 128.0 + 0.5;
  bool counts = met.y >= 1.0 / 255.0 && met.x >= u.near && met.x <= u.far;
  gl_Position = counts ? vec4(ndc, depth, 1) : vec4(4, 4, 4, 1);
  gl_PointSize = 1.0;
  hit = uvec4(gl_VertexID, floatBitsToUint(met), 0);
}`;

const FRAGMENT = /* glsl */ `
flat in uvec4 hit;
out uvec4 result;
void main() { result = hit; }`;

/** `size` is that of the texture of cells. */
export const pickProgram = (format: SplatFormat, size: readonly number[]): Sources => [vertex(format, size), FRAGMENT];
