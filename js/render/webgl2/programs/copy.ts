import { layoutOf } from '../../../splat/layouts.js';
import { coefficientWords, hasWideColor, type Shape } from '../../../splat/parts.js';
import { COPY_RUN } from '../../copy/batch.js';
import type { CopyKind } from '../../gpu/backend.js';
import { type Fields, RecordType } from '../../gpu/record.js';
import { decode, encode } from '../../shaders/glsl.js';
import { NO_SH_READER, plane, shReader } from '../../shaders/glsl-parts.js';
import { shCodeOf } from '../../shaders/sh.js';
import type { Sources } from './placed.js';
import { uniformsOf } from './placed.js';

/** The size of the target's textures. */
export const COPY_UNIFORMS = /* @__PURE__ */ new RecordType('Uniforms', { width: 'uint', height: 'uint' });

/** Three rectangles. */
export const COPY_VERTICES = 18;

const eachTexel = (line: (index: number) => string): string =>
  Array.from({ length: COPY_RUN.texels }, (_, i) => line(i)).join('\n');

/** One instance copies one run, whose record is its attributes. */
const vertex = (record: RecordType<Fields>): string => /* glsl */ `
${uniformsOf(record)}${COPY_RUN.glslStruct}
${eachTexel((i) => `layout(location = ${i}) in uvec4 given${i}; flat out uvec4 run${i};`)}

void main() {
  ${eachTexel((i) => `run${i} = given${i};`)}
  Uniforms u = readUniforms();
  CopyRun run = ${COPY_RUN.glslFrom((i) => `given${i}`)};

  // A run's slots are the rest of a row, whole rows, and the start of a row.
  uint end = run.slot + run.count;
  uint headEnd = min(end, (run.slot + u.width - 1u) / u.width * u.width);
  uint tailStart = max(headEnd, end / u.width * u.width);
  int rectangle = gl_VertexID / 6;
  uint from = rectangle == 0 ? run.slot : rectangle == 1 ? headEnd : tailStart;
  uint to = rectangle == 0 ? headEnd : rectangle == 1 ? tailStart : end;

  uvec2 size = uvec2(min(to - from, u.width), max((to - from) / u.width, 1u));
  int corner = gl_VertexID % 6;
  uvec2 at = uvec2(from % u.width, from / u.width) + size * uvec2(corner & 1, corner >= 2 && corner <= 4);
  gl_Position = vec4(vec2(at) / vec2(u.width, u.height) * 2.0 - 1.0, 0, 1);
}`;

const geometry = ({ from, to }: CopyKind): string => /* glsl */ `
layout(location = 0) out uvec4 outTransformA;
layout(location = 1) out uvec2 outTransformB;

void copy(CopyRun run, uint i, SpSplat splat, uvec2 c, uvec4 a, uvec2 b) {
  outTransformA = a;
  outTransformB = b;
  // Words that need no conversion are copied as they are, so repeated moves lose nothing.
  if (${from.format === to} && run.shift == vec3(0)) return;
  spEncode(splat.center + run.shift, splat.rotation, splat.scale, splat.color, c, outTransformA, outTransformB);
}`;

const WIDE_COLOR = /* glsl */ `
  uint range = c.x >> 30;
  float reach = range == 0u ? 1.0 : float(1u << (2u * range - 1u));
  splat.color.rgb = 0.5 + reach / 511.0 * vec3(ivec3(c.x << 22, c.x << 12, c.x << 2) >> 22);`;

const OWN_SH = /* glsl */ `color.rgb += readSh(run.colorAt + i, direction, int(run.shDegree));`;

const PALETTE_SH = /* glsl */ `
  uint label = splatShAt(run.colorAt + i).x & run.labelMask;
  if (label < run.paletteEntries) color.rgb += readSh(run.paletteAt + label, direction, int(run.shDegree));`;

/** `vec4 spShaded(run, i, center, color)`: a base colour as the run's camera sees it. */
export function shading(from: Shape): string {
  const hasLabels = from.shKind === 'labels';
  const sampler = hasLabels ? 'splatPalette' : 'splatSh';
  return /* glsl */ `
${from.shDegree > 0 ? shReader(shCodeOf(from), coefficientWords(from), sampler) : NO_SH_READER}
${hasLabels ? plane('splatSh') : ''}

vec4 spShaded(CopyRun run, uint i, vec3 center, vec4 color) {
  vec3 toSplat = center * run.look.w - run.look.xyz;
  vec3 direction = toSplat / max(length(toSplat), 1e-18);
  ${hasLabels ? PALETTE_SH : OWN_SH}
  return max(color, 0.0) * vec4(run.tint, 1);
}`;
}

const color = ({ from }: CopyKind): string => /* glsl */ `${shading(from)}
layout(location = 0) out uvec2 outColor;

void copy(CopyRun run, uint i, SpSplat splat, uvec2 c, uvec4 a, uvec2 b) {
  spEncode(splat.center, splat.rotation, splat.scale, spShaded(run, i, splat.center, splat.color), outColor, a, b);
}`;

function fragment({ from, to }: CopyKind, record: RecordType<Fields>, code: string): string {
  const hasB = layoutOf(from.format).words.transformB > 0;
  return /* glsl */ `
${uniformsOf(record)}${COPY_RUN.glslStruct}${decode(from.format)}${encode(to)}
${plane('splatColor')}${plane('splatTransformA')}${hasB ? plane('splatTransformB') : ''}
${eachTexel((i) => `flat in uvec4 run${i};`)}
${code}

void main() {
  CopyRun run = ${COPY_RUN.glslFrom((i) => `run${i}`)};
  uint i = uint(gl_FragCoord.y) * readUniforms().width + uint(gl_FragCoord.x) - run.slot;
  uvec2 c = splatColorAt(run.colorAt + i).xy;
  uvec4 a = splatTransformAAt(run.geometryAt + i);
  uvec2 b = ${hasB ? 'splatTransformBAt(run.geometryAt + i).xy' : 'uvec2(0)'};
  SpSplat splat = spDecode(c, a, b);
  ${hasWideColor(from) ? WIDE_COLOR : ''}
  copy(run, i, splat, c, a, b);
}`;
}

/** An edit brings its own `code`, which defines `copy`, and a `record` with more than `COPY_UNIFORMS`. */
export const copyProgram = (
  kind: CopyKind,
  record: RecordType<Fields> = COPY_UNIFORMS,
  code = kind.writes === 'geometry' ? geometry(kind) : color(kind),
): Sources => [vertex(record), fragment(kind, record, code)];
