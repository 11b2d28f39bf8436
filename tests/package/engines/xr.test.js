// IWER stands in for a headset.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { needsBrowser } from '../../support/browser.js';
import '../../support/samples.js';
import { assertMatches, usePage } from './harness.js';

describe('WebXR', needsBrowser(), () => {
  const run = usePage('xr');

  for (const way of ['the example', 'WebGLRenderer']) {
    test(`${way} draws each eye's own view, from one order for both`, async (t) => {
      const seen = await run('wear', way);
      assertMatches(t, seen);
      assert.equal(seen.sorts, 1);
    });
  }
});
