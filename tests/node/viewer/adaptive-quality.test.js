import assert from 'node:assert/strict';
import { test } from 'node:test';
import { AdaptiveQuality } from '../../../dist/element/features/adaptive-quality.js';

const START = { pixelRatio: 2, splatBudget: 500_000, mayRaiseBudget: true };

/** The qualities of a minute's motion on a device whose frame takes `millisecondsOf(quality)`, at 60 Hz. */
function move(adaptive, millisecondsOf, start = START) {
  const qualities = [];
  for (let time = 0; time < 60_000; ) {
    qualities.push(adaptive.quality(start, true));
    const milliseconds = Math.ceil(millisecondsOf(qualities.at(-1)) / (1000 / 60)) * (1000 / 60);
    adaptive.measure(milliseconds, start);
    time += milliseconds;
  }
  return qualities;
}

const cost = (each) => (quality) => (each * quality.pixelRatio ** 2 * quality.splatBudget) / 2e6;

test('a slow device comes to 30 frames a second while it moves, and keeps its full picture at rest', () => {
  const adaptive = new AdaptiveQuality();
  const last = move(adaptive, cost(200)).at(-1);
  assert.ok(cost(200)(last) <= 1000 / 30 && cost(200)(last) > 10);
  assert.deepEqual(adaptive.quality(START, false), START);
});

test("a quick device gets more splats, but no more than the page's own budget", () => {
  assert.equal(move(new AdaptiveQuality(), cost(1)).at(-1).splatBudget, 3_000_000);
  assert.equal(move(new AdaptiveQuality(), cost(1), { ...START, mayRaiseBudget: false }).at(-1).splatBudget, 500_000);
});

test('a display that is held to 30 Hz loses nothing', () => {
  assert.deepEqual(move(new AdaptiveQuality(), () => 33).at(-1), START);
});

test('a device at the edge of a step tries it ever more rarely', () => {
  const qualities = move(new AdaptiveQuality(), ({ pixelRatio }) => (pixelRatio === 2 ? 45 : 15));
  const changes = qualities.filter((quality, i) => i > 0 && quality.pixelRatio !== qualities[i - 1].pixelRatio);
  assert.ok(changes.length > 2 && changes.length < 14, `${changes.length} changes`);
});
