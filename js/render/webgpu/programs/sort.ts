// Culling and a radix sort. No result depends on the order in which threads run, so equal keys keep the order of their
// slots, and a still camera gives the same picture every frame.
import type { SplatFormat } from '../../../splat/types.js';
import { QUADS_AN_INSTANCE } from '../../draw/quads.js';
import { DRAWN, footprints } from './draw.js';
import { eachOfTile, LIVE_SPAN, recordSearch, THREADS, TILE } from './tiles.js';

export const ROUNDS = 3;
export const DIGIT_BITS = 8;
/** There is one thread for each digit. */
export const DIGITS = THREADS;

const CULLED = /* wgsl */ `const culled = 0xffffffffu;`;

/** Gives each slot a key, and counts those that are drawn. */
export const cullProgram = (format: SplatFormat): string => /* wgsl */ `
${footprints(format)}${recordSearch(LIVE_SPAN, 1, 0)}${CULLED}
${DRAWN.wgslStruct.replaceAll('u32', 'atomic<u32>')}
@group(1) @binding(1) var<storage, read_write> keys: array<u32>;
@group(1) @binding(2) var<storage, read_write> slots: array<u32>;
@group(1) @binding(3) var<storage, read_write> drawn: Drawn;
var<workgroup> inTile: Drawn;

fn reachesScreen(f: Footprint, size: vec2f) -> bool {
  let e = f.ellipse;
  let pixelsOutside = (abs(e.clip.xy / e.clip.w) - 1.0) * 0.5 * size;
  return all(pixelsOutside < sqrt(f.squaredReach * (e.major * e.major + e.minor * e.minor)));
}

// The bits of a float, transformed to sort as integers.
fn keyOf(z: f32) -> u32 {
  let flipped = u32(bitcast<i32>(z) >> 31) | 0x80000000;
  return min(bitcast<u32>(z) ^ flipped, culled - 1);
}

fn visit(slot: u32) {
  keys[slot] = culled;
  if (slot < recordAt(slot).slot) { return; }
  let u = readUniforms();
  let f = footprintOf(slot, u);
  if (!(f.squaredReach > 0.0 && reachesScreen(f, u.size))) { return; }

  let inView = vec4f(f.placed.splat.center, 1) * f.placed.toView;
  let key = keyOf(select(inView.z, -length(inView), u.radialSort != 0));
  keys[slot] = key;
  slots[slot] = slot;
  atomicAdd(&inTile.splats, 1);
  atomicMax(&inTile.maxKey, key);
  atomicMax(&inTile.invertedMinKey, ~key);
}

fn addTile() {
  atomicMax(&drawn.maxKey, atomicLoad(&inTile.maxKey));
  atomicMax(&drawn.invertedMinKey, atomicLoad(&inTile.invertedMinKey));
  let splats = atomicLoad(&inTile.splats);
  let soFar = atomicAdd(&drawn.splats, splats) + splats;
  atomicMax(&drawn.instanceCount, (soFar + ${QUADS_AN_INSTANCE - 1}) / ${QUADS_AN_INSTANCE});
}
${eachOfTile('endOfRecords()', /* wgsl */ `workgroupBarrier(); if (lane == 0) { addTile(); }`)}`;

/** For each digit, a row: one count for each tile, then their total. */
const counts = (access: string): string => /* wgsl */ `
@group(0) @binding(0) var<storage, ${access}> counts: array<u32>;
fn rowLength() -> u32 { return arrayLength(&counts) / ${DIGITS}; }`;

const round = (): string => /* wgsl */ `
${DRAWN.wgslStruct}${CULLED}
// The shift of this round's digit.
@group(0) @binding(1) var<uniform> shift: u32;
@group(0) @binding(2) var<storage, read> drawn: Drawn;
@group(0) @binding(3) var<storage, read> keys: array<u32>;

// The first round reads every slot and drops the culled ones. The others read only what it kept.
fn keyCount() -> u32 { return select(drawn.splats, arrayLength(&keys), shift == 0); }

// The rule of ignoredBits in src/sort/depth_sorter.cpp, which gives the reasons.
fn ignoredBits(spreadBits: i32) -> u32 {
  const largeScene = 1u << 17;
  const hugeScene = 1u << 20;
  const bitsAnOctave = 23;
  let kept = select(16, 15, drawn.splats >= hugeScene);
  let forLocality = select(0, min(bitsAnOctave, spreadBits) - kept, drawn.splats >= largeScene);
  let beyondRounds = spreadBits - ${ROUNDS * DIGIT_BITS};
  return u32(max(0, max(forLocality, beyondRounds)));
}

fn digitOf(key: u32) -> u32 {
  let minKey = ~drawn.invertedMinKey;
  let spreadBits = 32 - i32(countLeadingZeros(drawn.maxKey - minKey));
  return ((key - minKey) >> (ignoredBits(spreadBits) + shift)) % ${DIGITS};
}`;

export const countProgram = (): string => /* wgsl */ `
${counts('read_write')}${round()}
var<workgroup> seen: array<atomic<u32>, ${DIGITS}>;

fn visit(i: u32) {
  if (keys[i] != culled) { atomicAdd(&seen[digitOf(keys[i])], 1); }
}
${eachOfTile('keyCount()', /* wgsl */ `workgroupBarrier(); counts[lane * rowLength() + tile.x] = atomicLoad(&seen[lane]);`)}`;

/** One workgroup turns one row into running sums. */
export const scanProgram = (): string => /* wgsl */ `
${counts('read_write')}
const lanes = 64u;
var<workgroup> sums: array<u32, lanes>;

@compute @workgroup_size(lanes)
fn main(@builtin(workgroup_id) digit: vec3u, @builtin(local_invocation_index) lane: u32) {
  let tiles = rowLength() - 1;
  let row = digit.x * rowLength();
  let share = (tiles + lanes - 1) / lanes;
  let end = min(tiles, (lane + 1) * share);

  // Each lane sums its share, and then starts from the sum of the shares before it.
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
  if (lane == lanes - 1) { counts[row + tiles] = sum; }
}`;

export const scatterProgram = (): string => /* wgsl */ `
${counts('read')}${round()}
@group(0) @binding(4) var<storage, read> slots: array<u32>;
@group(0) @binding(5) var<storage, read_write> sortedKeys: array<u32>;
@group(0) @binding(6) var<storage, read_write> sortedSlots: array<u32>;

const maskWords = ${THREADS / 32}u;
// Where the next key with each digit goes.
var<workgroup> starts: array<u32, ${DIGITS}>;
// For each digit, a bit for each lane whose key has it.
var<workgroup> masks: array<array<atomic<u32>, ${DIGITS}>, maskWords>;

// How many lanes below this one have the same digit.
fn rankOf(lane: u32, digit: u32) -> u32 {
  var rank = countOneBits(atomicLoad(&masks[lane / 32][digit]) & ((1u << (lane % 32)) - 1));
  for (var word = 0u; word < lane / 32; word++) { rank += countOneBits(atomicLoad(&masks[word][digit])); }
  return rank;
}

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) lane: u32) {
  let end = min(keyCount(), (tile.x + 1) * ${TILE});
  if (tile.x * ${TILE} >= end) { return; }

  // Each lane keeps the start of the digit that has its number: behind all lower digits, and behind earlier tiles.
  starts[lane] = counts[(lane + 1) * rowLength() - 1];
  workgroupBarrier();
  var start = counts[lane * rowLength() + tile.x];
  for (var digit = 0u; digit < lane; digit++) { start += starts[digit]; }
  workgroupBarrier();

  for (var first = tile.x * ${TILE}; first < end; first += ${THREADS}) {
    starts[lane] = start;
    var key = culled;
    if (first + lane < end) { key = keys[first + lane]; }
    let digit = digitOf(key);
    if (key != culled) { atomicOr(&masks[lane / 32][digit], 1u << (lane % 32)); }
    workgroupBarrier();
    if (key != culled) {
      let at = starts[digit] + rankOf(lane, digit);
      sortedKeys[at] = key;
      sortedSlots[at] = slots[first + lane];
    }
    workgroupBarrier();
    for (var word = 0u; word < maskWords; word++) { start += countOneBits(atomicExchange(&masks[word][lane], 0)); }
    workgroupBarrier();
  }
}`;
