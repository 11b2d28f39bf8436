// What a script needs of the command line: JSON, batches, exit codes, and errors that name their file.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readGaussians, writeSplats } from 'splatpack';
import { latticeScene, scratchFolder } from '../write/support.js';
import { bin, splatpack } from './support.js';

const scratch = scratchFolder();
const ply = await writeSplats(latticeScene(200, 0), { type: 'ply' });

/** A new folder with two good files, one that gives a warning and two that are broken, and a way to run a line there. */
function workFolder() {
  const folder = mkdtempSync(join(scratch, 'work-'));
  mkdirSync(join(folder, 'sub'));
  const files = {
    'a.ply': ply,
    'sub/A.ply': ply,
    'long#2.ply': Buffer.concat([ply, Buffer.alloc(9, 7)]),
    'cut.ply': ply.subarray(0, -9),
    'words.txt': 'words',
  };
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  return { folder, run: (line) => splatpack(folder, ...line.split(' ')) };
}

test('convert --json lists the files that were written, with counts and warnings', async () => {
  const { folder, run } = workFolder();
  const { code, stdout } = await run('convert a.ply long#2.ply out/meta.json --json');
  const { files, bytes, warnings, ...rest } = JSON.parse(stdout);
  const counts = { read: 400, written: 400 };
  assert.deepEqual([code, rest], [0, { inputs: ['a.ply', 'long#2.ply'], output: 'out/meta.json', counts }]);
  const onDisk = readdirSync(join(folder, 'out')).map((name) => [name, statSync(join(folder, 'out', name)).size]);
  assert.deepEqual(files.map(({ path, bytes }) => [path.slice(4), bytes]).sort(), onDisk.sort());
  assert.equal(
    bytes,
    onDisk.reduce((sum, [, size]) => sum + size, 0),
  );
  assert.deepEqual(
    warnings.map(({ code, file }) => [code, file]),
    [['trailing-data', 'long#2.ply']],
  );
});

test('convert --json gives each kind of failure as data', async () => {
  const { run } = workFolder();
  for (const [line, exit, facts] of [
    ['a.ply cut.ply x.spz', 1, { code: 'truncated', file: 'cut.ply' }],
    ['a.ply x.spz --max-splats 9', 1, { option: 'limits.splats', hint: 'Raise --max-splats if you trust the file.' }],
    ['a.ply cut.ply', 1, { code: 'write-failed' }],
    ['absent.ply x.spz --sh-bits 9 --simplify 9', 2, { code: 'invalid-option', option: 'shBits' }],
    ['a.ply x.spz --frob', 2, { code: 'invalid-option' }],
  ]) {
    const { code, stdout } = await run(`convert ${line} --json`);
    const { error } = JSON.parse(stdout);
    assert.deepEqual([code, { ...error, ...facts }], [exit, error], line);
  }
});

test('a batch goes on past bad files, names them, and exits with 1', async () => {
  const { folder, run } = workFolder();
  const line = 'convert cut.ply a.ply words.txt long#2.ply --each out --type compressed-ply --simplify 50% --json';
  const { code, stdout, stderr } = await run(line);
  assert.deepEqual(
    JSON.parse(stdout).map(({ inputs, error, counts }) => [...inputs, error?.code ?? counts.written]),
    [
      ['cut.ply', 'truncated'],
      ['a.ply', 100],
      ['words.txt', 'unknown-type'],
      ['long#2.ply', 100],
    ],
  );
  assert.match(stderr, /^error: "cut.ply".*\nerror: "words.txt".*\nConverted 2 of 4 files; 2 failed\.\n$/s);
  assert.deepEqual([code, readdirSync(join(folder, 'out')).sort()], [1, ['a.compressed.ply', 'long#2.compressed.ply']]);
  assert.equal((await readGaussians(join(folder, 'out/a.compressed.ply'))).count, 100);
});

test('a batch of good files exits with 0, and overwrites only when forced', async () => {
  const { run } = workFolder();
  const codes = [];
  for (const more of ['', '', ' -f'])
    codes.push((await run(`convert a.ply long#2.ply --each out --type spz${more}`)).code);
  assert.deepEqual(codes, [0, 1, 0]);
});

test('a wrong batch writes nothing', async () => {
  const { folder, run } = workFolder();
  for (const [line, message] of [
    ['a.ply sub/A.ply --type spz', /"a.ply" and "sub\/A.ply" would both be written as/],
    ['a.ply', /--each needs --type/],
    ['a.ply --type spz --for 1 --scale 2', /contradict/],
    ['a.ply --type spz --format-version 3 --compression-level 9', /no --compression-level if --format-version is 3/],
  ]) {
    const { code, stderr } = await run(`convert --each out ${line}`);
    assert.match(stderr, message);
    assert.deepEqual([code, existsSync(join(folder, 'out'))], [2, false]);
  }
});

test('every command names the input that it could not read', async () => {
  const { run } = workFolder();
  for (const line of [
    'convert a.ply words.txt x.ply',
    'render words.txt x.png',
    'compare a.ply words.txt',
    'publish words.txt site',
  ])
    assert.match((await run(line)).stderr, /^error: "words.txt": .*Pass --source-type as/, line);
});

test('a hint that no flag can follow is left out', async () => {
  const { folder, run } = workFolder();
  const views = {
    buffers: [{ byteLength: 4, uri: 'https://example.test/a' }],
    bufferViews: [{ buffer: 0, byteLength: 4 }],
  };
  const accessors = [{ bufferView: 0, type: 'SCALAR', componentType: 5126, count: 1 }];
  writeFileSync(join(folder, 'a.gltf'), JSON.stringify({ asset: { version: '2.0' }, ...views, accessors }));
  assert.match((await run('convert a.gltf a.glb')).stderr, /makes no requests\. \(uri-forbidden/);
});

test('a TypeError of our own is an internal error, and exits with 1', () => {
  const bug = 'data:text/javascript,Math.log10=undefined';
  const { status, stderr } = spawnSync(process.execPath, ['--import', bug, bin, 'info', 'a.ply'], {
    cwd: workFolder().folder,
    encoding: 'utf8',
  });
  assert.match(stderr, /^error: .*not a function \(internal\)\n$/);
  assert.equal(status, 1);
});

test("each example in a command's help is a valid line", async () => {
  const folder = mkdtempSync(join(scratch, 'empty-'));
  const commands = [...(await splatpack(folder, '--help')).stdout.matchAll(/^ {2}splatpack ([a-z]+) /gm)];
  assert.equal(commands.length, 6);
  for (const [, command] of commands) {
    const examples = [...(await splatpack(folder, command, '--help')).stdout.matchAll(/^ {2}splatpack (.*)/gm)];
    assert.ok(examples.length >= 2, command);
    for (const [, line] of examples) {
      // All options are checked before the input, which is not there, is opened.
      const { code, stdout, stderr } = await splatpack(folder, ...line.split(' '));
      assert.deepEqual([code, /read-failed/.test(stdout + stderr)], [1, true], line);
    }
  }
});

test('simplifying follows the last step, unless --then follows it', async () => {
  const { run } = workFolder();
  const writtenBy = async (flags) =>
    JSON.parse((await run(`convert a.ply sub/A.ply x.ply -f --json ${flags}`)).stdout).counts.written;
  assert.equal(await writtenBy('--for 1 --scale 2 --simplify 50'), 50);
  assert.equal(await writtenBy('--simplify 50 --for 1 --scale 2 --then --scale 2'), 50);
  assert.equal(await writtenBy('--for 1 --simplify 50 --then --scale 2'), 250);
  assert.equal(await writtenBy('--simplify 50% --then --simplify 50%'), 100);
});
