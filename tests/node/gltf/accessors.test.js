import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { loadGltf } from 'splatpack';
import { seededRandom } from '../../support/random.js';
import { ARRAYS, Builder, bytesOf, COMPONENTS, edgeCase } from './builder.js';

const expected = JSON.parse(readFileSync(edgeCase('expected.json'), 'utf8'));

test('each edge case has its expected values', async () => {
  for (const [name, { accessor, floats }] of Object.entries(expected)) {
    if (!floats) continue;
    const gltf = await loadGltf(edgeCase(name), { dequantize: true });
    assert.deepEqual([...gltf.accessor(accessor).array], floats.map(Math.fround), name);
  }
});

test('a sparse accessor leaves the input, and others on its view, untouched', async () => {
  const bytes = new Uint8Array(readFileSync(edgeCase('shared-base.glb')));
  const before = bytes.slice();
  const gltf = await loadGltf(bytes);
  assert.notDeepEqual(gltf.accessor(1).array, gltf.accessor(0).array);
  assert.deepEqual([...gltf.accessor(0).array], expected['shared-base.glb'].floats);
  assert.deepEqual(bytes, before);
});

test('a short view or an index past the count is refused with the path and both numbers', async () => {
  for (const [name, code, path, message] of [
    ['bad-index-past-count', 'sparse-index-out-of-range', '/accessors/0/sparse/indices', /index 6.* 6 elements/],
    ['bad-base-view-short', 'view-too-short', '/accessors/0', /72 bytes.* 60/],
    ['bad-values-view-short', 'view-too-short', '/accessors/0/sparse/values', /24 bytes.* 12/],
  ]) {
    await assert.rejects(loadGltf(edgeCase(`${name}.glb`)), { name: 'AssetError', code, path, message });
  }
});

test('each fault of a sparse accessor has its own code and path', async () => {
  for (const [spoil, code, path] of [
    [(a) => Object.assign(a, { componentType: 5124 }), 'unsupported-component-type', 'componentType'],
    [(a) => Object.assign(a, { type: 'VEC5' }), 'unsupported-element-type', 'type'],
    [(a) => Object.assign(a, { count: 1.5 }), 'invalid-property', 'count'],
    [
      (a) => Object.assign(a.sparse.indices, { componentType: 5122 }),
      'unsupported-index-type',
      'sparse/indices/componentType',
    ],
    [(a) => delete a.sparse.indices.componentType, 'missing-index-type', 'sparse/indices/componentType'],
    [(a) => Object.assign(a.sparse.indices, { byteOffset: 2 }), 'view-too-short', 'sparse/indices'],
    [(a) => Object.assign(a.sparse.values, { bufferView: 9 }), 'invalid-reference', 'sparse/values/bufferView'],
    [(a) => delete a.sparse.values, 'missing-property', 'sparse/values'],
  ]) {
    const file = new Builder();
    spoil(file.json.accessors[file.sparse('SCALAR', Float32Array.of(0, 5, 0))]);
    await assert.rejects(loadGltf(file.glb()), { name: 'AssetError', code, path: `/accessors/0/${path}` });
  }
});

test('unsorted sparse indices apply in file order with a warning, and strict refuses them', async () => {
  const file = new Builder();
  const sparse = file.overrides(Uint8Array.of(3, 1, 3, 0), Int16Array.of(10, 20, 30, 40));
  file.json.accessors.push({ type: 'SCALAR', componentType: 5122, count: 5, sparse });
  const codes = [];
  const gltf = await loadGltf(file.glb(), { onWarning: ({ code }) => codes.push(code) });
  assert.deepEqual(gltf.accessor(0).array, Int16Array.of(40, 20, 0, 30, 0));
  assert.deepEqual(gltf.sparse(0), { indices: Uint8Array.of(0, 1, 3), values: Int16Array.of(40, 20, 30), base: null });
  assert.deepEqual(codes, ['sparse-unsorted']);
  await assert.rejects(loadGltf(edgeCase('bad-unsorted.glb'), { strict: true }), { code: 'sparse-unsorted' });
});

test('8-bit sparse indices do not wrap: an override at 3 leaves element 259 alone', async () => {
  const file = new Builder();
  file.dense('SCALAR', new Float32Array(300).fill(1), { sparse: file.overrides(Uint8Array.of(3), Float32Array.of(9)) });
  assert.deepEqual((await loadGltf(file.glb())).accessor(0).array, new Float32Array(300).fill(1).with(3, 9));
});

test('one accessor serves as both POSITION and NORMAL', async () => {
  const file = new Builder();
  const data = Float32Array.of(0, 0, 1, 0, 1, 0, 0, 0, 1);
  const index = file.sparse('VEC3', data, { base: data.with(4, 0).with(5, 1), bounds: true });
  const gltf = await loadGltf(file.show({ attributes: { POSITION: index, NORMAL: index } }).glb());
  const { POSITION, NORMAL } = gltf.meshes[0].primitives[0].attributes;
  assert.deepEqual([POSITION.array, NORMAL.array], [data, data]);
});

test('dequantize gives floats for normalised and quantized data, but not for indices, joints or IDs', async () => {
  const file = new Builder();
  const attributes = {
    POSITION: file.dense('VEC3', Int16Array.of(-7, 8, 9)),
    COLOR_0: file.dense('VEC4', Uint8Array.of(255, 51, 0, 255), { normalized: true }),
    JOINTS_0: file.dense('VEC4', Uint8Array.of(1, 2, 3, 4)),
    _ID: file.dense('SCALAR', Uint16Array.of(600)),
  };
  const glb = file.show({ mode: 0, attributes, indices: file.dense('SCALAR', Uint8Array.of(0)) }).glb();
  const [primitive] = (await loadGltf(glb, { dequantize: true })).meshes[0].primitives;
  assert.deepEqual(
    [...Object.values(primitive.attributes), primitive.indices].map(({ array }) => array),
    [
      Float32Array.of(-7, 8, 9),
      Float32Array.of(1, 0.2, 0, 1),
      Uint8Array.of(1, 2, 3, 4),
      Uint16Array.of(600),
      Uint8Array.of(0),
    ],
  );
  const color = { count: 1, type: 'VEC4' };
  assert.deepEqual(primitive.attributes.COLOR_0, {
    ...color,
    array: Float32Array.of(1, 0.2, 0, 1),
    componentType: 5126,
    normalized: false,
  });
  assert.deepEqual((await loadGltf(glb)).accessor(1), {
    ...color,
    array: Uint8Array.of(255, 51, 0, 255),
    componentType: 5121,
    normalized: true,
  });
});

test('a tightly packed accessor is a view of the input, and a copy where that is misaligned', async () => {
  const file = new Builder();
  file.dense('VEC2', Float32Array.of(1, 2, 3, 4));
  const glb = file.glb();
  const gltf = await loadGltf(glb);
  assert.equal(gltf.accessor(0).array.buffer, glb.buffer);
  assert.equal(gltf.accessor(0), gltf.accessor(0));
  assert.equal(gltf.sparse(0), null);
  assert.throws(() => gltf.accessor(1), TypeError);
  const shifted = Uint8Array.of(0, ...glb).subarray(1);
  assert.deepEqual((await loadGltf(shifted)).accessor(0).array, Float32Array.of(1, 2, 3, 4));
});

/** Lays elements out as a file does, with noise in every gap, and ends at the last byte of data. */
function layOut(elements, { offset, stride, columns, columnBytes, columnStride }, noise) {
  const bytes = noise(offset + (elements.length - 1) * stride + (columns - 1) * columnStride + columnBytes);
  elements.forEach((element, i) => {
    for (let c = 0; c < columns; c++) {
      bytes.set(element.subarray(c * columnBytes, (c + 1) * columnBytes), offset + i * stride + c * columnStride);
    }
  });
  return bytes;
}

test('every type, stride, offset, index type and base reads back byte for byte, before and after toGlb', async () => {
  const random = seededRandom(7);
  const below = (limit) => Math.floor(random() * limit);
  const noise = (length) => new Uint8Array(length).map(() => below(256));
  const file = new Builder();
  const wanted = [];
  function add(componentType, type, indexType, base, count) {
    const size = ARRAYS[componentType].BYTES_PER_ELEMENT;
    const columns = type.startsWith('MAT') ? Number(type[3]) : 1;
    const columnBytes = (COMPONENTS[type] / columns) * size;
    const columnStride = columns > 1 ? Math.ceil(columnBytes / 4) * 4 : columnBytes;
    const tight = { columns, columnBytes, columnStride, stride: columns * columnStride };
    const place = (elements, layout, json) => {
      const byteOffset = 4 * below(4);
      return { bufferView: file.view(layOut(elements, { ...layout, offset: byteOffset }, noise), json), byteOffset };
    };
    const elements = Array.from({ length: count }, () =>
      base === 'zeros' ? new Uint8Array(columns * columnBytes) : noise(columns * columnBytes),
    );
    const byteStride = Math.ceil(tight.stride / 4) * 4 + 4 * below(4);
    const accessor = { componentType, type, count };
    if (base === 'tight') Object.assign(accessor, place(elements, tight));
    if (base === 'strided') Object.assign(accessor, place(elements, { ...tight, stride: byteStride }, { byteStride }));
    if (indexType) {
      const reach = Math.min(count, 256 ** ARRAYS[indexType].BYTES_PER_ELEMENT);
      const indices = [...Array(reach).keys()].filter((i) => i === reach - 1 || random() < 0.3);
      for (const index of indices) elements[index] = noise(columns * columnBytes);
      const byteOffset = 4 * below(3);
      const bufferView = file.view(Buffer.concat([noise(byteOffset), bytesOf(ARRAYS[indexType].from(indices))]));
      const values = place(
        indices.map((index) => elements[index]),
        tight,
      );
      accessor.sparse = {
        count: indices.length,
        indices: { bufferView, byteOffset, componentType: indexType },
        values,
      };
    }
    file.json.accessors.push(accessor);
    wanted.push(Buffer.concat(elements));
  }
  for (const componentType of Object.keys(ARRAYS).map(Number)) {
    for (const type of Object.keys(COMPONENTS)) {
      for (const indexType of [undefined, 5121, 5123, 5125]) {
        for (const base of ['zeros', 'tight', 'strided'])
          add(componentType, type, indexType, base, 1 + below(random() < 0.1 ? 400 : 9));
      }
    }
  }
  // Long enough to pass through the heap in several windows.
  add(5126, 'VEC3', 5123, 'zeros', 25_000);
  add(5122, 'MAT3', 5123, 'strided', 12_000);
  add(5121, 'SCALAR', 5125, 'tight', 120_000);

  const gltf = await loadGltf(file.glb());
  for (const loaded of [gltf, await loadGltf(await gltf.toGlb()), await loadGltf(await gltf.toGlb({ sparse: true }))]) {
    file.json.accessors.forEach((json, index) => {
      const { array } = loaded.accessor(index);
      assert.ok(
        array instanceof ARRAYS[json.componentType] && bytesOf(array).equals(wanted[index]),
        JSON.stringify(json),
      );
    });
  }
});

test('large sparse accessors over zeros, read one after another, hold nothing of each other', async () => {
  const random = seededRandom(5);
  const file = new Builder();
  const arrays = [
    ['VEC3', Float32Array, 40_000, 0.6],
    ['SCALAR', Uint8Array, 200_000, 0.3],
    ['VEC3', Int16Array, 100_000, 0.01],
    ['VEC3', Float32Array, 40_000, 0.01],
  ].map(([type, Type, count, density]) => {
    const array = new Type(count * COMPONENTS[type]).map(() => (random() < density ? 1 + 100 * random() : 0));
    file.sparse(type, array);
    return array;
  });
  // Past 16 MiB an array is made piece by piece.
  const count = 2 ** 22 + 1;
  const sparse = file.overrides(Uint32Array.of(3, count - 1), Float32Array.of(7, 8));
  file.json.accessors.push({ type: 'SCALAR', componentType: 5126, count, sparse });
  arrays.push(Object.assign(new Float32Array(count), { 3: 7, [count - 1]: 8 }));
  const gltf = await loadGltf(file.glb());
  const read = arrays.map((_, index) => gltf.accessor(index).array);
  for (const [index, array] of arrays.entries()) assert.ok(bytesOf(array).equals(bytesOf(read[index])), `${index}`);
});
