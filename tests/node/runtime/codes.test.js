import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../support/data.js';

const listed = (file, pattern) =>
  [...readFileSync(join(root, file), 'utf8').matchAll(pattern)].map((match) => match[1]);
const declared = listed('js/runtime/codes.ts', /\| '([a-z-]+)'/g);

test('the manual explains exactly the codes that are declared', () => {
  const explained = listed('docs/errors.md', /^\| `([a-z-]+)` +\|/gm).filter((name) => name !== 'splats');
  assert.deepEqual(explained.sort(), declared.toSorted());
});

test('C++ gives only codes that are declared', () => {
  const given = listed('src/core/codes.hpp', /"([a-z-]+)"/g);
  assert.ok(given.includes('truncated'));
  assert.deepEqual(
    given.filter((code) => !declared.includes(code)),
    // JavaScript throws a TypeError for that.
    ['invalid-option'],
  );
});
