import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadGltf } from 'splatpack';
import { awkwardBytes } from '../../support/awkward.js';
import { seededRandom } from '../../support/random.js';
import { Builder, faceRig } from './builder.js';
import { validatorErrors } from './peers.js';

test('toGlb keeps names, extras and unknown extensions, with their indices still valid', async () => {
  const file = new Builder();
  const POSITION = file.sparse('VEC3', Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0), {
    bounds: true,
    name: 'Points',
    extras: { a: 1 },
  });
  const table = file.view(Uint8Array.of(1, 2, 3, 4, 5), { name: 'Table' });
  const shared = file.dense('SCALAR', Float32Array.of(6, 7));
  file.show({ attributes: { POSITION } }, { name: 'Head <b>', extras: { tags: ['é'] } });
  file.json.extensionsUsed = ['VRM', 'ACME_tables'];
  file.json.extensions = {
    VRM: { humanoid: { humanBones: [{ bone: 'head', node: 0 }] } },
    ACME_tables: { values: table, accessor: shared, source: { bufferView: file.json.accessors[shared].bufferView } },
  };
  const gltf = await loadGltf(Buffer.from(file.text()));
  for (const sparse of [false, true]) {
    const glb = await gltf.toGlb({ sparse });
    const again = await loadGltf(glb);
    for (const key of ['extensions', 'extensionsUsed', 'nodes', 'meshes'])
      assert.deepEqual(again.json[key], file.json[key]);
    const { ACME_tables: tables } = again.json.extensions;
    assert.deepEqual(
      [...again.bufferView(tables.values), again.json.bufferViews[tables.values].name],
      [1, 2, 3, 4, 5, 'Table'],
    );
    assert.deepEqual(
      new Float32Array(again.bufferView(tables.source.bufferView).slice().buffer),
      Float32Array.of(6, 7),
    );
    assert.deepEqual([again.json.accessors[0].name, again.json.accessors[0].extras], ['Points', { a: 1 }]);
    assert.deepEqual(await validatorErrors(glb), []);
  }
  assert.deepEqual(gltf.json, JSON.parse(file.text()));
});

test('toGlb keeps every digit of a number that a double would round', async () => {
  const numbers = '[9007199254740993,-1234567890123456789,3.14159265358979323846,1.2345678901234567890e-30,0.1,7]';
  const strings = String.raw`["1234567890123456789","\" 1234567890123456789","\\",1234567890123456789]`;
  const extras = `"extras":{"numbers":${numbers},"strings":${strings}}`;
  const file = new Builder();
  file.show({ attributes: { POSITION: file.sparse('VEC3', new Float32Array(9).fill(1, 3), { bounds: true }) } });
  // Draco's decoder adds an accessor to the second.
  const draco = Buffer.from(awkwardBytes('draco-no-indices.glb'));
  const text = draco.toString('utf8', 20, 20 + draco.readUInt32LE(12));
  const bin = draco.subarray(28 + draco.readUInt32LE(12));
  const uri = `data:application/octet-stream;base64,${bin.toString('base64')}`;
  const dracoText = JSON.stringify({ ...JSON.parse(text), buffers: [{ uri, byteLength: bin.length }] });
  for (const source of [file.text(), dracoText]) {
    const gltf = await loadGltf(Buffer.from(source.replace('{', `{${extras},`)));
    for (const sparse of [false, true]) assert.ok(Buffer.from(await gltf.toGlb({ sparse })).includes(extras));
  }
});

test('toGlb({ sparse: true }) stores sparse just the accessors that are smaller so', async () => {
  const rig = faceRig({ vertices: 2000, targets: 3, density: 0.05, random: seededRandom(2) });
  const plain = await (await loadGltf(rig)).toGlb();
  const sparse = await (await loadGltf(plain)).toGlb({ sparse: true });
  assert.ok(plain.length > 7 * 24_000 && sparse.length <= rig.length, `${plain.length}, ${sparse.length}`);
  const [before, after] = [await loadGltf(rig), await loadGltf(sparse)];
  for (const index of before.json.accessors.keys()) assert.deepEqual(after.sparse(index), before.sparse(index));
  assert.deepEqual(await validatorErrors(sparse), await validatorErrors(rig));
});

test('toGlb({ sparse: true }) keeps overrides over data that another accessor needs anyway', async () => {
  const file = new Builder();
  const base = Float32Array.from({ length: 900 }, (_, i) => i + 1);
  const { bufferView } = file.json.accessors[file.dense('VEC3', base)];
  file.sparse('VEC3', new Float32Array(900).with(4, -1), { bufferView });
  const gltf = await loadGltf(file.glb());
  const glb = await gltf.toGlb({ sparse: true });
  assert.ok(glb.length < 1.5 * base.byteLength);
  assert.deepEqual((await loadGltf(glb)).accessor(1), gltf.accessor(1));
});

test('toGlb replaces bounds that are not numbers', async () => {
  const file = new Builder();
  file.sparse('SCALAR', Float32Array.of(0, 5), { min: [{ toString: 1 }], max: ['5'] });
  const [{ min, max }] = (await loadGltf(await (await loadGltf(file.glb())).toGlb())).json.accessors;
  assert.deepEqual([min, max], [[0], [5]]);
});

test('toGlb pads vertices to 4 bytes, embeds images, and writes stored data even after dequantize', async () => {
  const file = new Builder();
  const colors = Uint8Array.of(0, 0, 0, 1, 2, 3, 4, 5, 6);
  const attributes = {
    POSITION: file.dense('VEC3', new Float32Array(9), { bounds: true }),
    COLOR_0: file.sparse('VEC3', colors, { normalized: true }),
  };
  const picture = Uint8Array.of(0xff, 0xd8, 0xff, 0xe0);
  file.show({ attributes }).json.images = [{ uri: 'really%20a%20jpeg.png' }];
  const gltf = await loadGltf(file.glb(), { dequantize: true, resolve: () => picture });
  const again = await loadGltf(await gltf.toGlb(), { strict: true });
  assert.deepEqual(again.accessor(1).array, colors);
  assert.equal(again.json.bufferViews[again.json.accessors[1].bufferView].byteStride, 4);
  assert.deepEqual(again.images, [{ name: '', bytes: picture, mimeType: 'image/jpeg' }]);
});
