// Sorts on this thread for the very next frame, for a host whose splats cannot wait for the sort worker.
import { type Range, totalCount } from '../../math/range.js';
import type { Viewpoint } from '../base/camera.js';
import { TABLE_FIELDS } from '../draw/instance-table.js';
import { resizePlane } from '../gpu/planes.js';
import { RecordType } from '../gpu/record.js';
import type { Frame, Scheduler } from '../scheduler.js';
import type { Instance } from '../world/instance.js';
import { type GlBackend, samplersOf } from './backend.js';
import { fill } from './passes.js';
import { placed } from './programs/placed.js';

/** Up to this many splats are sorted again, in about a frame's time, so that new ones blend with them correctly. */
const MAX_SORTED_AGAIN = 1 << 19;

const KEY_UNIFORMS = /* @__PURE__ */ new RecordType('Uniforms', {
  width: 'uint',
  firstSlot: 'uint',
  radialSort: 'uint',
  ...TABLE_FIELDS,
});

/** Computes the keys of four slots. They are the bits of floats, transformed to sort as integers. */
const KEYS = /* glsl */ `
uint keyOf(uint slot, Uniforms u) {
  Placed placed = readPlaced(slot, u);
  vec3 inView = vec4(placed.splat.center, 1) * placed.toView;
  float z = u.radialSort != 0u ? -length(inView) : inView.z;
  return floatBitsToUint(z) ^ (uint(floatBitsToInt(z) >> 31) | 0x80000000u);
}
uvec4 texelAt(uint index, Uniforms u) {
  uint slot = u.firstSlot + 4u * index;
  return uvec4(keyOf(slot, u), keyOf(slot + 1u, u), keyOf(slot + 2u, u), keyOf(slot + 3u, u));
}`;

/** One round of a stable radix sort, on the sixteen bits of each slot's key from `shift` up. */
function byDigit(slots: Uint32Array, keys: Uint32Array, firstSlot: number, shift: number): Uint32Array<ArrayBuffer> {
  const starts = new Uint32Array(0x10001);
  for (let i = 0; i < slots.length; i++) starts[((keys[slots[i] - firstSlot] >>> shift) & 0xffff) + 1]++;
  for (let digit = 1; digit < starts.length; digit++) starts[digit] += starts[digit - 1];
  const sorted = new Uint32Array(slots.length);
  for (let i = 0; i < slots.length; i++) sorted[starts[(keys[slots[i] - firstSlot] >>> shift) & 0xffff]++] = slots[i];
  return sorted;
}

/** Sorts the slots of ascending spans from back to front. */
function sortSpans(scheduler: Scheduler, backend: GlBackend, { view, format, planes }: Frame, spans: readonly Range[]) {
  const slots = new Uint32Array(totalCount(spans));
  let filled = 0;
  for (const { first, count } of spans) for (let i = 0; i < count; i++) slots[filled++] = first + i;

  const firstSlot = slots[0];
  const target = backend.create(Math.ceil((slots[filled - 1] + 1 - firstSlot) / 4), 4);
  const radialSort = +scheduler.views.isRadial(view);
  const table = view.table.update(scheduler.world, view.camera);
  fill(backend, target, {
    label: `keys ${format}`,
    code: () => placed(format, KEY_UNIFORMS) + KEYS,
    uniforms: KEY_UNIFORMS.pack({ width: target.width, firstSlot, radialSort, ...table }),
    samplers: { ...samplersOf(planes), instanceTable: view.table.plane },
  });
  const keys = backend.readNow(target);
  backend.destroy(target);
  return byDigit(byDigit(slots, keys, firstSlot, 0), keys, firstSlot, 16);
}

export interface PassInstances {
  /** The instances that must be drawn, each with the version of the world that first had it. */
  urgent: ReadonlyMap<Instance, number>;
  /** All visible instances, including the urgent ones. */
  seen: readonly Instance[];
}

/**
 * Ensures that a camera has an order that includes the urgent instances. If the rest of the scene is large, they are
 * sorted alone, and drawn over it until the worker has caught up.
 */
export function orderNow(
  scheduler: Scheduler,
  backend: GlBackend,
  camera: Viewpoint,
  { urgent, seen }: PassInstances,
): void {
  const { world, views } = scheduler;
  const view = views.find(camera);
  const hasOrder = Boolean(view?.order?.count && view.order.version >= world.validFrom);
  const covered = Math.max(view?.order?.version ?? 0, view?.minVersion ?? 0);
  const newcomers = [...urgent].flatMap(([instance, version]) => (version > covered ? instance : []));
  if (hasOrder && newcomers.length === 0) return;
  const frame = scheduler.frame(camera, false);
  const arrived = world.spansOf(newcomers);
  if (!frame || (hasOrder ? arrived : world.live).length === 0) return;

  const { order, orderPlane } = frame.view;
  const others = totalCount(world.spansOf(seen)) - totalCount(arrived);
  if (hasOrder && order && orderPlane && (others === 0 || others > MAX_SORTED_AGAIN)) {
    const slots = sortSpans(scheduler, backend, frame, arrived);
    const { store } = world.memory;
    const plane = frame.view.orderSlots < world.capacity ? resizePlane(store, orderPlane, world.capacity) : orderPlane;
    store.write(plane, order.count, slots);
    frame.view.orderPlane = plane;
    frame.view.orderSlots = Math.max(frame.view.orderSlots, world.capacity);
    frame.view.order = { ...order, count: order.count + slots.length };
  } else {
    const slots = sortSpans(scheduler, backend, frame, world.live);
    // With no inputs, this order is never mistaken for the final one.
    frame.view.order = { version: world.version, inputs: [], count: slots.length, slots };
  }
  frame.view.minVersion = world.version;
}
