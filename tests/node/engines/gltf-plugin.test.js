import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { AssetError } from 'splatpack';
import { GLTFAccessorPlugin } from 'splatpack/three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { edgeCase } from '../gltf/builder.js';

// three's FileLoader reports progress with a class that only browsers have.
globalThis.ProgressEvent ??= Event;

const plugged = (options) => new GLTFLoader().register((parser) => new GLTFAccessorPlugin(parser, options));
const parse = (loader, name) => loader.parseAsync(new Uint8Array(readFileSync(edgeCase(name))).buffer, '');

async function valuesOf({ parser }, index) {
  const attribute = await parser.getDependency('accessor', index);
  const { count, itemSize } = attribute;
  return Array.from({ length: count * itemSize }, (_, i) =>
    attribute.getComponent(Math.floor(i / itemSize), i % itemSize),
  );
}

describe('the GLTFLoader plugin', () => {
  const expected = () => Object.entries(JSON.parse(readFileSync(edgeCase('expected.json'), 'utf8')));

  test("gives the right values for every edge case, with three's meshopt decoder or without", async () => {
    const valid = expected().filter(([, { floats }]) => floats);
    assert.ok(valid.length >= 19);
    for (const loader of [plugged(), plugged().setMeshoptDecoder(MeshoptDecoder)]) {
      for (const [name, { accessor, floats }] of valid) {
        assert.deepEqual(await valuesOf(await parse(loader, name), accessor), floats, name);
      }
    }
  });

  test('refuses a broken accessor with its path', async () => {
    const codes = {
      'bad-index-past-count.glb': 'sparse-index-out-of-range',
      'bad-values-view-short.glb': 'view-too-short',
      'bad-base-view-short.glb': 'view-too-short',
    };
    for (const [name, code] of Object.entries(codes)) {
      await assert.rejects(parse(plugged(), name), { name: AssetError.name, code, path: /^\/accessors\/0/ });
    }
  });

  test('passes on warnings, and strict', async () => {
    const codes = [];
    await parse(plugged({ onWarning: ({ code }) => codes.push(code) }), 'bad-unsorted.glb');
    assert.ok(codes.includes('sparse-unsorted'));
    await assert.rejects(parse(plugged({ strict: true }), 'bad-unsorted.glb'), { code: 'sparse-unsorted' });
  });

  /** Two interleaved VEC2 accessors of two elements. The second starts in the middle of a stride. */
  function interleaved(byteOffset) {
    const data = Buffer.from(Float32Array.from({ length: 12 }, (_, i) => i).buffer);
    const accessor = { bufferView: 0, componentType: 5126, count: 2, type: 'VEC2' };
    return {
      asset: { version: '2.0' },
      scenes: [{}],
      buffers: [{ byteLength: 48, uri: `data:application/octet-stream;base64,${data.toString('base64')}` }],
      bufferViews: [{ buffer: 0, byteLength: 48, byteStride: 16 }],
      accessors: [accessor, { ...accessor, byteOffset }],
    };
  }

  test('leaves interleaved what three reads well', async () => {
    const gltf = await plugged().parseAsync(interleaved(8), '');
    assert.deepEqual(await valuesOf(gltf, 1), [2, 3, 6, 7]);
    assert.ok((await gltf.parser.getDependency('accessor', 1)).isInterleavedBufferAttribute);
  });

  test("reads an element that straddles two strides, and leaves the caller's JSON as it was", async () => {
    const json = interleaved(12);
    assert.deepEqual(await valuesOf(await plugged().parseAsync(json, ''), 1), [3, 4, 7, 8]);
    assert.deepEqual(json, interleaved(12));
  });
});
