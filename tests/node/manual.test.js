// The manual's examples compile and run, and its links lead somewhere. tests/browser/manual.test.js runs those that draw.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, describe, test } from 'node:test';
import { promisify } from 'node:util';
import * as splatpack from 'splatpack';
import { removeTemporaryFolder } from '../../scripts/lib/shell.js';
import { changelog } from '../releases/changelog.js';
import { root } from '../support/data.js';
import { makeScratch } from './manual/files.js';
import { checkExample, commands, examples, pages, prose } from './manual/pages.js';

const { scratch, files } = await makeScratch();
after(() => removeTemporaryFolder(scratch));

const node = (cwd, ...args) =>
  promisify(execFile)(process.execPath, args, { cwd }).catch(({ stdout, stderr }) => assert.fail(stdout + stderr));

/** Examples write files, so each gets a copy of them all. */
function freshFolder(page, line) {
  const folder = join(scratch, `${page}.${line}`);
  cpSync(files, folder, { recursive: true });
  return folder;
}

async function runProgram({ page, line, code }) {
  const folder = freshFolder(page, line);
  writeFileSync(join(folder, 'example.js'), code);
  const { stdout } = await node(folder, 'example.js');
  assert.doesNotMatch(stdout, /\b(undefined|NaN)\b/);
  // A comment after a call of console.log says what it prints.
  for (const [, printed] of code.matchAll(/console\.log\(.*\); \/\/ (.*)/g)) {
    assert.ok(stdout.split('\n').includes(printed), `It printed "${stdout}", not "${printed}".`);
  }
}

async function runCommand({ page, line, code: command }) {
  const folder = freshFolder(page, line);
  const args = [...command.matchAll(/"(.*?)"|\S+/g)].map(([word, quoted]) => quoted ?? word).slice(2);
  const lastFile = join(folder, /--each (\S+)/.exec(command)?.[1] ?? command.split(' -')[0].split(' ').at(-1));
  if (args[0] === 'convert') rmSync(lastFile, { force: true });
  await node(folder, join(root, 'dist/cli/main.js'), ...args);
  assert.ok(existsSync(lastFile));
}

describe('the manual', { concurrency: 2 }, () => {
  test("every example agrees with the package's declarations", async () => {
    const sources = new Map(examples.map((example) => [`${example.id.replaceAll(/[/:]/g, '-')}.ts`, example]));
    // Padded, so that an error's line is the page's.
    for (const [name, { line, code }] of sources) writeFileSync(join(scratch, name), '\n'.repeat(line - 1) + code);
    const compilerOptions = {
      noEmit: true,
      skipLibCheck: true,
      target: 'es2022',
      module: 'nodenext',
      moduleDetection: 'force',
      types: ['node', '@webgpu/types'],
      // Examples are JavaScript, and know what their files hold.
      noImplicitAny: false,
      strictNullChecks: false,
    };
    const given = join(root, 'tests/node/manual/given.d.ts');
    writeFileSync(
      join(scratch, 'tsconfig.json'),
      JSON.stringify({ compilerOptions, files: [given, ...sources.keys()] }),
    );
    const errors = await node(scratch, join(root, 'node_modules/typescript/bin/tsc')).then(
      () => [],
      ({ message }) => message.split(/\n(?=\S)/).map((detail) => ({ ...sources.get(detail.split('(')[0]), detail })),
    );
    assert.deepEqual(
      errors.filter(({ isReleased }) => !isReleased).map(({ detail }) => detail),
      [],
    );
    changelog.assertBreaks('example-types', errors);
  });

  for (const example of examples.filter(({ host }) => host === 'node'))
    test(`${example.id} runs`, () => checkExample(example, () => runProgram(example)));

  for (const command of commands) test(`${command.id} runs`, () => checkExample(command, () => runCommand(command)));

  test("each example that CHANGELOG.md excuses is a release's, and is run", () => {
    const run = [...examples, ...commands].filter(({ isReleased, host }) => isReleased && host !== 'engine');
    changelog.assertBreaks(
      'example',
      run.filter(({ id }) => changelog.records('example', id)),
    );
  });

  test('examples are found for each host', () => {
    assert.deepEqual(new Set(examples.map(({ host }) => host)), new Set(['node', 'webgl2', 'webgpu', 'engine']));
  });

  test('the API page names every export', () => {
    const text = prose('docs/api.md');
    assert.deepEqual(
      Object.keys(splatpack).filter((name) => !new RegExp(`\`${name}[(\`]`).test(text)),
      [],
    );
  });

  test('every relative link and anchor resolves', () => {
    // As GitHub makes them.
    const anchors = (page) =>
      [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
        heading
          .toLowerCase()
          .replace(/[^\p{L}\p{N}_ -]/gu, '')
          .replaceAll(' ', '-'),
      );
    const links = [...pages, 'CHANGELOG.md'].flatMap((page) =>
      [...prose(page).matchAll(/\]\((?!\w+:)(.*?)\)/g)].map(([, link]) => ({ page, link })),
    );
    const broken = links.filter(({ page, link }) => {
      const [path, anchor] = link.split('#');
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(root, target)) || (anchor && !anchors(target).includes(anchor));
    });
    assert.ok(links.length > pages.length);
    assert.deepEqual(broken, []);
  });
});
