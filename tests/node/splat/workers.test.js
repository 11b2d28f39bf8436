// One file on several workers gives what it does on one thread, and the renderer's forms of SH are as the manual says.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { loadSplats, readGaussians, writeSplats } from 'splatpack';
import { TaskWorker } from '../../../dist/runtime/task-worker.js';
import { loadBoth, loadParts } from '../../../dist/splat/workers/load.js';
import { randomGaussians, shValues } from '../../support/gaussians.js';
import { fieldsOf } from '../../support/reference-layouts.js';
import { serve } from '../../support/server.js';

// The pool takes its size from this.
Object.defineProperty(globalThis, 'navigator', { value: { hardwareConcurrency: 3 } });

/** Enough for two hands, and no whole number of slices or of chunks. */
const large = randomGaussians(270_001, 1);

const WRITINGS = [
  { type: 'ply' },
  { type: 'compressed-ply' },
  { type: 'spz', version: 3 },
  { type: 'spz', version: 4 },
  { type: 'splat' },
  { type: 'ksplat', compressionLevel: 0 },
  { type: 'ksplat', compressionLevel: 2 },
  { type: 'sog', paletteSize: 64 },
  { type: 'glb' },
];

/** Counts the workers that have delivered splats. */
function watchHands(t) {
  const hands = new Set();
  const { run } = TaskWorker.prototype;
  t.mock.method(TaskWorker.prototype, 'run', function (name, args, options) {
    if (name !== 'help') return run.call(this, name, args, options);
    const decoded = (part) => hands.add(this) && options.host.decoded(part);
    return run.call(this, name, args, { ...options, host: { decoded } });
  });
  return hands;
}

describe('a large file', () => {
  for (const writing of WRITINGS) {
    test(`is shared out, and gives the same bits: ${Object.values(writing).join(' ')}`, async (t) => {
      const bytes = await writeSplats(large, writing);
      const options = { type: writing.type, format: 'tight', origin: [1, 2, 3], axes: 'LUF' };
      const hands = watchHands(t);
      assert.deepEqual(await loadSplats(bytes, { ...options, worker: true }), await loadSplats(bytes, options));
      assert.ok(hands.size > 1, `${hands.size} hands`);
    });
  }

  test('gives the same from the network, whose chunks are moved and not copied', async (t) => {
    const bytes = await writeSplats(large, { type: 'ply' });
    const server = await serve({}, { intercept: (_, response) => response.end(bytes) });
    t.after(server.close);
    const steps = [];
    const loaded = await readGaussians(`${server.url}/a.ply`, { worker: true, onProgress: (step) => steps.push(step) });
    assert.deepEqual(loaded, await readGaussians(bytes));
    assert.equal(steps.at(-1).loaded, bytes.length);
  });

  test("leaves a caller's own chunks as they were", async () => {
    const bytes = await writeSplats(large, { type: 'splat' });
    const chunks = [bytes.slice(0, 1 << 20), bytes.slice(1 << 20)];
    const response = new Response(ReadableStream.from(chunks));
    assert.equal((await loadSplats(response, { type: 'splat', worker: true })).count, large.count);
    assert.deepEqual(Buffer.concat(chunks), Buffer.from(bytes));
  });

  test('tells of its invalid splats once, and of its end if that comes early', async () => {
    const bytes = await writeSplats(large, { type: 'splat' });
    const floats = new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
    for (const splat of [5, 40_000, 270_000]) floats[splat * 8] = Number.NaN;
    const warnings = [];
    await loadSplats(bytes, { type: 'splat', worker: true, onWarning: ({ message }) => warnings.push(message) });
    assert.deepEqual(
      warnings.map((message) => message.split(' splats')[0]),
      ['3 of 270001'],
    );
    const cut = (await writeSplats(large, { type: 'ply' })).subarray(0, -5);
    await assert.rejects(loadSplats(ReadableStream.from([cut]), { worker: true }), { code: 'truncated' });
  });
});

describe("the renderer's forms of SH", () => {
  const signed = (field, bits) => (field >= 2 ** (bits - 1) ? field - 2 ** bits : field);
  const stepOf = (range) => 2 ** (Math.floor(range / 16) - 14) * (1 + (range % 16) / 16);

  /** For each coefficient, its three values and their step. */
  function decodeSh5(words, degree) {
    if (degree === 1) {
      const halves = fieldsOf(words, [16, 16, 16, 16]);
      const step = stepOf(halves[3]);
      return halves
        .slice(0, 3)
        .map((half) => [fieldsOf([half], [5, 5, 5]).map((code) => signed(code, 5) * step), step]);
    }
    return Array.from({ length: shValues(degree) / 3 }, (_, k) => {
      const group = words.slice(k < 8 ? 0 : 4).slice(0, 4);
      const fields = group.map((word) => fieldsOf([word], [5, 5, 5, 5, 5, 5, 2]));
      const step = stepOf(fields.reduce((range, each, i) => range + each[6] * 4 ** i, 0));
      return [[0, 1, 2].map((channel) => signed(fields[k % 4][2 * channel + (k % 8 < 4 ? 0 : 1)], 5) * step), step];
    });
  }

  for (const degree of [1, 2, 3]) {
    test(`sh5 is within half a step, and that within 3.5% of a splat's largest value, at degree ${degree}`, async () => {
      const scene = randomGaussians(500, degree);
      scene.colors.set([-0.3, 1.4, 5, 0.5, -20, 2, 2.4, 0, 0]);
      const bytes = await writeSplats(scene, { type: 'ply' });
      const [{ parts, shForm }, expected] = [await loadParts(bytes, {}), await readGaussians(bytes)];
      const [{ sh, color }, each, values] = [parts[0], [0, 2, 4, 8][degree], shValues(degree)];
      assert.deepEqual([shForm, sh.length], ['sh5', 500 * each]);
      for (let i = 0; i < 500; i++) {
        const wanted = expected.sh.subarray(i * values, (i + 1) * values);
        const peak = Math.max(...wanted.map(Math.abs));
        for (const [k, [actual, step]] of decodeSh5([...sh.subarray(i * each, (i + 1) * each)], degree).entries()) {
          assert.ok(step / 2 <= Math.max(0.035 * peak, 2 ** -15), `the step of splat ${i}`);
          for (const c of [0, 1, 2]) assert.ok(Math.abs(actual[c] - wanted[3 * k + c]) <= 0.5001 * step, `${i}, ${k}`);
        }
        const [r, g, b, range] = fieldsOf([color[i]], [10, 10, 10, 2]);
        const offsets = [...expected.colors.subarray(3 * i, 3 * i + 3)].map((value) => value - 0.5);
        const reach = [1, 2, 8, 32].find((most) => offsets.every((offset) => Math.abs(offset) <= most));
        assert.equal([1, 2, 8, 32][range], reach);
        for (const [c, code] of [r, g, b].entries()) {
          assert.ok(Math.abs((signed(code, 10) * reach) / 511 - offsets[c]) <= reach / 1020, `the colour of ${i}`);
        }
      }
    });
  }

  for (const [version, format] of [
    [2, 'compact'],
    [3, 'large'],
  ]) {
    test(`a SOG's palette has the SH that loadSplats gives each splat: version ${version}, ${format}`, async () => {
      const bytes = await writeSplats(randomGaussians(40_000, 2), { type: 'sog', version, paletteSize: 128 });
      const options = { format, axes: 'FUR' };
      const [{ parts, palette }, splats] = await loadBoth(bytes, options);
      assert.deepEqual(splats, await loadSplats(bytes, options));
      const each = splats.sh.length / splats.count;
      // The first six bytes of sh8 are a splat's own cut-off colour.
      const shOf = (words, i) => Buffer.from(words.buffer, i * each * 4, each * 4).subarray(format === 'large' ? 0 : 6);
      assert.deepEqual([palette.entries, parts.length], [128, 2]);
      for (const { first, count, sh: labels } of parts) {
        for (let i = 0; i < count; i++) {
          assert.ok(
            shOf(palette.words, labels[i] & palette.labelMask).equals(shOf(splats.sh, first + i)),
            `splat ${i}`,
          );
        }
      }
    });
  }
});
