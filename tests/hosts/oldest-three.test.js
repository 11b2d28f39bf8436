// The oldest release of three that package.json accepts, on the scenarios of tests/package/engines.
import assert from 'node:assert/strict';
import { readFileSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../support/data.js';
import { installedPackage, linkFolder } from '../support/packed.js';

const three = join(installedPackage(), 'node_modules/three');
unlinkSync(three);
linkFolder(join(root, 'tests/hosts/node_modules/oldest-three'), three);

const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

test('the oldest three that is installed is the oldest that we accept', () => {
  assert.equal(`>=${manifestOf(three).version}`, manifestOf(root).peerDependencies.three);
});

// Its tests find `installedPackage()` as it is now.
process.env.SPLATPACK_OLDEST_THREE = '1';
await import('../package/engines/three.test.js');
await import('../package/engines/three-morphs.test.js');
