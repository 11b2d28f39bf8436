import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../support/data.js';
import { scratchFolder } from './write/support.js';

const folder = scratchFolder();

/** The lines that the script writes, or its complaint. */
function mirror(code, ...names) {
  const [header, output] = [join(folder, 'a.hpp'), join(folder, 'a.ts')];
  writeFileSync(header, code);
  const script = join(root, 'scripts/mirror-header.js');
  const { status, stderr } = spawnSync(process.execPath, [script, header, output, ...names], { encoding: 'utf8' });
  return status === 0 ? readFileSync(output, 'utf8').trim().split('\n').slice(1) : stderr;
}

test('enums, constants and rows of a header become TypeScript', () => {
  const code = `
enum class FileState : uint8_t { kAbsent, kOutOfView };
enum Flag { kOne = 1, /// A comment, with a comma.
  kFour = 4, kFive, };
inline constexpr int kAnyLevel = -1;
struct Row {
  enum Kind : int64_t { kPlain };
  int64_t byte_length = 0;  ///< A comment; with a semicolon.
  int64_t view = kNone;
};`;
  assert.deepEqual(mirror(code, 'FileState', 'Flag', 'kAnyLevel', 'Row'), [
    'export const FileState = { absent: 0, outOfView: 1 } as const;',
    "export const FILE_STATE_NAMES = ['absent', 'outOfView'] as const;",
    'export const Flag = { one: 1, four: 4, five: 5 } as const;',
    'export const ANY_LEVEL = -1;',
    'export const readRow = (next: () => number) => ({ byteLength: next(), view: next() });',
  ]);
});

test('a definition that could be misread is refused', () => {
  assert.match(mirror('enum A { kOne = 1 << 2 };', 'A'), /"kOne = 1 << 2" cannot be mirrored/);
  assert.match(mirror('struct A {\n  int32_t narrow = 0;\n};', 'A'), /"int32_t narrow = 0" cannot be mirrored/);
  assert.match(mirror('constexpr int kA = 2 * kB;', 'kA'), /0 definitions of kA/);
  assert.match(mirror('enum A { kOne };\nenum A { kTwo };', 'A'), /2 definitions of A/);
});
