import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pathBetween } from '../../../dist/element/features/flight.js';

const rounded = ({ position, target }) => [...position, ...target].map((value) => +value.toFixed(6) + 0);
const from = (...position) => ({ position, target: [0, 0, 0] });

test('an orbit goes round its target the shorter way, and halfway has the geometric mean of the distances', () => {
  const path = pathBetween(from(1, 0, -1), from(-4, 0, -4), true);
  assert.deepEqual(
    [0, 0.5, 1].map((t) => rounded(path(t))),
    [from(1, 0, -1), from(0, 0, -2 * Math.SQRT2), from(-4, 0, -4)].map(rounded),
  );
});

test('a flying camera goes in a straight line while it turns', () => {
  const path = pathBetween(
    { position: [0, 1, 0], target: [1, 1, -1] },
    { position: [8, 3, 0], target: [7, 3, -1] },
    false,
  );
  assert.deepEqual(rounded(path(0.5)), rounded({ position: [4, 2, 0], target: [4, 2, -Math.SQRT2] }));
});
