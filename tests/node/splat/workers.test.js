// One file on several workers gives what it does on one thread, and the renderer's forms of SH are as the manual says.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { loadSplats, readGaussians, writeSplats } from 'splatpack';
import { TaskWorker } from '../../../dist/runtime/task-worker.js';
import { loadParts } from '../../../dist/splat/workers/load.js';
import { randomGaussians, shValues } from '../../support/gaussians.js';
import { fieldsOf } from '../../support/reference-layouts.js';
import { serve } from '../../support/server.js';

// The pool takes its size from this.
Object.defineProperty(globalThis, 'navigator', { value: { hardwareConcurrency: 3 } });

/** Enough for two workers, and no whole number of slices or of chunks. */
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
function watchWorkers(t) {
  const workers = new Set();
  const { run } = TaskWorker.prototype;
  t.mock.method(TaskWorker.prototype, 'run', function (name, args, options) {
    if (name !== 'decodeSlices') return run.call(this, name, args, options);
    const decoded = (part) => workers.add(this) && options.host.decoded(part);
    return run.call(this, name, args, { ...options, host: { decoded } });
  });
  return workers;
}

describe('a large file', () => {
  for (const writing of WRITINGS) {
    test(`is shared out, and gives the same bits: ${Object.values(writing).join(' ')}`, async (t) => {
      const bytes = await writeSplats(large, { ...writing, allowLoss: true });
      const options = { type: writing.type, format: 'tight', origin: [1, 2, 3], axes: 'LUF' };
      const workers = watchWorkers(t);
      assert.deepEqual(await loadSplats(bytes, { ...options, worker: true }), await loadSplats(bytes, options));
      assert.ok(workers.size > 1, `${workers.size} workers`);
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
    const bytes = await writeSplats(large, { type: 'splat', allowLoss: true });
    const chunks = [bytes.slice(0, 1 << 20), bytes.slice(1 << 20)];
    const response = new Response(ReadableStream.from(chunks));
    assert.equal((await loadSplats(response, { type: 'splat', worker: true })).count, large.count);
    assert.deepEqual(Buffer.concat(chunks), Buffer.from(bytes));
  });

  test('tells of its invalid splats once, and of its end if that comes early', async () => {
    const bytes = await writeSplats(large, { type: 'splat', allowLoss: true });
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
  const widthsAt = (degree) => [6, 5, degree === 2 ? 4 : 5];
  const rotated = ([r, g, b]) => [(r + g + b) / 3 ** 0.5, (r - b) / 2 ** 0.5, (2 * g - r - b) / 6 ** 0.5];

  /** The steps of luma, orange and green, the power of two that they are multiples of, and each coefficient's three. */
  function decodeSh5(words, degree) {
    const halves = fieldsOf(words, Array(2 * words.length).fill(16));
    const code = degree === 2 ? halves.reduce((sum, half, k) => sum + ((half >> 15) << k), 0) : halves.pop();
    const [exponent, ...multiples] = fieldsOf([code], [4, 4, 4, 4]);
    const unit = 2 ** (exponent - 18);
    const steps = multiples.map((multiple) => ((degree === 2 ? multiples[0] : multiple) + 1) * unit);
    const widths = widthsAt(degree);
    const values = halves.map((half) => fieldsOf([half], widths).map((one, c) => signed(one, widths[c]) * steps[c]));
    return { unit, steps, values };
  }

  for (const degree of [1, 2, 3]) {
    test(`sh5 is within half a step, which is the least that fits, at degree ${degree}`, async () => {
      const scene = randomGaussians(500, degree);
      scene.colors.set([-0.3, 1.4, 5, 0.5, -20, 2, 2.4, 0, 0]);
      const bytes = await writeSplats(scene, { type: 'ply' });
      const [{ parts, shKind }, expected] = [await loadParts(bytes, {}), await readGaussians(bytes)];
      const [{ sh, color }, each, values] = [parts[0], [0, 2, 4, 8][degree], shValues(degree)];
      assert.deepEqual([shKind, sh.length], ['sh5', 500 * each]);
      for (let i = 0; i < 500; i++) {
        const decoded = decodeSh5([...sh.subarray(i * each, (i + 1) * each)], degree);
        const wanted = decoded.values.map((_, k) => rotated(expected.sh.subarray(i * values + 3 * k)));
        const min = widthsAt(degree).map(
          (bits, c) => Math.max(...wanted.map((one) => Math.abs(one[c]))) / (2 ** (bits - 1) - 0.51),
        );
        assert.ok(decoded.unit <= Math.max(2 ** -18, Math.max(...min) / 7.999), `the unit of splat ${i}`);
        for (const [c, step] of decoded.steps.entries()) {
          const needed = degree === 2 ? Math.max(...min) : min[c];
          assert.ok(step - 1.001 * decoded.unit <= needed, `step ${c} of splat ${i}`);
          assert.ok(
            wanted.every((one, k) => Math.abs(decoded.values[k][c] - one[c]) <= 0.501 * step),
            `splat ${i}`,
          );
        }
        const [r, g, b, range] = fieldsOf([color[i]], [10, 10, 10, 2]);
        const offsets = [...expected.colors.subarray(3 * i, 3 * i + 3)].map((value) => value - 0.5);
        const reach = [1, 2, 8, 32].find((max) => offsets.every((offset) => Math.abs(offset) <= max));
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
      const [{ parts, palette }, splats] = [await loadParts(bytes, options), await loadSplats(bytes, options)];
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
