import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { readGaussians } from 'splatpack';
import { edited, join8, shorts, words } from '../../support/bytes.js';
import { assertClose, splatAt } from '../../support/gaussians.js';
import { inChunks } from '../../support/ply.js';
import { assertRefused, withWarnings } from './support.js';

const floats = (...values) => new Uint8Array(Float32Array.from(values).buffer);

describe('.splat', () => {
  const type = { type: 'splat' };
  const record = (x) => join8(floats(x, -2.25, 0.125, 0.5, 0.25, 0), [199, 127, 55, 255, 230, 153, 76, 179]);

  test('a record has the values that the format gives its bytes', async () => {
    const { position, scale, color, opacity, rotation } = splatAt(await readGaussians(record(1.5), type), 0);
    assert.deepEqual([position, opacity], [[1.5, -2.25, 0.125], 1]);
    assertClose([...scale, ...color], [0.5, 0.25, 0, 199 / 255, 127 / 255, 55 / 255], { relative: 1e-6 });
    assertClose(
      rotation,
      [25, -52, 51, 102].map((value) => value / Math.hypot(25, 52, 51, 102)),
      { relative: 1e-6 },
    );
  });

  test('a NaN in one splat leaves the others intact', async () => {
    const { positions, opacities, warnings } = await withWarnings(
      join8(record(1), record(Number.NaN), record(3)),
      type,
    );
    assert.deepEqual([positions[0], positions[6], [...opacities], warnings], [1, 3, [1, 0, 1], ['invalid-splats']]);
  });

  test('a part of a record is refused', async () => {
    await assertRefused(join8(record(1), [0]), 'truncated', /33/, type);
    await assertRefused(
      inChunks(join8(record(1), [0]), () => 5),
      'truncated',
      /33/,
      type,
    );
  });
});

describe('.ksplat', () => {
  const type = { type: 'ksplat' };
  const padded = (length, ...parts) => join8(...parts, new Uint8Array(length)).subarray(0, length);
  const [ONE, HALF] = [0x3c00, 0x3800];

  /** At level 2. Bucket `b` has its centre at x = b, and each record lies a quarter of a unit above its centre. */
  function section({ full, size, partial, degree = 0, spare = 0 }) {
    const count = partial.reduce((sum, length) => sum + length, full * size);
    const buckets = full + partial.length;
    const sh = Array.from({ length: 3 * degree * (degree + 2) }, (_, slot) => 10 * slot);
    const record = join8(shorts(100, 150, 100, ONE, HALF, ONE, ONE, 0, 0, 0), [0, 51, 255, 255], sh);
    return {
      header: padded(
        1024,
        words(count, count + spare, size, buckets),
        floats(1),
        words(12, 100, 0, full, partial.length, degree),
      ),
      data: join8(
        words(...partial),
        ...Array.from({ length: buckets }, (_, b) => floats(b, 0, 0)),
        ...Array(count + spare).fill(record),
      ),
      centres: [...Array(full).fill(size), ...partial].flatMap((length, b) => Array(length).fill(b)),
    };
  }
  const ksplat = (...sections) =>
    join8(
      padded(4096, words(0x100, sections.length, sections.length, 0, 0, 2, 0, 0, 0), floats(-1, 1.55)),
      ...sections.map((s) => s.header),
      ...sections.map((s) => s.data),
    );

  test('each record finds its bucket, through many small, empty and large ones, and sections of any degree', async () => {
    const sections = [
      section({ full: 700, size: 3, partial: [...Array(600).fill(0), ...Array(900).fill(1), 5000], spare: 2 }),
      section({ full: 1, size: 2, partial: [], degree: 1 }),
      section({ full: 0, size: 256, partial: [2], degree: 2 }),
    ];
    const scene = await readGaussians(ksplat(...sections), { ...type, strict: true });
    const centres = sections.flatMap((s) => s.centres);
    assertClose(
      scene.positions,
      centres.flatMap((x) => [x, 0.25, 0]),
      { absolute: 1e-6 },
    );
    // Slot s holds -1 + s/10. Degree 1 of each channel comes first, then degree 2 of each.
    const slots = [0, 3, 6, 1, 4, 7, 2, 5, 8, 9, 14, 19, 10, 15, 20, 11, 16, 21, 12, 17, 22, 13, 18, 23];
    const upTo = (values) => slots.map((slot, i) => (i < values ? slot / 10 - 1 : 0));
    for (const [back, values] of [
      [1, 24],
      [3, 9],
      [4, 9],
      [5, 0],
    ]) {
      assertClose(splatAt(scene, scene.count - back).sh, upTo(values), { absolute: 1e-6 });
    }
  });

  test('headers that do not agree with the data are refused', async () => {
    const file = ksplat(section({ full: 1, size: 2, partial: [1] }));
    const withWords = (offset, ...values) => edited(file, (_, bytes) => bytes.set(words(...values), offset));
    await assertRefused(withWords(0, 0x0001), 'unsupported-version', /1\.0/, type);
    await assertRefused(withWords(20, 3), 'invalid-header', /level/, type);
    await assertRefused(withWords(4, 4e9), 'invalid-header', /section limit/, type);
    await assertRefused(withWords(4096, 1e6, 1e6), 'truncated', /sections/, type);
    await assertRefused(withWords(4096, 4), 'invalid-header', /a section for 3 splats/, type);
    await assertRefused(withWords(5120, 0), 'invalid-data', /fewer than its 3/, type);
  });
});
