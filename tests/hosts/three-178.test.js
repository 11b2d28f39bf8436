// three 0.177 and 0.178 reverse depth without telling the camera.

import assert from 'node:assert/strict';
import { unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { assertNear, usePage } from '../package/engines/harness.js';
import { needsBrowser } from '../support/browser.js';
import { root } from '../support/data.js';
import { installedPackage, linkFolder } from '../support/packed.js';

const three = join(installedPackage(), 'node_modules/three');
unlinkSync(three);
linkFolder(join(root, 'tests/hosts/node_modules/three-178'), three);

describe('three 0.178', needsBrowser(), () => {
  const run = usePage('three');

  test('with reversed depth, a wall hides the splats behind it, and not those before it', async () => {
    const { color, reversed } = await run('withWall', { reverseDepthBuffer: true });
    assertNear(color, [0.5, 0.5, 0, 1]);
    assert.equal(reversed, true);
  });
});
