import type { SplatFormat } from '../../splat/types.js';
import type { PlaneSet } from '../backend.js';
import { HIT_CELLS } from '../pick.js';
import { axes, read } from '../shaders/wgsl.js';
import type { LiveSpan } from '../world.js';
import { type GpuBackend, spanWords } from './backend.js';
import { eachOfTile, runSearch, TILE } from './programs.js';

/** Appends each splat that the ray meets to a list. It mirrors `pickProgram` of ../webgl2/programs.ts. */
const traceProgram = (format: SplatFormat): string => `${read(format)}${axes}${runSearch(1, 1)}
struct Ray { origin: vec3f, width: f32, direction: vec3f, spread: f32, near: f32, far: f32 }
struct Hits { cells: array<vec4u, ${HIT_CELLS}>, count: atomic<u32> }
@group(1) @binding(0) var<uniform> ray: Ray;
@group(1) @binding(2) var<storage, read_write> hits: Hits;
${eachOfTile(
  'runsEnd()',
  `
    if (i < runAt(i).x) { continue; }
    let splat = readSplat(i);
    let along = dot(splat.center - ray.origin, ray.direction);
    let blur = ray.width + ray.spread * along;
    let sigma = sqrt(splat.scale * splat.scale + blur * blur);
    let longest = max(max(sigma.x, sigma.y), max(sigma.z, 1e-12));
    let turn = spAxes(splat.rotation, 1.0 / max(sigma / longest, vec3f(1e-3)));
    let offset = (ray.origin + along * ray.direction - splat.center) * turn / longest;
    let toward = ray.direction * turn;
    let back = dot(offset, toward) / dot(toward, toward);
    let range = along - back * longest;
    let r2 = dot(offset - back * toward, offset - back * toward);
    let alpha = min(1.0, splat.color.a * exp(-0.5 * r2));
    if (!(r2 <= 9.0 && alpha >= 1.0 / 255.0 && range >= ray.near && range <= ray.far)) { continue; }
    let cell = atomicAdd(&hits.count, 1);
    if (cell < ${HIT_CELLS}) { hits.cells[cell] = vec4u(i, bitcast<vec2u>(vec2f(range, alpha)), 0); }`,
)}`;

/** The cells of ../pick.ts for a ray. `live` is not empty. */
export function trace(
  backend: GpuBackend,
  set: PlaneSet,
  live: readonly LiveSpan[],
  uniforms: Float32Array,
): Promise<Uint32Array> {
  const words = spanWords(live);
  const planes = [
    backend.create(uniforms.length, 1, GPUBufferUsage.UNIFORM),
    backend.create(live.length, 4),
    backend.create(HIT_CELLS + 1, 4),
  ];
  backend.write(planes[0], 0, uniforms);
  backend.write(planes[1], 0, words);
  backend.submit((encoder) => {
    const pass = encoder.beginComputePass({ label: 'splatpack pick' });
    backend.dispatch(
      pass,
      `pick ${set.format}`,
      () => traceProgram(set.format),
      [set.planes, planes],
      Math.ceil(words[words.length - 2] / TILE),
    );
    pass.end();
  });
  const reading = backend.readBack(planes[2]);
  for (const plane of planes) backend.destroy(plane);
  return reading;
}
