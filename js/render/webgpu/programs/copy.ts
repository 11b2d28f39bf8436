// Group 0 has the source's planes and its palette, group 1 the planes that are written, and group 2 the runs.
import { LAYOUT_PLANES, layoutOf } from '../../../splat/layouts.js';
import { coefficientWords, hasWideColor, type Shape } from '../../../splat/parts.js';
import { COPY_RUN } from '../../copy/batch.js';
import type { CopyKind } from '../../gpu/backend.js';
import { shCodeOf } from '../../shaders/sh.js';
import { encode, read } from '../../shaders/wgsl.js';
import { lanesOf, NO_SH_READER, plane, shReader } from '../../shaders/wgsl-parts.js';
import { eachOfTile, recordSearch } from './tiles.js';

const geometry = ({ from, to }: CopyKind): string => /* wgsl */ `
fn copy(run: CopyRun, i: u32, splat: SpSplat, given: SpWords) -> SpWords {
  // Words that need no conversion are copied as they are, so repeated moves lose nothing.
  if (${from.format === to} && all(run.shift == vec3f())) { return given; }
  return spEncode(splat.center + run.shift, splat.rotation, splat.scale, splat.color);
}`;

const WIDE_COLOR = /* wgsl */ `
  let range = c.x >> 30;
  let reach = select(f32(1u << (2 * range - 1)), 1.0, range == 0);
  let codes = bitcast<vec3i>(vec3u(c.x << 22, c.x << 12, c.x << 2)) >> vec3u(22);
  splat.color = vec4f(0.5 + reach / 511.0 * vec3f(codes), splat.color.a);`;

const OWN_SH = 'rgb += readSh(run.colorAt + i, direction, i32(run.shDegree));';

const PALETTE_SH = /* wgsl */ `
  let label = splatSh[run.colorAt + i] & run.labelMask;
  if (label < run.paletteEntries) { rgb += readSh(run.paletteAt + label, direction, i32(run.shDegree)); }`;

const SH = { group: 0, binding: 3, name: 'splatSh' };
const PALETTE = { group: 0, binding: 4, name: 'splatPalette' };

/** `spShaded(run, i, center, color)`: a base colour as the run's camera sees it. */
export function shading(from: Shape): string {
  const hasLabels = from.shKind === 'labels';
  return /* wgsl */ `
${from.shDegree > 0 ? shReader(shCodeOf(from), coefficientWords(from), hasLabels ? PALETTE : SH) : NO_SH_READER}
${hasLabels ? plane(SH, 1) : ''}

fn spShaded(run: CopyRun, i: u32, center: vec3f, color: vec4f) -> vec4f {
  var rgb = color.rgb;
  let toSplat = center * run.look.w - run.look.xyz;
  let direction = toSplat / max(length(toSplat), 1e-18);
  ${hasLabels ? PALETTE_SH : OWN_SH}
  return max(vec4f(rgb, color.a), vec4f()) * vec4f(run.tint, 1);
}`;
}

const color = ({ from }: CopyKind): string => /* wgsl */ `${shading(from)}
fn copy(run: CopyRun, i: u32, splat: SpSplat, given: SpWords) -> SpWords {
  return spEncode(splat.center, splat.rotation, splat.scale, spShaded(run, i, splat.center, splat.color));
}`;

/**
 * The runs are laid end to end, and a thread finds the one that its splat lies in. An edit brings its own `code`, which
 * defines `copy`.
 */
export function copyProgram(kind: CopyKind, code = kind.writes === 'geometry' ? geometry(kind) : color(kind)): string {
  const { from, to, writes } = kind;
  const hasB = layoutOf(from.format).words.transformB > 0;
  const { words } = layoutOf(to);
  const written = LAYOUT_PLANES.filter((name) => words[name] > 0 && (name === 'color') === (writes === 'color'));
  return /* wgsl */ `
${read(from.format)}${encode(to)}${recordSearch(COPY_RUN, 2, 0)}
${written.map((name, binding) => plane({ group: 1, binding, name: `out_${name}` }, words[name], 'read_write')).join('')}
${code}

fn visit(inJob: u32) {
  let run = recordAt(inJob);
  let i = inJob - (run.end - run.count);
  let c = vec2u(splatColor[run.colorAt + i]);
  let a = splatTransformA[run.geometryAt + i];
  let b = vec2u(${hasB ? 'splatTransformB[run.geometryAt + i]' : ''});
  var splat = spDecode(c, a, b);
  ${hasWideColor(from) ? WIDE_COLOR : ''}
  let words = copy(run, i, splat, SpWords(c, a, b));
  ${written.map((name) => `out_${name}[run.slot + i] = words.${name}${lanesOf(words[name])};`).join(' ')}
}
${eachOfTile('endOfRecords()')}`;
}
