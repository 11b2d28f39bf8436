// The renderer's own shaders. They mirror ../webgl2/programs.ts, which explains the maths.
import type { SplatFormat } from '../../splat/types.js';
import type { Shape } from '../backend.js';
import { QUADS_AN_INSTANCE, SMALL_SPLAT, TRIANGLE_REACH } from '../quads.js';
import { axes, project, read, readSh, write } from '../shaders/wgsl.js';

/** The splats that one workgroup of 256 threads takes. `MAX_SLOTS` fills the 65,535 groups that any device allows. */
export const TILE = 4096;

/** An entry point that runs `body` for each `i` of its tile that is under `end`. */
export const eachOfTile = (end: string, body: string, after = ''): string => `
@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) lane: u32) {
  for (var i = tile.x * ${TILE} + lane; i < min(${end}, (tile.x + 1) * ${TILE}); i += 256) {${body}
  }${after}
}`;

/** `fn runAt(i)`: the first element of `runs` whose `z`, an end, lies past `i`. */
export const runSearch = (group: number, binding: number): string => `
@group(${group}) @binding(${binding}) var<storage, read> runs: array<vec4u>;
fn runsEnd() -> u32 { return runs[arrayLength(&runs) - 1].z; }
fn runAt(i: u32) -> vec4u {
  var low = 0u;
  var high = arrayLength(&runs) - 1;
  while (low < high) {
    let middle = (low + high) / 2;
    if (runs[middle].z > i) { high = middle; } else { low = middle + 1; }
  }
  return runs[low];
}`;

/** A thread copies splats of the runs laid end to end. A run is: source index less `i`, slot less `i`, end, tint. */
export const copyProgram = (source: Shape, target: SplatFormat): string => `
${read(source.format)}${readSh(source)}${write(target)}${axes}${runSearch(2, 1)}
struct Copy {
  rows: mat3x4f, turn: vec4f, eye: vec4f, factor: vec4f,
  clipMin: vec3f, scale: f32, clipMax: vec3f, degree: f32, colorOnly: f32,
}
@group(2) @binding(0) var<uniform> copy: Copy;
fn times(a: vec4f, b: vec4f) -> vec4f {
  return vec4f(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}
fn untangle(a: ptr<function, vec3f>, b: ptr<function, vec3f>, axis: vec3f, q: vec4f) -> vec4f {
  let gap = dot(*a, *a) - dot(*b, *b);
  let twice = 2.0 * dot(*a, *b);
  let t = select(twice, -twice, gap < 0.0) / (abs(gap) + length(vec2f(gap, twice)) + 1e-18);
  let c = inverseSqrt(1.0 + t * t);
  let turned = c * (*a + t * *b);
  *b = c * (*b - t * *a);
  *a = turned;
  return times(q, normalize(vec4f(axis * c * t, 1.0 + c)));
}
${eachOfTile(
  'runsEnd()',
  `
    let run = runAt(i);
    let splat = readSplat(run.x + i);
    let direction = splat.center * copy.eye.w - copy.eye.xyz;
    var color = splat.color + vec4f(readSh(run.x + i, direction / max(length(direction), 1e-18), i32(copy.degree)), 0);
    color = max(color, vec4f()) * copy.factor * vec4f(vec3f(vec3u(run.w, run.w >> 10, run.w >> 20) & vec3u(1023)) / 255.0, 1);
    if (any(splat.center < copy.clipMin) || any(splat.center > copy.clipMax)) { color.a = 0.0; }
    if (copy.colorOnly > 0.0) {
      writeSplatColor(run.y + i, color);
      continue;
    }
    var rotation = times(copy.turn, splat.rotation);
    var scale = splat.scale * copy.scale;
    if (copy.scale < 0.0) {
      let m = transpose(spAxes(splat.rotation, splat.scale)) * mat3x3f(copy.rows[0].xyz, copy.rows[1].xyz, copy.rows[2].xyz);
      let size = length(m[0]) + length(m[1]) + length(m[2]) + 1e-18;
      var x = m[0] / size; var y = m[1] / size; var z = m[2] / size;
      rotation = vec4f(0, 0, 0, 1);
      for (var sweep = 0; sweep < 5; sweep++) {
        rotation = untangle(&x, &y, vec3f(0, 0, 1), rotation);
        rotation = untangle(&y, &z, vec3f(1, 0, 0), rotation);
        rotation = untangle(&z, &x, vec3f(0, 1, 0), rotation);
      }
      scale = size * vec3f(length(x), length(y), length(z));
    }
    writeSplat(run.y + i, vec4f(splat.center, 1) * copy.rows, rotation, scale, color);`,
)}`;

/** The arguments of an indexed indirect draw; the number of splats; for the GPU sort, the greatest key and the least, inverted. */
export const DRAW_WORDS = 8;

/** The view's uniforms, and `fn footprint(entry)`, whose `reach` is zero for a splat that is not drawn. */
export const footprints = (format: SplatFormat): string => `${read(format)}${project}
struct View {
  toClip: mat4x4f, size: vec2f, blur: f32, leastSize: f32, cutoff: f32, linear: f32, lowest: f32, radial: f32, sortBy: vec4f,
}
@group(1) @binding(0) var<uniform> view: View;
struct Footprint { center: vec3f, ndc: vec3f, major: vec2f, minor: vec2f, color: vec4f, reach: f32 }
fn footprint(entry: u32) -> Footprint {
  let splat = readSplat(entry & 0x3fffffff);
  let e = spProject(splat, view.toClip, view.size, view.blur);
  let alpha = splat.color.a * select(1.0, e.fade, entry >> 31 == 1);
  let inRange = e.clip.w > 0.0 && e.clip.z >= -1e-6 * e.clip.w && e.clip.z <= 1.000001 * e.clip.w;
  if (!(inRange && alpha > view.cutoff && 36.0 * (dot(e.major, e.major) - view.blur) >= view.leastSize * view.leastSize - 1e-3)) {
    return Footprint();
  }
  var c = max(splat.color.rgb, vec3f());
  let linear = f32((entry >> 30) & 1);
  if (linear < view.linear) { c = select(c / 12.92, pow((c + 0.055) / 1.055, vec3f(2.4)), c >= vec3f(0.04045)); }
  if (linear > view.linear) { c = select(c * 12.92, 1.055 * pow(c, vec3f(1.0 / 2.4)) - 0.055, c >= vec3f(0.0031308)); }
  return Footprint(splat.center, e.clip.xyz / e.clip.w, e.major, e.minor, vec4f(c, alpha), min(9.0, 2.0 * log(alpha / view.cutoff)));
}`;

export const drawProgram = (format: SplatFormat): string => `${footprints(format)}
@group(1) @binding(1) var<storage, read> order: array<u32>;
@group(1) @binding(2) var<storage, read> drawn: array<u32, ${DRAW_WORDS}>;
struct Corner {
  @builtin(position) position: vec4f,
  @location(0) offset: vec2f,
  @location(1) @interpolate(flat, either) halves: vec2u,
}
@vertex fn vertex(@builtin(vertex_index) id: u32, @builtin(instance_index) instance: u32) -> Corner {
  let index = instance * ${QUADS_AN_INSTANCE} + (id >> 2);
  let nothing = Corner(vec4f(0, 0, 2, 1), vec2f(), vec2u());
  if (index >= drawn[5]) { return nothing; }
  let f = footprint(order[index]);
  if (f.reach <= 0.0) { return nothing; }
  var corner = vec2f(f32((id & 1) * 2), f32(id & 2)) - 1.0;
  if (f.reach * length(f.major) * length(f.minor) < ${SMALL_SPLAT}) {
    let down = -min(sqrt(f.reach), ${TRIANGLE_REACH}) * normalize(vec2f(f.major.y, f.minor.y) + 1e-9);
    corner = select(corner.y * 1.7320508 * vec2f(-down.y, down.x) - down, 2.0 * down, corner.x > 0.0);
  } else { corner *= sqrt(f.reach); }
  let ndc = f.ndc.xy + (corner.x * f.major + corner.y * f.minor) * 2.0 / view.size;
  let color = min(f.color, vec4f(65504));
  return Corner(vec4f(ndc, saturate(f.ndc.z), 1), corner, vec2u(pack2x16float(color.rg), pack2x16float(color.ba)));
}
@fragment fn fragment(corner: Corner) -> @location(0) vec4f {
  let r2 = dot(corner.offset, corner.offset);
  let color = vec4f(unpack2x16float(corner.halves.x), unpack2x16float(corner.halves.y));
  let alpha = color.a * exp2(-0.72134752 * r2);
  if (r2 > 9.0 || alpha < view.cutoff) { discard; }
  return vec4f(color.rgb, 1) * min(1.0, alpha);
}`;
