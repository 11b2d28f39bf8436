// The release tests find each kind of break, and only an entry in the changelog with an upgrade step excuses one.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import {
  findChangedValues,
  findDeclarationBreaks,
  findMissingExports,
  findNarrowedVersions,
} from '../releases/breaks.js';
import { Changelog } from '../releases/changelog.js';
import { namesIn } from '../releases/documented.js';
import { refusedFlags } from '../releases/flags.js';
import { releases } from '../releases/index.js';

const idsOf = (breaks) => breaks.map(({ id }) => id);
const withBreak = (entry) => new Changelog(`## Unreleased\n\n### Breaking changes\n\n${entry}\n`);
const recording = (marker) => withBreak(`- It changed. Upgrade: do this.\n  <!-- ${marker} -->`);

describe('the changelog', () => {
  const gone = { id: 'Placement.tint is gone' };

  test('excuses the break that it records, and no other', () => {
    const changelog = recording(`name: ${gone.id}`);
    changelog.assertBreaks('name', [gone, gone]);
    const other = { id: 'Placement.opacity is gone' };
    assert.throws(() => changelog.assertBreaks('name', [gone, other]), /add <!-- name: Placement.opacity is gone -->/);
    assert.throws(() => changelog.assertBreaks('flag', [gone]), /add <!-- flag: /);
  });

  test('does not excuse a break that it only mentions', () => {
    assert.throws(() => withBreak(`- ${gone.id}. Upgrade: do this.`).assertBreaks('name', [gone]), /add <!-- name: /);
  });

  test('fails on a marker that matches no break', () => {
    assert.throws(() => recording(`name: ${gone.id}`).assertBreaks('name', []), /matches no break/);
  });

  test('refuses a break without an upgrade step that readers see', () => {
    const marker = `<!-- name: ${gone.id} -->`;
    for (const entry of [
      '- It changed.',
      `- It changed.\n  ${marker}`,
      `- It changed. Upgrade:\n  ${marker}\n- So did this. Upgrade: do this.`,
      `- It changed. <!-- name: Upgrade: do this. -->`,
    ]) {
      assert.throws(() => withBreak(entry), /needs "Upgrade:"/);
    }
  });

  test('refuses a marker outside an entry under "Breaking changes"', () => {
    const marker = `<!-- name: ${gone.id} -->`;
    assert.throws(() => withBreak(marker), /is not in an entry/);
    assert.throws(() => withBreak(`### Added\n\n- It changed. Upgrade: do this. ${marker}`), /is not in an entry/);
  });

  test('cannot excuse a stored file, planes, a site or a picture', () => {
    for (const kind of ['file', 'planes', 'site', 'picture'])
      assert.throws(() => recording(`${kind}: full.ply`), /cannot be excused/);
  });

  test('lets an example fail only if it records that, and then needs it to fail', async () => {
    const changelog = recording('example: old:1');
    const [pass, fail] = [async () => {}, async () => assert.fail('It threw.')];
    await changelog.assertExample('old:1', fail);
    await changelog.assertExample('old:2', pass);
    await assert.rejects(changelog.assertExample('old:1', pass), /matches no break/);
    await assert.rejects(changelog.assertExample('old:2', fail), /add <!-- example: old:2 -->.*It threw/s);
  });
});

describe('a change to the declarations', () => {
  const { record } = releases.find(({ name }) => name === 'b9c2839');
  const { names } = record('documented');
  /** The breaks that `change(shapes)` makes. */
  function breaksOf(change, shown = names) {
    const changed = record('declarations');
    change(changed.shapes);
    return idsOf(findDeclarationBreaks(record('declarations'), changed, shown));
  }
  const set = (key, part, type) => (shapes) => Object.assign(shapes[key], { [part]: type });
  const edit = (key, part, from, to) => (shapes) => set(key, part, shapes[key][part].replace(from, to))(shapes);
  const drop = (key, part) => (shapes) => delete shapes[key][part];

  /** Each has a name that the manual must show for the change to count. */
  const BREAKING = [
    [drop('splatpack', 'value inspect'), 'splatpack value inspect is gone', 'inspect'],
    [drop('LoadSplatsOptions', '.worker'), 'LoadSplatsOptions.worker is gone', 'worker'],
    [edit('LoadSplatsOptions', '.format', "'tight' | ", ''), "LoadSplatsOptions.format lost 'tight'", 'tight'],
    [edit('AssetError', '.code', "'truncated' | ", ''), "AssetError.code lost 'truncated'", 'truncated'],
    [edit('loadSplats', 'call(1)', ' | (absent)', ''), 'loadSplats call(1) lost (absent)', 'loadSplats'],
    [edit('Placement', '.opacity', ' | (writable)', ''), 'Placement.opacity lost (writable)', 'opacity'],
    [edit('Splats', '.count', 'number', 'null | number'), 'Splats.count may be null', 'count'],
    [set('loadSplats', 'call(2)', 'number'), 'loadSplats call(2) is now required', 'loadSplats'],
  ];
  test('is one break if it drops, narrows or requires something', () => {
    for (const [change, id] of BREAKING) assert.deepEqual(breaksOf(change), [id]);
    assert.deepEqual(breaksOf(set('Splats', '.palette', 'number')), ['Splats.palette is now required']);
  });

  test('passes if the manual did not show the name', () => {
    for (const [change, , name] of BREAKING)
      assert.deepEqual(
        breaksOf(
          change,
          names.filter((one) => one !== name),
        ),
        [],
      );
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
    for (const change of HARMLESS) assert.deepEqual(breaksOf(change), []);
  });

  test('is the same break where a module lacks a value that it declares', () => {
    const missing = findMissingExports('splatpack', record('declarations'), { loadSplats: 1 }, [
      'loadSplats',
      'inspect',
    ]);
    assert.deepEqual(idsOf(missing), ['splatpack value inspect is gone']);
  });
});

test('a page shows the names in its code, and not its ordinary words', () => {
  const names = namesIn('Plain words, `auto-rotate` and loadGltf.\n\n```js\nmesh.pick(ray);\n```\n');
  assert.deepEqual(new Set(names), new Set(['auto-rotate', 'autoRotate', 'loadGltf', 'js', 'mesh', 'pick', 'ray']));
});

test('a changed or missing default is a break, named by its old value', () => {
  const found = findChangedValues({ blur: 0.3, tint: [1, 1], sort: 'gpu' }, { blur: 0.1, tint: [1, 1], added: 1 });
  assert.deepEqual(idsOf(found), ['blur was 0.3', 'sort was "gpu"']);
});

test('a range of versions is a break unless it is the same, lower or lifted', () => {
  const breaksFor = (three) => idsOf(findNarrowedVersions({ three: '>=0.170.0' }, { three }));
  for (const range of ['>=0.170.0', '>=0.99.0', undefined]) assert.deepEqual(breaksFor(range), []);
  for (const range of ['>=0.171.0', '>=0.160.0 <0.180.0'])
    assert.deepEqual(breaksFor(range), ['three was ">=0.170.0"']);
});

test('each flag that a command refuses is found, and all those of a command that is gone', async () => {
  assert.deepEqual(await refusedFlags('info', ['--gone', '--json', '--lost=1', '--lod=1']), ['--gone', '--lost=1']);
  assert.deepEqual(await refusedFlags('vanished', ['--json']), ['--json']);
});
