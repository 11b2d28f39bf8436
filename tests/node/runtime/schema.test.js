// Options are checked before any work, unknown keys are named, and problems carry their facts.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import {
  ArgumentError,
  AssetError,
  compareSplats,
  convertSplats,
  editGaussians,
  inspect,
  loadGltf,
  loadSplats,
  readGaussians,
  renderSplats,
  streamGaussians,
  writeSplats,
  writeStreamedSog,
} from 'splatpack';
import { publishSplats } from 'splatpack/publish';
import { checkConvertOptions } from '../../../dist/convert/schema.js';
import { check } from '../../../dist/runtime/wasm.js';
import { latticeScene, scratchFolder } from '../write/support.js';

const scene = latticeScene(40, 0);
const ply = await writeSplats(scene, { type: 'ply' });
const convert = (sources, options) => new Response(convertSplats(sources, options)).arrayBuffer();
const first = (make) => (source, options) => make(source, options).next();
const levels = first((source, options) => writeStreamedSog([source], options));
const compareWithScene = (source, options) => compareSplats(scene, source, options);

async function warningsOf(work) {
  const warnings = [];
  await work((warning) => warnings.push(warning));
  return warnings;
}

describe('a wrong option is refused by name before any request', () => {
  const simplify = { ratio: 0.5 };
  for (const [work, options, option] of [
    [loadSplats, { type: 'obj' }, 'type'],
    [loadSplats, { lod: -1, worker: true }, 'lod'],
    [loadSplats, { signal: new AbortController() }, 'signal'],
    [readGaussians, { plyValues: 'log' }, 'plyValues'],
    [first(streamGaussians), { gltfScale: 'ln' }, 'gltfScale'],
    [inspect, { measureLoss: 'no' }, 'measureLoss'],
    [loadGltf, { extensions: 'all' }, 'extensions'],
    [convert, { type: 'obj', simplify }, 'type'],
    [convert, { type: 'spz', shBits: 9, simplify }, 'shBits'],
    [convert, { type: 'ply', shBits: 4, simplify }, 'shBits'],
    [convert, { type: 'spz', version: 3, compressionLevel: 5, simplify }, 'compressionLevel'],
    [convert, { type: 'spz', plyAxes: true, axes: 'RUB', simplify }, 'plyAxes'],
    [convert, { type: 'sog', paletteSize: 65537, simplify }, 'paletteSize'],
    [convert, { type: 'ksplat', compressionLevel: 3, simplify }, 'compressionLevel'],
    [convert, { type: 'ply', edits: [{ edits: [{ simplify: { ratio: 2 } }] }] }, 'edits.edits.simplify.ratio'],
    [levels, { edits: [{ dropFloaters: true }] }, 'dropFloaters'],
    [levels, { levels: 'auto', environment: { source: scene, scale: 0 } }, 'environment.scale'],
    [renderSplats, { height: 16000 }, 'width'],
    [renderSplats, { width: 16384, encoding: 'webp' }, 'encoding'],
    [compareWithScene, { cameras: [{ position: [0, 0] }] }, 'cameras.position'],
    [first(publishSplats), { camera: { position: [0, 0, 1], fov: 200 } }, 'camera.fov'],
    [first(publishSplats), { version: 4 }, 'version'],
  ]) {
    test(`${option} in ${JSON.stringify(options).slice(0, 70)}`, async () => {
      const requests = [];
      const fetch = async (url) => requests.push(url) && new Response(ply);
      const error = await work('https://example.test/scene.ply', { ...options, fetch }).catch((thrown) => thrown);
      assert.ok(error instanceof ArgumentError && error instanceof TypeError, String(error));
      assert.deepEqual([error.name, error.option, requests], ['TypeError', option, []]);
    });
  }
});

test('floaters and simplifying are parts of any edit, and of a streamed SOG with an environment', () => {
  const thin = { dropFloaters: { strength: 2 }, simplify: { count: 9 } };
  const options = { ...thin, edits: [thin], levels: 'auto', environment: scene, onWarning: assert.fail };
  checkConvertOptions('streamed-sog', [{ source: ply, ...thin }], options);
  assert.throws(() => checkConvertOptions('streamed-sog', [ply], { ...options, levels: undefined }), /only if levels/);
});

test('pictures warn of no option that they obey', async () => {
  const identity = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
  const camera = { view: identity, projection: identity, width: 16, height: 16, id: 1 };
  const own = { width: 16, height: 12, background: '#ffffff', inside: true };
  assert.deepEqual(await warningsOf((onWarning) => renderSplats(ply, { ...own, camera, onWarning })), []);
  assert.deepEqual(
    await warningsOf((onWarning) => compareSplats(ply, ply, { ...own, cameras: [camera], onWarning })),
    [],
  );
});

describe('an unknown key gives one warning, with the nearest real key', () => {
  const position = [0, 0, 9];
  for (const [work, source, options, key, nearest] of [
    [renderSplats, scene, { height: 9, widht: 16 }, 'widht', 'width'],
    [renderSplats, ply, { height: 9, widht: 16 }, 'widht', 'width'],
    [renderSplats, scene, { height: 9, camera: { position, fvo: 9 } }, 'camera.fvo'],
    [compareWithScene, ply, { width: 16, cameras: [{ position, targt: position }] }, 'cameras.targt', 'cameras.target'],
    [editGaussians, scene, { simplify: { count: 9, qualty: 'best' } }, 'simplify.qualty', 'simplify.quality'],
    [editGaussians, scene, { edits: [{ scal: 2 }, { scal: 3 }] }, 'edits.scal', 'edits.scale'],
    [convert, ply, { type: 'ply', dropFloaters: { strenght: 2 } }, 'dropFloaters.strenght', 'dropFloaters.strength'],
    [convert, { source: ply, sourceAxis: 'RUB' }, { type: 'ply', dropFloaters: true }, 'sourceAxis', 'sourceAxes'],
    [first(publishSplats), ply, { titel: 'A' }, 'titel', 'title'],
  ]) {
    test(key, async () => {
      const warnings = await warningsOf((onWarning) => work(source, { ...options, onWarning }));
      const unknown = warnings.filter(({ code }) => code === 'unknown-option');
      assert.equal(unknown.length, 1);
      for (const name of [key, nearest ?? key]) assert.ok(unknown[0].message.includes(`"${name}"`), unknown[0].message);
    });
  }
});

describe('a problem names its file', () => {
  const folder = scratchFolder();
  const [good, cut, long] = ['good.ply', 'cut #2.ply', 'long.ply'].map((name) => join(folder, name));
  writeFileSync(good, ply);
  writeFileSync(cut, ply.subarray(0, -9));
  writeFileSync(long, Buffer.concat([ply, Buffer.alloc(9, 7)]));

  for (const worker of [false, true]) {
    for (const [name, work] of Object.entries({
      loadSplats,
      renderSplats: (source, options) => renderSplats(source, { ...options, width: 16 }),
      compareSplats: (source, options) => compareSplats(good, source, { ...options, width: 16 }),
      'a merge': (source, options) => convert([good, source, good], { ...options, type: 'splat' }),
    })) {
      test(`${name}, with worker: ${worker}`, async () => {
        await assert.rejects(work(cut, { worker }), { code: 'truncated', file: cut });
        await assert.rejects(work(`${cut}.absent`, { worker }), { code: 'read-failed', file: `${cut}.absent` });
        await assert.rejects(work(new File(['words'], 'a.txt'), { worker }), { code: 'unknown-type', file: 'a.txt' });
        const warnings = await warningsOf((onWarning) => work(long, { worker, onWarning }));
        assert.equal(warnings.find(({ code }) => code === 'trailing-data').file, long);
      });
    }

    test(`with a status, and a hint that ends the message, with worker: ${worker}`, async () => {
      const fetch = async () => new Response('', { status: 403 });
      await assert.rejects(loadSplats('https://me:secret@example.test/a.ply?sig=a/b', { worker, fetch }), {
        file: 'https://example.test/a.ply',
        status: 403,
      });
      const error = await loadSplats(ply, { worker, limits: { splats: 1 } }).catch((thrown) => thrown);
      const hint = 'Raise limits.splats if you trust the file.';
      assert.deepEqual(
        { ...error },
        { name: 'AssetError', code: 'limit-exceeded', path: '', option: 'limits.splats', hint },
      );
      assert.equal(error.message, `The splat count is 40, past the limit of 1. ${hint}`);
      await assert.rejects(editGaussians(scene, { keep: [40], worker }), ArgumentError);
    });
  }

  test('streamGaussians and loadGltf', async () => {
    await assert.rejects(streamGaussians(cut).next(), { file: cut });
    await assert.rejects(loadGltf(good), { file: good });
  });
});

test("C++'s problems get their hints, and its wrong options become argument errors", () => {
  const raw = { code: 'limit-exceeded', path: '', message: 'Too large.', option: 'lod', hint: 'Raise lod.' };
  assert.throws(() => check(raw), { constructor: AssetError, message: 'Too large. Raise lod.', option: 'lod' });
  const wrong = { ...raw, code: 'invalid-option', hint: '' };
  assert.throws(() => check(wrong), { constructor: ArgumentError, message: 'Too large.', option: 'lod' });
});
