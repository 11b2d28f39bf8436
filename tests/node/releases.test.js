// What a release stored opens whole today, and what its manual showed still works unless CHANGELOG.md records the
// break. The manual's tests run its examples, and tests/browser draws its files.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { decodeSplats, loadSplats, readGaussians } from 'splatpack';
import {
  findChangedValues,
  findDeclarationBreaks,
  findMissingExports,
  findNarrowedVersions,
} from '../releases/breaks.js';
import { changelog } from '../releases/changelog.js';
import { describeDeclarations } from '../releases/declarations.js';
import { acceptedVersions } from '../releases/documented.js';
import { refusedFlags } from '../releases/flags.js';
import { findInReleases, releases, releasesFolder } from '../releases/index.js';
import {
  digest,
  findWriterDefaults,
  readModelCodes,
  readModelFile,
  readSplatCodes,
  readSplatFile,
  recordedPart,
  restorePlanes,
  splitRecord,
} from '../releases/readings.js';
import { readLevels } from '../releases/site.js';
import { root } from '../support/data.js';
import { splatpack } from './cli/support.js';
import { scratchFolder } from './write/support.js';

const assertKept = (actual, recorded) => assert.deepEqual(recordedPart(actual, recorded), recorded);
const scratch = scratchFolder();
const READERS = {
  splats: { readContents: readSplatFile, readCodes: readSplatCodes },
  models: { readContents: readModelFile, readCodes: readModelCodes },
};

/** Each file of a release that can be opened, with its readers and what was recorded of it. */
const filesOf = ({ folder, record }) =>
  Object.entries(record('files')).flatMap(([kind, records]) =>
    Object.entries(records).map(([file, recorded]) => ({
      file,
      path: join(folder, 'files', file),
      ...READERS[kind],
      ...splitRecord(recorded),
    })),
  );

for (const release of releases) {
  const { name, folder, record, site } = release;
  const inFiles = (path) => join(folder, 'files', path);

  describe(`what ${name} stored`, () => {
    for (const { file, path, readContents, contents } of filesOf(release))
      test(`${file} reads the same`, async () => assertKept(await readContents(path), contents));

    for (const { file, path, header, decoded } of record('planes')) {
      test(`${path} decodes the same, and its file still gives those bits`, async () => {
        const stored = restorePlanes(header, join(folder, path));
        assertKept(digest(await decodeSplats(stored)), decoded);
        const { format, origin } = stored;
        assertKept(digest(await loadSplats(inFiles(file), { format, origin })), digest(stored));
      });
    }

    if (site) {
      const scene = inFiles(join('site', site.scene));

      test("the site's scene loads whole, and each of its levels reads the same", async () => {
        assert.equal((await loadSplats(scene)).count, site.count);
        assertKept(await readLevels(scene, site.levels.length), site.levels);
      });

      test("the site's scene converts whole", async () => {
        const { code, stderr } = await splatpack(scratch, 'convert', scene, `${name}.ply`);
        assert.equal(code, 0, stderr);
        const [stored, converted] = [await readGaussians(scene), await readGaussians(join(scratch, `${name}.ply`))];
        assert.equal(converted.count, site.count);
        for (const array of ['positions', 'rotations', 'scales', 'colors', 'opacities', 'sh']) {
          // A PLY holds logarithms and logits, which round.
          const isSame = stored[array].every((value, i) => Math.abs(value - converted[array][i]) < 1e-5);
          assert.ok(isSame, `The ${array} differ.`);
        }
      });
    }
  });
}

test("no release's record has been edited", { skip: !existsSync(join(root, '.git')) && 'not a clone' }, () => {
  const edited = (...command) =>
    execFileSync('git', [...command, '--name-only', '--no-renames', '--diff-filter=MD', '--', releasesFolder], {
      cwd: root,
      encoding: 'utf8',
    });
  assert.equal(edited('log', '--format=') + edited('diff', 'HEAD'), '');
});

describe('CHANGELOG.md records exactly the changes to', () => {
  const assertRecorded = async (kind, find) => changelog.assertBreaks(kind, await findInReleases(find));

  test("the documented names, in the declarations and in Node's own entries", async () => {
    const declared = describeDeclarations({ withInherited: true });
    await assertRecorded('name', async function* ({ record }) {
      const [released, { names }] = [record('declarations'), record('documented')];
      yield* findDeclarationBreaks(released, declared, names);
      for (const entry of released.entries.filter((path) => !/three|playcanvas|babylon/.test(path))) {
        const exported = declared.entries.includes(entry) ? await import(entry) : {};
        yield* findMissingExports(entry, released, exported, names);
      }
    });
  });

  test('the flags of each command', () =>
    assertRecorded('flag', async function* ({ record }) {
      for (const [command, flags] of Object.entries(record('flags')))
        for (const flag of await refusedFlags(command, flags)) yield { id: `${command} ${flag.split('=')[0]}` };
    }));

  test('the defaults of the writers and of loadSplats', () =>
    assertRecorded('default', async function* ({ folder, record }) {
      const { file, writers } = record('defaults');
      const path = join(folder, 'files', file);
      yield* findChangedValues(writers, await findWriterDefaults(path));
      // A load gives the layout that a renderer starts with.
      const { dataFormat } = record('defaults').settings.renderer;
      yield* findChangedValues({ format: dataFormat }, await loadSplats(path), 'loadSplats ');
    }));

  test('the codes that are reported of whole and truncated files', () =>
    assertRecorded('code', async function* (release) {
      for (const { file, path, readCodes, codes } of filesOf(release))
        yield* findChangedValues(codes, await readCodes(path), `${file} `);
    }));

  test('the accepted versions of Node and the engines', () => {
    const today = acceptedVersions(JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')));
    return assertRecorded('version', ({ record }) => findNarrowedVersions(record('documented').versions, today));
  });
});

test('CHANGELOG.md has a section for each release', () => {
  const text = readFileSync(join(root, 'CHANGELOG.md'), 'utf8');
  for (const { name } of releases) assert.match(text, new RegExp(`^## ${name}$`, 'm'));
});
