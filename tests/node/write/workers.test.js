// Writing off the caller's thread, its progress, and the ways that it can end.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { unzipSync } from 'fflate';
import { editGaussians, mergeGaussians, readGaussians, writeSplats, writeStreamedSog } from 'splatpack';
import { generatedPly } from '../../bench/generated.js';
import { root } from '../../support/data.js';
import { inChunks } from '../../support/ply.js';
import { convert, latticeScene, withWarnings } from './support.js';

const scene = { ...latticeScene(2500, 1), metadata: { comments: ['mine'] } };
/** More than a palette's sample, and enough for it to be searched in shares. */
const large = await readGaussians(generatedPly(70000), { maxShDegree: 1 });

/** The pools take their size from this. */
const haveCores = (hardwareConcurrency) =>
  Object.defineProperty(globalThis, 'navigator', { value: { hardwareConcurrency }, configurable: true });

async function filesOf(files) {
  const all = [];
  for await (const file of files) all.push(file);
  return all;
}

test('a worker gives the same results and warnings, from any kind of source, and leaves the input whole', async () => {
  const before = structuredClone(scene);
  const file = await writeSplats(scene, { type: 'ply' });
  const loose = unzipSync(await writeSplats(scene, { type: 'sog' }));
  const edits = { crop: { center: [0, 0, 0], radius: 7 }, drop: [1], rotate: [1, 2, 3, 4] };
  for (const work of [
    (more) => mergeGaussians([large, { source: scene, ...edits }], more),
    ...['ply', 'compressed-ply', 'spz', 'splat', 'ksplat', 'sog', 'glb'].map(
      (type) => (more) => writeSplats(scene, { type, ...edits, ...more }),
    ),
    (more) => convert([file, new Blob([file])], { type: 'glb', ...edits, ...more }),
    (more) =>
      convert(
        inChunks(file, () => 5000),
        { type: 'ply', ...edits, ...more },
      ),
    (more) => convert(loose['meta.json'], { type: 'spz', resolve: (uri) => loose[uri], ...more }),
  ]) {
    const [here, there] = await Promise.all(
      [false, true].map((worker) => withWarnings((onWarning) => work({ worker, onWarning }))),
    );
    assert.deepEqual(there, here);
  }
  assert.deepEqual(scene, before);
});

test('a SOG, single or streamed, is the same bytes on any number of cores', async () => {
  const write = async (worker) => [
    await writeSplats(large, { type: 'sog', paletteSize: 300, worker }),
    await filesOf(writeStreamedSog([large], { paletteSize: 50, fileSplats: 20000, worker })),
  ];
  const expected = await write(false);
  let started = 0;
  process.on('worker', () => started++);
  for (const cores of [1, 2, 5]) {
    haveCores(cores);
    assert.deepEqual(await write(true), expected);
  }
  assert.ok(started >= 5, `${started} workers were started`);
  haveCores(2);
});

test('with a worker, the caller is told of progress without running any kernel itself', async () => {
  const program = `
    import { writeSplats } from 'splatpack';
    import { peakHeapBytes } from './dist/runtime/wasm.js';
    const ones = (width) => new Float32Array(width * 400000).fill(1);
    const scene = { count: 400000, positions: ones(3), rotations: ones(4), scales: ones(3), colors: ones(3), opacities: ones(1) };
    let calls = 0;
    await writeSplats(scene, { type: 'ksplat', worker: true, onProgress: () => calls++ });
    console.log(calls > 10, peakHeapBytes() < 400000 * 56);`;
  assert.equal(
    execFileSync(process.execPath, ['--input-type=module', '--eval', program], { cwd: root, encoding: 'utf8' }),
    'true true\n',
  );
});

for (const worker of [false, true]) {
  const where = worker ? 'in a worker' : "on the caller's thread";

  test(`${where}, progress rises through reading and then through encoding`, async () => {
    const bytes = 4 * (14 + 9) * large.count;
    for (const [work, last] of [
      [(more) => editGaussians(large, { dropInvisible: 0.5, ...more }), { loaded: 2 * bytes, total: 2 * bytes }],
      ...[
        { type: 'sog', paletteSize: 16 },
        { type: 'spz' },
        { type: 'spz', version: 3 },
        { type: 'compressed-ply' },
      ].map((options) => [
        (more) => writeSplats(large, { ...options, ...more }),
        { loaded: bytes, total: bytes, encoded: 1 },
      ]),
    ]) {
      const seen = [];
      await work({ worker, onProgress: (progress) => seen.push(progress) });
      const sums = seen.map(({ loaded, total, encoded = 0 }) => loaded / total + encoded);
      assert.deepEqual([seen.at(-1), sums], [{ ...last, fraction: 1 }, sums.toSorted((a, b) => a - b)]);
      const fractions = seen.map(({ fraction }) => fraction);
      assert.deepEqual(
        fractions,
        fractions.toSorted((a, b) => a - b),
      );
      assert.ok(new Set(fractions).size > 5 && fractions[0] < 0.3, `${fractions}`);
      assert.ok(new Set(sums).size > 5, `${sums}`);
    }
  });

  test(`${where}, an abort, a callback that throws and a bad file each reject, and the next write works`, async () => {
    const reason = new Error('enough');
    for (const isTime of [() => true, ({ encoded }) => encoded > 0]) {
      const controller = new AbortController();
      const onProgress = (progress) => isTime(progress) && controller.abort(reason);
      await assert.rejects(
        writeSplats(large, { type: 'sog', paletteSize: 16, worker, signal: controller.signal, onProgress }),
        (thrown) => thrown === reason,
      );
    }
    const onProgress = () => assert.fail(reason);
    await assert.rejects(editGaussians(scene, { worker, onProgress }), (thrown) => thrown === reason);
    await assert.rejects(writeSplats(scene, { type: 'sog', version: 9, worker }), TypeError);
    const file = await writeSplats(scene, { type: 'ply', worker });
    await assert.rejects(convert(file.subarray(0, -9), { type: 'spz', worker }), {
      name: 'AssetError',
      code: 'truncated',
    });
    await assert.rejects(convert('no-such-file.ply', { type: 'spz', worker }), { code: 'read-failed' });
    assert.equal((await readGaussians(file)).count, scene.count);
  });
}

test('a stream or an iterator that is dropped half read is ended when it is collected, and holds no process open', () => {
  const program = `
    import { setTimeout as sleep } from 'node:timers/promises';
    import { convertSplats, writeStreamedSog } from 'splatpack';
    import { WasmJob } from './dist/runtime/wasm.js';
    import { generatedPly } from './tests/bench/generated.js';
    const open = new Set();
    const { own, end } = WasmJob.prototype;
    WasmJob.prototype.own = function (object) { open.add(this); return own.call(this, object); };
    WasmJob.prototype.end = function () { open.delete(this); end.call(this); };
    let closed = 0;
    async function* source(count) {
      try { yield* generatedPly(count); } finally { closed++; }
    }
    async function readHalf() {
      const readers = [false, true].map((worker) => convertSplats(source(1e6), { type: 'splat', worker }).getReader());
      for (const reader of readers) await reader.read();
      const files = writeStreamedSog([generatedPly(100)]);
      await files.next();
      globalThis.held = [readers, files];
      return [open.size, closed];
    }
    const before = await readHalf();
    globalThis.held = undefined;
    for (let round = 0; round < 200 && (open.size > 0 || closed < 2); round++) await sleep(10, gc());
    console.log(JSON.stringify([before, [open.size, closed]]));
    globalThis.kept = convertSplats(source(1e6), { type: 'splat', worker: true }).getReader();
    await kept.read();`;
  const printed = execFileSync(process.execPath, ['--expose-gc', '--input-type=module', '--eval', program], {
    cwd: root,
    encoding: 'utf8',
    timeout: 120_000,
  });
  assert.deepEqual(JSON.parse(printed), [
    [3, 0],
    [0, 2],
  ]);
});
