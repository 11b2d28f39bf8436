import assert from 'node:assert/strict';
import { test } from 'node:test';
import { decodeSplats, encodeSplats, inspect, loadGltf, loadSplats, readGaussians, streamGaussians } from 'splatpack';
import { SplatLoader } from 'splatpack/three';
import { warnOfUnknownOptions } from '../../../dist/runtime/schema.js';
import { watching } from '../../support/awkward.js';
import { randomGaussians } from '../../support/gaussians.js';
import { vertexElement, writePly } from '../../support/ply.js';
import { Builder } from '../gltf/builder.js';

const gaussians = randomGaussians(5, 1);
const ply = writePly([vertexElement(gaussians)]);
const file = new Builder();
const glb = file.show({ attributes: { POSITION: file.dense('VEC3', new Float32Array(9), { bounds: true }) } }).glb();

const ENTRIES = {
  loadSplats: [loadSplats, ply],
  'loadSplats in a worker': [(source, options) => loadSplats(source, { ...options, worker: true }), ply],
  readGaussians: [readGaussians, ply],
  streamGaussians: [(source, options) => streamGaussians(source, options).next(), ply],
  encodeSplats: [encodeSplats, gaussians],
  decodeSplats: [decodeSplats, await encodeSplats(gaussians)],
  inspect: [inspect, ply],
  loadGltf: [loadGltf, glb],
  SplatLoader: [(source, options) => new SplatLoader().setOptions(options).parseAsync(source), ply],
};

for (const [name, [load, source]] of Object.entries(ENTRIES)) {
  test(`${name} names an unknown key and the nearest real one, and goes on even under strict`, async () => {
    const warningsOf = async (options) => (await watching(load, source, { strict: true, ...options })).warnings;
    assert.deepEqual(await warningsOf({ limit: { splats: 1 } }), [
      'unknown-option: The option "limit" is not known, and was ignored. Did you mean "limits"?',
    ]);
    assert.match(String(await warningsOf({ limits: 1 })), /^unknown-option: .*"limits".*must be an object/);
    assert.deepEqual(await warningsOf({ limits: { splats: 5 }, unset: undefined }), []);
  });
}

test('a key in another letter case is named, and has no effect', async () => {
  const { result, warnings } = await watching(loadSplats, ply, { maxSHDegree: 0 });
  assert.equal(result.shDegree, 1);
  assert.match(String(warnings), /"maxSHDegree".*"maxShDegree"/);
});

test("another function's option is answered with those that apply", async () => {
  const { warnings } = await watching(readGaussians, ply, { format: 'tight' });
  assert.match(String(warnings), /"format".*Those that apply here are signal, limits, /);
});

test('the warning comes before a failure that it may explain', async () => {
  const messages = [];
  const options = { tpye: 'splat', typ: 'splat', onWarning: ({ message }) => messages.push(message) };
  await assert.rejects(loadSplats(new Uint8Array(32), options), { code: 'unknown-type' });
  assert.equal(messages.length, 2);
  for (const message of messages) assert.match(message, /Did you mean "type"/);
});

test('inspect lists it as a warning, and toGlb tells the listener of its load', async () => {
  const { problems } = await inspect(ply, { measureLos: false, strict: true });
  assert.deepEqual(
    problems.map(({ severity, code }) => [severity, code]),
    [['warning', 'unknown-option']],
  );
  const { result, warnings } = await watching(loadGltf, glb);
  await result.toGlb({ spares: true });
  assert.match(String(warnings), /"spares".*"sparse"/);
});

test('a nested key is named with its path, as text', async () => {
  const messages = [];
  await warnOfUnknownOptions({ 'ma\x1bx': 1 }, ['min', 'max'], ({ message }) => messages.push(message), 'crop');
  assert.deepEqual(messages, ['The option "crop.ma\ufffdx" is not known, and was ignored. Did you mean "crop.max"?']);
});
