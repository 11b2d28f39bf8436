// What the compute passes share.
import { RecordType } from '../../gpu/record.js';

export const THREADS = 256;
/**
 * The splats that one workgroup handles. The maximum number of slots then needs 65,535 groups, which any device allows.
 */
export const TILE = 4096;

/** An entry point that calls `visit(i)` for each `i` of its tile that is under `end`, and then runs `after`. */
export const eachOfTile = (end: string, after = ''): string => /* wgsl */ `
@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) lane: u32) {
  let end = min(${end}, (tile.x + 1) * ${TILE});
  for (var i = tile.x * ${TILE} + lane; i < end; i += ${THREADS}) { visit(i); }
  ${after}
}`;

/**
 * Searches records whose `end` ascends. `endOfRecords()` returns the last `end`, and `recordAt(i)` the first record
 * that ends past `i`.
 */
export function recordSearch(record: RecordType<{ end: 'uint' }>, group: number, binding: number): string {
  return /* wgsl */ `
${record.wgslStruct}
@group(${group}) @binding(${binding}) var<storage, read> records: array<vec4u>;

fn recordNumber(index: u32) -> ${record.name} {
  return ${record.wgslFrom((texel) => `records[index * ${record.texels} + ${texel}]`)};
}
fn lastRecord() -> u32 { return arrayLength(&records) / ${record.texels} - 1; }
fn endOfRecords() -> u32 { return recordNumber(lastRecord()).end; }

fn recordAt(i: u32) -> ${record.name} {
  var low = 0u;
  var high = lastRecord();
  while (low < high) {
    let middle = (low + high) / 2;
    if (recordNumber(middle).end > i) { high = middle; } else { low = middle + 1; }
  }
  return recordNumber(low);
}`;
}

/** Slots that hold splats to draw. */
export const LIVE_SPAN = /* @__PURE__ */ new RecordType('LiveSpan', { slot: 'uint', end: 'uint' });
