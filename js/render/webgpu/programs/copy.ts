// Group 0 has the source's planes and its palette, group 1 the planes that are written, and group 2 the runs.
import { layoutOf } from '../../../splat/layouts.js';
import { coefficientWords, hasWideColor } from '../../../splat/parts.js';
import { COPY_RUN } from '../../copy/batch.js';
import type { CopyKind } from '../../gpu/backend.js';
import { shCodeOf } from '../../shaders/sh.js';
import { encode, read } from '../../shaders/wgsl.js';
import { lanesOf, NO_SH_READER, plane, shReader } from '../../shaders/wgsl-parts.js';
import { eachOfTile, recordSearch } from './tiles.js';

const output = (binding: number, name: string, words: number): string =>
  plane({ group: 1, binding, name }, words, 'read_write');

function geometry({ from, to }: CopyKind): string {
  const { transformA, transformB } = layoutOf(to).words;
  return /* wgsl */ `
${output(0, 'outTransformA', transformA)}${output(1, 'outTransformB', transformB)}

fn copy(run: CopyRun, i: u32, splat: SpSplat, given: SpWords) {
  var words = given;
  // Words that need no change lose nothing, however often they move.
  if (${from.format !== to} || any(run.shift != vec3f())) {
    words = spEncode(splat.center + run.shift, splat.rotation, splat.scale, splat.color);
  }
  outTransformA[run.slot + i] = words.transformA;
  ${transformB > 0 ? `outTransformB[run.slot + i] = words.transformB${lanesOf(transformB)};` : ''}
}`;
}

const WIDE_COLOR = /* wgsl */ `
  let word = given.color.x;
  let range = word >> 30;
  let reach = select(f32(1u << (2 * range - 1)), 1.0, range == 0);
  rgb = 0.5 + reach / 511.0 * vec3f(bitcast<vec3i>(vec3u(word << 22, word << 12, word << 2)) >> vec3u(22));`;

const OWN_SH = 'rgb += readSh(run.colorAt + i, direction, i32(run.shDegree));';

const PALETTE_SH = /* wgsl */ `
  let label = splatSh[run.colorAt + i] & run.labelMask;
  if (label < run.paletteEntries) { rgb += readSh(run.paletteAt + label, direction, i32(run.shDegree)); }`;

const SH = { group: 0, binding: 3, name: 'splatSh' };
const PALETTE = { group: 0, binding: 4, name: 'splatPalette' };

function color({ from, to }: CopyKind): string {
  const hasLabels = from.shForm === 'labels';
  const words = layoutOf(to).words.color;
  return /* wgsl */ `
${from.shDegree > 0 ? shReader(shCodeOf(from), coefficientWords(from), hasLabels ? PALETTE : SH) : NO_SH_READER}
${hasLabels ? plane(SH, 1) : ''}${output(0, 'outColor', words)}

fn copy(run: CopyRun, i: u32, splat: SpSplat, given: SpWords) {
  var rgb = splat.color.rgb;
  ${hasWideColor(from) ? WIDE_COLOR : ''}
  let toSplat = splat.center * run.look.w - run.look.xyz;
  let direction = toSplat / max(length(toSplat), 1e-18);
  ${hasLabels ? PALETTE_SH : OWN_SH}
  let color = max(vec4f(rgb, splat.color.a), vec4f()) * vec4f(run.tint, 1);
  outColor[run.slot + i] = spEncode(splat.center, splat.rotation, splat.scale, color).color${lanesOf(words)};
}`;
}

/** The runs are laid end to end, and a thread finds the one that its splat lies in. */
export function copyProgram(kind: CopyKind): string {
  const hasB = layoutOf(kind.from.format).words.transformB > 0;
  return /* wgsl */ `
${read(kind.from.format)}${encode(kind.to)}${recordSearch(COPY_RUN, 2, 0)}
${kind.writes === 'geometry' ? geometry(kind) : color(kind)}

fn visit(inJob: u32) {
  let run = recordAt(inJob);
  let i = inJob - (run.end - run.count);
  let c = vec2u(splatColor[run.colorAt + i]);
  let a = splatTransformA[run.geometryAt + i];
  let b = vec2u(${hasB ? 'splatTransformB[run.geometryAt + i]' : ''});
  copy(run, i, spDecode(c, a, b), SpWords(c, a, b));
}
${eachOfTile('endOfRecords()')}`;
}
