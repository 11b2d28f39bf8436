// What the build scripts do otherwise on Windows, as far as that shows on any system.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { libraryFolder, programFolders } from '../../scripts/lib/conda.js';
import { temporaryProject } from '../../scripts/lib/install-tarball.js';
import { findOnPath, npmCommand, toolScript } from '../../scripts/lib/shell.js';

test("on Windows, a program is an .exe in any of a prefix's folders, and never a script for a shell", () => {
  const prefix = temporaryProject();
  mkdirSync(join(prefix, 'Library/bin'), { recursive: true });
  for (const file of ['python.exe', 'cmake', 'cmake.bat', 'Library/bin/cmake.exe'])
    writeFileSync(join(prefix, file), '');
  const find = (name) => findOnPath([name], { platform: 'win32', path: programFolders(prefix, 'win32').join(';') });
  assert.equal(find('python'), join(prefix, 'python.exe'));
  assert.equal(find('cmake'), join(libraryFolder(prefix, 'win32'), 'bin/cmake.exe'));
  assert.equal(find('ninja'), undefined);
});

test('on Windows, Node runs the script of npm, whichever package manager started us', () => {
  for (const script of ['', 'C:\\pnpm\\pnpm.cjs', 'C:\\npm\\npm-cli.js']) {
    const [program, [file, ...args]] = npmCommand(['ci'], { platform: 'win32', script });
    assert.deepEqual([program, file.endsWith('npm-cli.js'), args], [process.execPath, true, ['ci']]);
  }
});

test("Node runs each tool's script", () => {
  for (const [name, command] of Object.entries({ '@biomejs/biome': 'biome', typescript: 'tsc', vite: 'vite' }))
    assert.match(String(execFileSync(process.execPath, [toolScript(name, command), '--version'])), /\d+\.\d+\.\d+/);
});
