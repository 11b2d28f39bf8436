// The manual's examples compile and run, and its links lead somewhere. tests/browser/manual.test.js runs those that draw.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, describe, test } from 'node:test';
import { promisify } from 'node:util';
import * as splatpack from 'splatpack';
import { root } from '../support/data.js';
import { makeScratch } from './manual/files.js';
import { commands, examples, pages, prose } from './manual/pages.js';

const { scratch, files } = await makeScratch();
after(() => rmSync(scratch, { recursive: true }));

const node = (cwd, ...args) =>
  promisify(execFile)(process.execPath, args, { cwd }).catch(({ stdout, stderr }) => assert.fail(stdout + stderr));

/** Examples write files, so each gets a copy of them all. */
function freshFolder(page, line) {
  const folder = join(scratch, `${page}.${line}`);
  cpSync(files, folder, { recursive: true });
  return folder;
}

describe('the manual', { concurrency: 2 }, () => {
  test("every example agrees with the package's declarations", async () => {
    const sources = examples.map(({ page, line, code }) => {
      const name = `${page.replaceAll('/', '-')}.${line}.ts`;
      // Padded, so that an error's line is the page's.
      writeFileSync(join(scratch, name), '\n'.repeat(line - 1) + code);
      return name;
    });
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
    writeFileSync(join(scratch, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: [given, ...sources] }));
    await node(scratch, join(root, 'node_modules/typescript/bin/tsc'));
  });

  for (const { page, line, code } of examples.filter(({ host }) => host === 'node')) {
    test(`${page}:${line} runs`, async () => {
      const folder = freshFolder(page, line);
      writeFileSync(join(folder, 'example.js'), code);
      const { stdout } = await node(folder, 'example.js');
      assert.doesNotMatch(stdout, /\b(undefined|NaN)\b/);
      // A comment after a call of console.log says what it prints.
      for (const [, printed] of code.matchAll(/console\.log\(.*\); \/\/ (.*)/g)) {
        assert.ok(stdout.split('\n').includes(printed), `It printed "${stdout}", not "${printed}".`);
      }
    });
  }

  for (const { page, line, code: command } of commands) {
    test(`${page}:${line} runs`, async () => {
      const folder = freshFolder(page, line);
      const args = [...command.matchAll(/"(.*?)"|\S+/g)].map(([word, quoted]) => quoted ?? word).slice(2);
      const lastFile = join(folder, command.split(' -')[0].split(' ').at(-1));
      if (args[0] === 'convert') rmSync(lastFile, { force: true });
      await node(folder, join(root, 'dist/cli/main.js'), ...args);
      assert.ok(existsSync(lastFile));
    });
  }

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
    const links = pages.flatMap((page) =>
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
