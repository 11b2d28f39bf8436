// The oldest release of three that package.json accepts, on the scenarios of tests/package/engines.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../support/data.js';
import { installThree } from './three.js';

const three = installThree('oldest-three');

const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

test('the oldest three that is installed is the oldest that we accept', () => {
  assert.equal(`>=${manifestOf(three).version}`, manifestOf(root).peerDependencies.three);
});

// Its tests find `installedPackage()` as it is now.
await import('../package/engines/three.test.js');
await import('../package/engines/three-scenes.test.js');
await import('../package/engines/three-passes.test.js');
await import('../package/engines/three-morphs.test.js');
