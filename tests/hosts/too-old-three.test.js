// The newest release of three that package.json does not accept, which an import map can still bring.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { assertNear, THREE_RENDERERS, usePage } from '../package/engines/harness.js';
import { needsBrowser } from '../support/browser.js';
import { installThree } from './three.js';

installThree('too-old-three');

describe('three 0.185', needsBrowser(), () => {
  const run = usePage('three-passes');

  for (const kind of THREE_RENDERERS) {
    test(`gives one error that names the least version, and ${kind} draws the rest of the scene`, async () => {
      const { errors, color } = await run('plainLoop', kind);
      assert.deepEqual(errors, ['splatpack needs three 0.186 or later, and this is 0.185.']);
      assertNear(color, [0, 1, 0]);
    });
  }
});
