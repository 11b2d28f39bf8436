// Culling and a radix sort in compute shaders. No result depends on the order in which threads run, so equal keys keep
// the order of their slots, and a still camera gives the same picture every frame.
import type { SplatFormat } from '../../splat/types.js';
import type { Frame } from '../planner.js';
import { QUADS_AN_INSTANCE } from '../quads.js';
import type { LiveSpan } from '../world.js';
import { type GpuBackend, spanWords } from './backend.js';
import type { BufferPlane } from './buffers.js';
import { DRAW_WORDS, eachOfTile, footprints, runSearch, TILE } from './programs.js';

const CULLED = '0xffffffffu';

/** Gives each slot a key, the bits of its view z made to order as integers, and counts those that are drawn. */
const cullProgram = (format: SplatFormat): string => `${footprints(format)}${runSearch(1, 1)}
@group(1) @binding(2) var<storage, read_write> keys: array<u32>;
@group(1) @binding(3) var<storage, read_write> entries: array<u32>;
@group(1) @binding(4) var<storage, read_write> drawn: array<atomic<u32>, ${DRAW_WORDS}>;
var<workgroup> kept: array<atomic<u32>, 3>;
${eachOfTile(
  'runsEnd()',
  `
    keys[i] = ${CULLED};
    let run = runAt(i);
    if (i < run.x) { continue; }
    let f = footprint(i | run.y);
    let extent = sqrt(f.reach * (f.major * f.major + f.minor * f.minor));
    if (!(f.reach > 0.0 && all((abs(f.ndc.xy) - 1.0) * 0.5 * view.size < extent))) { continue; }
    let z = select(dot(view.sortBy, vec4f(f.center, 1)), -distance(view.sortBy.xyz, f.center), view.radial > 0.0);
    let key = min(bitcast<u32>(z) ^ (u32(bitcast<i32>(z) >> 31) | 0x80000000), ${CULLED} - 1);
    keys[i] = key;
    entries[i] = i | run.y;
    atomicAdd(&kept[0], 1);
    atomicMax(&kept[1], key);
    atomicMax(&kept[2], ~key);`,
  `
  workgroupBarrier();
  if (lane == 0) {
    atomicMax(&drawn[6], atomicLoad(&kept[1]));
    atomicMax(&drawn[7], atomicLoad(&kept[2]));
    let count = atomicLoad(&kept[0]);
    atomicMax(&drawn[1], (atomicAdd(&drawn[5], count) + count + ${QUADS_AN_INSTANCE - 1}) / ${QUADS_AN_INSTANCE});
  }`,
)}`;

/** For each digit, a row: one count for each tile, then their total. */
const counts = (access: string): string => `
@group(0) @binding(0) var<storage, ${access}> counts: array<u32>;
fn rowLength() -> u32 { return arrayLength(&counts) / 256; }`;

/**
 * The first round reads every slot and drops the culled ones; the others read only what it kept. Digits come
 * from the key's distance from the least, without the low bits that `ignoredBits` in src/sort explains.
 */
const ROUND = `
@group(0) @binding(1) var<uniform> shift: u32;
@group(0) @binding(2) var<storage, read> drawn: array<u32, ${DRAW_WORDS}>;
@group(0) @binding(3) var<storage, read> keys: array<u32>;
fn keyCount() -> u32 { return select(drawn[5], arrayLength(&keys), shift == 0); }
fn digitOf(key: u32) -> u32 {
  let least = ~drawn[7];
  let spread = 32 - i32(countLeadingZeros(drawn[6] - least));
  let ignored = max(max(0, spread - 24), select(0, min(7, spread - 16) + i32(drawn[5] >= 1048576), drawn[5] >= 131072));
  return ((key - least) >> (u32(ignored) + shift)) & 255;
}`;

const countProgram = (): string => `${counts('read_write')}${ROUND}
var<workgroup> seen: array<atomic<u32>, 256>;
${eachOfTile(
  'keyCount()',
  `
    if (keys[i] != ${CULLED}) { atomicAdd(&seen[digitOf(keys[i])], 1); }`,
  `
  workgroupBarrier();
  counts[lane * rowLength() + tile.x] = atomicLoad(&seen[lane]);`,
)}`;

/** One workgroup turns one row into running sums. */
const scanProgram = (): string => `${counts('read_write')}
var<workgroup> sums: array<u32, 64>;
@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) digit: vec3u, @builtin(local_invocation_index) lane: u32) {
  let tiles = rowLength() - 1;
  let row = digit.x * rowLength();
  let share = (tiles + 63) / 64;
  let end = min(tiles, (lane + 1) * share);
  var sum = 0u;
  for (var i = lane * share; i < end; i++) { sum += counts[row + i]; }
  sums[lane] = sum;
  workgroupBarrier();
  sum = 0;
  for (var i = 0u; i < lane; i++) { sum += sums[i]; }
  for (var i = lane * share; i < end; i++) {
    let count = counts[row + i];
    counts[row + i] = sum;
    sum += count;
  }
  if (lane == 63) { counts[row + tiles] = sum; }
}`;

/** Takes 256 keys at a time. Each sets its bit in its digit's mask, and its rank is the number of bits below its own. */
const scatterProgram = (): string => `${counts('read')}${ROUND}
@group(0) @binding(4) var<storage, read> entries: array<u32>;
@group(0) @binding(5) var<storage, read_write> sortedKeys: array<u32>;
@group(0) @binding(6) var<storage, read_write> sortedEntries: array<u32>;
var<workgroup> starts: array<u32, 256>;
var<workgroup> masks: array<array<atomic<u32>, 256>, 8>;
@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) lane: u32) {
  let end = min(keyCount(), (tile.x + 1) * ${TILE});
  if (tile.x * ${TILE} >= end) { return; }
  starts[lane] = counts[(lane + 1) * rowLength() - 1];
  workgroupBarrier();
  var start = counts[lane * rowLength() + tile.x];
  for (var digit = 0u; digit < lane; digit++) { start += starts[digit]; }
  workgroupBarrier();
  for (var first = tile.x * ${TILE}; first < end; first += 256) {
    starts[lane] = start;
    var key = ${CULLED};
    if (first + lane < end) { key = keys[first + lane]; }
    let digit = digitOf(key);
    let bit = 1u << (lane & 31);
    if (key != ${CULLED}) { atomicOr(&masks[lane >> 5][digit], bit); }
    workgroupBarrier();
    if (key != ${CULLED}) {
      var at = starts[digit] + countOneBits(atomicLoad(&masks[lane >> 5][digit]) & (bit - 1));
      for (var word = 0u; word < (lane >> 5); word++) { at += countOneBits(atomicLoad(&masks[word][digit])); }
      sortedKeys[at] = key;
      sortedEntries[at] = entries[first + lane];
    }
    workgroupBarrier();
    for (var word = 0; word < 8; word++) { start += countOneBits(atomicExchange(&masks[word][lane], 0)); }
    workgroupBarrier();
  }
}`;

const uploadedSpans = new WeakMap<GpuBackend, readonly LiveSpan[]>();

/** Records the commands that fill the view's order and the arguments of its draw. `live` is not empty. */
export function sortOnGpu(
  backend: GpuBackend,
  encoder: GPUCommandEncoder,
  { view, set }: Frame,
  live: readonly LiveSpan[],
): void {
  const slots = view.orderSlots;
  const end = live[live.length - 1].slot + live[live.length - 1].count;
  const tiles = Math.ceil(end / TILE);
  const part = ({ buffer }: BufferPlane, words: number): GPUBufferBinding => ({ buffer, size: words * 4 });

  // A new buffer, not new content: another camera's commands may be waiting with the old one.
  if (uploadedSpans.get(backend) !== live) backend.dropScratch('spans');
  uploadedSpans.set(backend, live);
  const spans = backend.scratch('spans', live.length * 4, 0, () => spanWords(live));
  const shifts = backend.scratch('shifts', 192, GPUBufferUsage.UNIFORM, () =>
    Uint32Array.from({ length: 192 }, (_, i) => (i >> 6) * 8),
  );
  const table = part(backend.scratch('counts', 256 * (Math.ceil(slots / TILE) + 1)), 256 * (tiles + 1));
  const keys = ['keys', 'other keys'].map((name) => part(backend.scratch(name, slots), end));
  const entries = [backend.scratch('entries', slots), view.orderPlane];
  const [uniforms, draw] = backend.buffersOf(view);

  encoder.clearBuffer(draw.buffer, 4);
  const cull = encoder.beginComputePass({ label: 'splatpack cull' });
  backend.dispatch(
    cull,
    `cull ${set.format}`,
    () => cullProgram(set.format),
    [set.planes, [uniforms, spans, keys[0], entries[0], draw]],
    tiles,
  );
  cull.end();

  const pass = encoder.beginComputePass({ label: 'splatpack sort' });
  // An odd number of rounds, so the order ends in the view's own buffer.
  for (let round = 0; round < 3; round++) {
    const [from, to] = [round % 2, 1 - (round % 2)];
    const shared = [table, { buffer: shifts.buffer, offset: round * 256, size: 4 }, draw, keys[from]];
    backend.dispatch(pass, 'count digits', countProgram, [shared], tiles);
    backend.dispatch(pass, 'scan digits', scanProgram, [[table]], 256);
    backend.dispatch(pass, 'scatter', scatterProgram, [[...shared, entries[from], keys[to], entries[to]]], tiles);
  }
  pass.end();
}
