// What worked with a release works today. The manual's tests run its examples, and tests/browser draws its files.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { decodeSplats, loadSplats, readGaussians } from 'splatpack';
import { findBreaks } from '../releases/breaks.js';
import { describeDeclarations } from '../releases/declarations.js';
import { releases } from '../releases/index.js';
import {
  digest,
  findWriterDefaults,
  readModelFile,
  readSplatFile,
  recordedPart,
  restorePlanes,
} from '../releases/readings.js';
import { readLevels } from '../releases/site.js';
import { splatpack } from './cli/support.js';
import { scratchFolder } from './write/support.js';

const assertKept = (actual, recorded) => assert.deepEqual(recordedPart(actual, recorded), recorded);
const scratch = scratchFolder();
const declared = describeDeclarations({ withInherited: true });

for (const { name, folder, record, site } of releases) {
  const inFiles = (path) => join(folder, 'files', path);

  describe(`release ${name}`, () => {
    for (const [file, reading] of Object.entries(record('files').splats))
      test(`${file} reads the same`, async () => assertKept(await readSplatFile(inFiles(file)), reading));

    for (const [file, reading] of Object.entries(record('files').models))
      test(`${file} reads the same`, async () => assertKept(await readModelFile(inFiles(file)), reading));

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

    test('no declared name, option or code is dropped or narrowed', () => {
      assert.deepEqual(findBreaks(record('declarations'), declared), []);
    });

    test("Node's own entries export every value", async () => {
      const { entries, shapes } = record('declarations');
      for (const entry of entries.filter((path) => !/three|playcanvas|babylon/.test(path))) {
        const exported = await import(entry);
        const values = Object.keys(shapes[entry]).flatMap((part) => /^value (.*)/.exec(part)?.[1] ?? []);
        assert.deepEqual(
          values.filter((value) => !(value in exported)),
          [],
        );
      }
    });

    test('the writers have the same defaults', async () => {
      const { file, writers } = record('defaults');
      assertKept(await findWriterDefaults(inFiles(file)), writers);
    });

    for (const [command, flags] of Object.entries(record('flags'))) {
      // A command names the first flag that it cannot take.
      test(`${command} takes every flag`, async () => {
        const { stderr } = await splatpack(folder, command, ...flags, '--never-a-flag');
        assert.match(stderr, /^error: Unknown option '--never-a-flag'/);
      });
    }
  });
}

describe('a change to the declarations', () => {
  const { record } = releases[0];
  /** The breaks that `change(shapes)` makes. */
  function breaksOf(change) {
    const changed = record('declarations');
    change(changed.shapes);
    return findBreaks(record('declarations'), changed).join('\n');
  }
  const set = (key, part, type) => (shapes) => Object.assign(shapes[key], { [part]: type });
  const edit = (key, part, from, to) => (shapes) => set(key, part, shapes[key][part].replace(from, to))(shapes);
  const drop = (key, part) => (shapes) => delete shapes[key][part];

  const BREAKING = [
    [drop('splatpack', 'value inspect'), /value inspect: is gone/],
    [drop('LoadSplatsOptions', '.worker'), /loadSplats call\(1\) \.worker: is gone/],
    [edit('LoadSplatsOptions', '.format', "'tight' | ", ''), /\.format: lost 'tight'/],
    [edit('AssetError', '.code', "'truncated' | ", ''), /\.code: lost 'truncated'/],
    [edit('loadSplats', 'call(1)', ' | (absent)', ''), /call\(1\): lost \(absent\)/],
    [edit('Placement', '.opacity', ' | (writable)', ''), /\.opacity: lost \(writable\)/],
    [edit('Splats', '.count', 'number', 'null | number'), /\.count: may be null/],
    [set('Splats', '.palette', 'number'), /decodeSplats call\(0\) \.palette: is now required/],
    [set('loadSplats', 'call(2)', 'number'), /call\(2\): is now required/],
  ];
  test('is found if it drops, narrows or requires something', () => {
    for (const [change, expected] of BREAKING) assert.match(breaksOf(change), expected);
  });

  const HARMLESS = [
    set('splatpack', 'value added', 'number'),
    set('LoadSplatsOptions', '.added', 'number | (absent)'),
    set('RendererStats', '.added', 'number'),
    set('Placement', '.added', 'number'),
    edit('AssetError', '.code', "'truncated'", "'added' | 'truncated'"),
    edit('LoadSplatsOptions', '.worker', 'true', 'number | true'),
  ];
  test('passes if it only adds', () => {
    for (const change of HARMLESS) assert.equal(breaksOf(change), '');
  });
});
