import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SlotAllocator } from '../../../dist/render/gpu/slots.js';
import { BLOCK_SLOTS, OwnedSlots } from '../../../dist/render/world/owned-slots.js';
import { seededRandom } from '../../support/random.js';

test('slots never overlap, and gaps are used before the buffer grows', () => {
  const random = seededRandom(1);
  const slots = new SlotAllocator();
  const owners = new Uint8Array(2000);
  const held = [];
  for (let step = 0; step < 2000; step++) {
    const count = 1 + Math.floor(random() * 90);
    const taking = slots.used + count <= owners.length && random() < 0.6;
    const spans = taking ? slots.take(count, owners.length) : (held.splice(random() * held.length, 1)[0] ?? []);
    for (const span of spans) {
      assert.equal(
        owners.subarray(span.first, span.first + span.count).filter((owned) => owned === +!taking).length,
        span.count,
      );
      owners.fill(+taking, span.first, span.first + span.count);
    }
    if (taking) held.push(spans);
    else slots.give(spans);
    assert.deepEqual([slots.used, slots.end], [owners.filter(Boolean).length, owners.lastIndexOf(1) + 1]);
  }
});

test('each slot lies in a block of its owner, and a block that is empty is free again', () => {
  const random = seededRandom(2);
  const slots = new OwnedSlots();
  const capacity = 64 * BLOCK_SLOTS;
  const owners = new Int8Array(capacity).fill(-1);
  const held = [];
  for (let step = 0; step < 3000; step++) {
    const [owner, count] = [Math.floor(random() * 3), 1 + Math.floor(random() ** 3 * 300)];
    if (slots.used + count <= capacity && random() < 0.55) {
      const spans = slots.take(owner, count, capacity);
      const taken = spans.flatMap((span) => [...owners.subarray(span.first, span.first + span.count)]);
      assert.deepEqual(taken, Array(count).fill(-1));
      for (const span of spans) owners.fill(owner, span.first, span.first + span.count);
      held.push([owner, spans]);
    } else {
      const given = held.splice(random() * held.length, 1);
      slots.give(new Map(given));
      for (const span of given[0]?.[1] ?? []) owners.fill(-1, span.first, span.first + span.count);
    }
    const blockOf = (slot) => Math.floor(slot / BLOCK_SLOTS);
    assert.ok(owners.every((one, slot) => one < 0 || slots.owners[blockOf(slot)] === one));
    const blocks = new Set([...owners.keys()].filter((slot) => owners[slot] >= 0).map(blockOf));
    assert.equal(slots.used, blocks.size * BLOCK_SLOTS);
    const present = new Set(held.map(([one]) => one));
    assert.equal(slots.soleOwner, present.size === 1 ? [...present][0] : undefined);
  }
});
