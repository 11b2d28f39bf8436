import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { AssetError, loadGltf } from 'splatpack';
import { inspectGltf } from '../../../dist/gltf/api/inspect.js';
import { withInput } from '../../../dist/runtime/input.js';
import { needsData } from '../../support/data.js';
import { dracoGlb } from '../../support/draco.js';
import { wavingStrip } from '../../support/models.js';
import { seededRandom } from '../../support/random.js';
import { Builder, edgeCase, packGlb } from './builder.js';
import { samplePath } from './peers.js';

const POINTS = Float32Array.from({ length: 90 }, (_, i) => (i % 7) - 1 / 3);
const asset = { version: '2.0' };
const fromJson = (json, options) => loadGltf(Buffer.from(JSON.stringify({ asset, ...json })), options);
const refuses = (loading, code, path) => assert.rejects(loading, { name: 'AssetError', code, ...(path && { path }) });

function triangles() {
  const file = new Builder();
  return file.show({ attributes: { POSITION: file.dense('VEC3', POINTS, { bounds: true }) } });
}

test('a file reads the same however it was saved or delivered', async () => {
  const text = triangles().text();
  const glb = triangles().glb();
  const sources = {
    'a BOM and CRLF': `\ufeff${JSON.stringify(JSON.parse(text), null, 2).replaceAll('\n', '\r\n')}`,
    'integers as 3.0': text.replace(/("(count|byteLength|bufferView|componentType|POSITION|mesh)":\d+)/g, '$1.0'),
    'integers as 3e1': text.replace('"count":30', '"count":3e1'),
    'escapes in a data URI': text.replaceAll('/', '\\/').replaceAll('+', '\\u002B'),
    'wrapped base64': text.replace(/base64,.{76}/, '$&\\r\\n'),
    'BASE64 in capitals': text.replace(';base64,', ';BASE64,'),
    'base64 made piece by piece': triangles().text(
      `data:;base64,${[[0, 100], [100]].map((range) => triangles().bin.toString('base64', ...range)).join('')}`,
    ),
    'spaces round a URI': text.replace(/"(data:.*?)"/, '" $1\\n"'),
    'a name cut in the middle of an emoji': text.replace('"mesh":0', `"mesh":0,"name":${JSON.stringify('😀'[0])}`),
    'an empty URI for the binary chunk': packGlb(triangles().text(''), triangles().bin),
    'a repeated key': text.replace('"count":30', '"count":999,"count":30'),
    'a number past 64 bits': text.replace('{', `{"extras":[${'9'.repeat(40)}],`),
    'null for an absent property': text.replace('"mesh":0', '"mesh":0,"skin":null,"children":null,"matrix":null'),
    'a percent-encoded data URI': triangles().text(`data:,${triangles().bin.toString('hex').replace(/../g, '%$&')}`),
    'a GLB padded with NULs': packGlb(`${text}\0\0\0`),
    'a Blob': new Blob([glb]),
    'a byte at a time': (async function* () {
      for (const byte of glb) yield Uint8Array.of(byte);
    })(),
  };
  for (const [name, source] of Object.entries(sources)) {
    const gltf = await loadGltf(typeof source === 'string' ? Buffer.from(source) : source);
    assert.deepEqual(gltf.meshes[gltf.nodes[0].mesh].primitives[0].attributes.POSITION.array, POINTS, name);
  }
});

test('what is not glTF 2 is refused with the cause', async () => {
  const load = (text) => loadGltf(Buffer.from(text, 'latin1'));
  await refuses(load('<!DOCTYPE html><p>Not found'), 'not-an-asset');
  await refuses(load('ply\nformat ascii 1.0\n'), 'wrong-type');
  await refuses(load('{"means": {}}'), 'wrong-type');
  await refuses(load('{"asset": {"generator": "x"}, "means": {}}'), 'wrong-type');
  await refuses(load('{"asset": {"generator": "x"}, "tree": {}}'), 'wrong-type');
  await refuses(load('solid cube'), 'unknown-type');
  await refuses(load('{"asset": {"version": "1.0"}}'), 'unsupported-version');
  await refuses(load('{"asset": {"version": "2.0"},}'), 'invalid-json');
  await assert.rejects(load('{"asset": {"version": "2.0", "copyright": "\xa9"}}'), { message: /UTF-8/ });
  await assert.rejects(load('{"asset": {"version": "2.0"}, "extras": 1e999}'), { message: /number .* too large/ });
  await refuses(loadGltf(triangles().glb().subarray(0, -4)), 'truncated');
});

test('a required extension is refused by name only if it may change the data', async () => {
  const requiring = (name, json, options) => fromJson({ extensionsRequired: [name], ...json }, options);
  const on = { extensions: { ACME_x: {} } };
  await assert.rejects(requiring('ACME_x'), { code: 'unsupported-extension', message: /ACME_x/ });
  await refuses(requiring('ACME_x', { buffers: [{ byteLength: 4, ...on }], nodes: [on] }), 'unsupported-extension');
  await refuses(
    requiring('ACME_x', { meshes: [{ primitives: [{ attributes: {}, ...on }] }] }),
    'unsupported-extension',
  );
  await requiring('ACME_x', { materials: [on] });
  await requiring('ACME_x', { materials: [{ normalTexture: { index: 0, ...on } }] });
  await requiring('ACME_x', {}, { extensions: ['ACME_x'] });
  await requiring('KHR_texture_basisu');
  await requiring('KHR_materials_of_the_future');
});

test("companions load from the file's folder, and from nowhere else", async (t) => {
  const top = mkdtempSync(join(tmpdir(), 'gltf-'));
  t.after(() => rmSync(top, { recursive: true }));
  mkdirSync(join(top, 'model'));
  for (const name of ['outside.bin', 'model/é 1.bin']) writeFileSync(join(top, name), triangles().bin);
  writeFileSync(join(top, 'model/pointer.bin'), 'version https://git-lfs.github.com/spec/v1\n');
  const load = (uri, options, images) => {
    writeFileSync(join(top, 'model/a.gltf'), JSON.stringify({ ...JSON.parse(triangles().text(uri)), images }));
    return loadGltf(join(top, 'model/a.gltf'), options);
  };
  for (const uri of ['é 1.bin', '%C3%A9%201.bin', ' é 1.\r\nbin '])
    assert.deepEqual((await load(uri)).accessor(0).array, POINTS);
  for (const uri of ['../outside.bin', '%2e%2e/outside.bin', join(top, 'outside.bin')]) {
    await refuses(load(uri), 'uri-forbidden', '/buffers/0/uri');
  }
  await load('../outside.bin', { root: top });
  await refuses(load('pointer.bin'), 'not-an-asset', '/buffers/0/uri');
  await refuses(loadGltf(Buffer.from(triangles().text('a.bin'))), 'companion-unavailable', '/buffers/0/uri');

  const codes = [];
  const images = [{ uri: '../outside.bin' }, { uri: 'missing.png' }];
  const gltf = await load(undefined, { onWarning: ({ code }) => codes.push(code) }, images);
  assert.deepEqual(
    [codes.sort(), gltf.images.map(({ bytes }) => bytes)],
    [
      ['read-failed', 'uri-forbidden'],
      [null, null],
    ],
  );
  await assert.rejects(load(undefined, { strict: true }, images), AssetError);
});

test('an image with a malformed or empty URI is a warning, and toGlb keeps the others', async () => {
  const file = triangles();
  const picture = Uint8Array.of(0xff, 0xd8, 0xff, 0xe0);
  file.json.images = [{ uri: 'data:image/png;base64,[object Blob]' }, { uri: '', bufferView: file.view(picture) }];
  const paths = [];
  const gltf = await loadGltf(file.glb(), { onWarning: ({ path }) => paths.push(path) });
  assert.deepEqual(paths, ['/images/0/uri', '/images/1/uri']);
  for (const { images, json } of [gltf, await loadGltf(await gltf.toGlb())]) {
    assert.deepEqual([images[0].bytes, images[1].bytes, json.bufferViews.length], [null, picture, 2]);
  }
});

test('node cycles are refused, and a chain deeper than any stack loads', async () => {
  await refuses(fromJson({ nodes: [{ children: [0] }] }), 'node-cycle', '/nodes/0');
  await refuses(fromJson({ nodes: [{}, { children: [2] }, { children: [0, 1] }] }), 'node-cycle');
  await refuses(fromJson({ nodes: [{ children: [2] }, { children: [2] }, {}] }), 'node-cycle', '/nodes/1/children/0');
  const nodes = Array.from({ length: 30_000 }, (_, i) => ({
    translation: [1, 0, 0],
    ...(i > 0 && { children: [i - 1] }),
  }));
  const gltf = await fromJson({ nodes });
  assert.deepEqual([gltf.nodes[0].worldMatrix[12], gltf.scene.nodes.length], [30_000, 30_000]);
});

test('deep JSON and huge declared sizes are refused before memory is taken', async () => {
  const nested = (depth) =>
    Buffer.from(`{"asset":{"version":"2.0"},"extras":${'['.repeat(depth - 1)}1${']'.repeat(depth - 1)}}`);
  await loadGltf(nested(256));
  await refuses(loadGltf(nested(257)), 'limit-exceeded');
  await refuses(loadGltf(nested(100_000)), 'limit-exceeded');
  await refuses(loadGltf(triangles().glb(), { limits: { jsonBytes: 100 } }), 'limit-exceeded');
  await refuses(loadGltf(triangles().glb(), { limits: { outputBytes: 359 } }), 'limit-exceeded');
  await refuses(
    fromJson({ accessors: [{ type: 'MAT4', componentType: 5126, count: 2 ** 53 }] }),
    'limit-exceeded',
    '/accessors/0',
  );
  const file = triangles();
  file.json.accessors[0].count = 2 ** 32 + 30;
  await refuses(loadGltf(file.glb()), 'view-too-short');

  const instances = { attributes: { _ID: 0 } };
  const zeros = { type: 'SCALAR', componentType: 5121, count: 2 ** 30 };
  await refuses(
    fromJson({ accessors: [zeros], nodes: [{ extensions: { EXT_mesh_gpu_instancing: instances } }] }),
    'limit-exceeded',
  );

  // Each node has matrices of its own: 64 bytes for each of its 100 instances.
  const crowd = (length) => ({
    accessors: [{ ...zeros, count: 100 }],
    nodes: Array(length).fill({ extensions: { EXT_mesh_gpu_instancing: instances } }),
  });
  await fromJson(crowd(3), { limits: { outputBytes: 20_000 } });
  await refuses(fromJson(crowd(4), { limits: { outputBytes: 20_000 } }), 'limit-exceeded');

  const bomb = { buffer: 0, byteLength: 4, byteStride: 256, count: 2 ** 24, mode: 'ATTRIBUTES' };
  const bufferViews = [{ buffer: 1, byteLength: 2 ** 32, extensions: { EXT_meshopt_compression: bomb } }];
  await refuses(
    fromJson({ buffers: [{ byteLength: 4, uri: 'data:,abcd' }, { byteLength: 2 ** 32 }], bufferViews }),
    'decode-failed',
  );
});

test("a meshopt view too large for the decoder's heap is refused, and leaves the decoder working", async () => {
  const file = new Builder();
  const byteLength = 2 ** 31;
  const stream = file.json.bufferViews[file.view(new Uint8Array(byteLength / 1024))];
  const extensions = { KHR_meshopt_compression: { ...stream, mode: 'ATTRIBUTES', byteStride: 4, count: 2 ** 29 } };
  const buffers = [{ byteLength: stream.byteLength }, { byteLength }];
  const glb = packGlb({ asset, buffers, bufferViews: [{ buffer: 1, byteLength, extensions }] }, file.bin);
  await refuses(loadGltf(glb), 'out-of-memory');
  await loadGltf(edgeCase('meshopt-KHR-sparse.glb'));
});

test('thousands of scenes, nodes and targets that share one long list cost no more than their JSON', async () => {
  const length = 20_000;
  const file = triangles();
  const [primitive] = file.json.meshes[0].primitives;
  primitive.attributes.JOINTS_0 = file.dense('VEC4', new Uint8Array(120));
  primitive.targets = Array(length).fill({});
  const children = Array.from({ length }, (_, i) => i + 1);
  file.json.nodes = [{ children }, ...children.map(() => ({ mesh: 0, skin: 0, weights: [] }))];
  file.json.skins = [{ joints: children }];
  file.json.scenes = Array(length).fill({ nodes: [0] });
  const { min, max } = file.json.accessors[0];
  assert.deepEqual((await loadGltf(file.glb())).bounds, { min, max });
});

test('a vertex index past the last vertex is refused, even as a sparse override', async () => {
  const file = triangles();
  file.json.meshes[0].primitives[0].indices = file.sparse('SCALAR', Uint16Array.of(0, 1, 30));
  await refuses(loadGltf(file.glb()), 'vertex-index-out-of-range', '/accessors/1');
});

test('an abort rejects with its reason, and concurrent loads do not mix', async () => {
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort('stop') };
  await assert.rejects(loadGltf(triangles().glb(), options), (reason) => reason === 'stop');
  const expected = Object.entries(JSON.parse(readFileSync(edgeCase('expected.json')))).filter(
    ([, { floats }]) => floats,
  );
  const all = await Promise.all(expected.map(([name]) => loadGltf(edgeCase(name), { dequantize: true })));
  for (const [i, [, { accessor, floats }]] of expected.entries()) {
    assert.deepEqual([...all[i].accessor(accessor).array], floats.map(Math.fround));
  }
});

const inspect = (bytes, warnings = []) =>
  withInput(bytes, { onWarning: (warning) => warnings.push(warning) }, inspectGltf);

test('inspection describes a file, and lists every problem where loading stops at the first', async () => {
  const file = triangles();
  file.sparse('SCALAR', Float32Array.of(0, 0, 4));
  const { type, counts, bounds, sparse, errors } = await inspect(file.glb());
  assert.deepEqual([type, counts.vertices, counts.triangles, counts.accessors, errors], ['glb', 30, 10, 2, []]);
  assert.deepEqual(bounds, { min: file.json.accessors[0].min, max: file.json.accessors[0].max });
  assert.deepEqual(sparse, [
    { accessor: 1, type: 'SCALAR', componentType: 5126, count: 3, sparseCount: 1, hasBase: false },
  ]);

  file.json.accessors[1].count = 2;
  file.dense('SCALAR', Float32Array.of(1), { count: 5 });
  file.dense('SCALAR', Float32Array.of(Number.NaN));
  file.json.nodes.push({ mesh: 7 });
  const warnings = [];
  const broken = await inspect(file.glb(), warnings);
  const codes = [...broken.errors, ...warnings].map(({ code }) => code);
  assert.deepEqual(codes, ['view-too-short', 'invalid-reference', 'sparse-index-out-of-range', 'non-finite-value']);
});

test('inspection does not walk broken meshes whose errors a full list leaves out', async () => {
  const extensions = { KHR_draco_mesh_compression: { bufferView: 0, attributes: {} } };
  const json = { asset, accessors: Array(1000).fill({}), meshes: [{ primitives: [{ extensions }] }, {}] };
  assert.equal((await inspect(packGlb(json))).errors.length, 1000);
});

/** Uses all that a load gives. The outcome must be a result or an AssetError. */
async function survives(bytes, what) {
  const limits = { outputBytes: 1 << 22 };
  const use = async () => {
    const gltf = await loadGltf(bytes, { limits, dequantize: true, checkValues: true });
    for (const index of (gltf.json.accessors ?? []).keys()) gltf.accessor(index) && gltf.sparse(index);
    const { meshes, animations, skins } = { ...gltf };
    for (const pose of animations.map((animation) => animation.sample(0.5)))
      for (const skin of skins) skin.jointMatrices(pose);
    for (const primitive of meshes.flatMap(({ primitives }) => primitives)) {
      for (const name of Object.keys(primitive.attributes)) primitive.morph([1, 1], name);
    }
    await gltf.toGlb({ sparse: true });
  };
  for (const work of [use, () => withInput(bytes, { limits }, inspectGltf)]) {
    await work().catch((error) =>
      assert.ok(error instanceof AssetError && error.code !== 'internal', `${what}: ${error.stack}`),
    );
  }
}

async function corruptAndTruncate(files, rounds) {
  const random = seededRandom(11);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const odd = [
    null,
    -1,
    0,
    1,
    2,
    3,
    0.5,
    5121,
    5126,
    2 ** 31,
    1e300,
    '',
    'MAT3',
    'SCALAR',
    true,
    [],
    [0],
    [null],
    {},
    undefined,
  ];
  const places = (holder) =>
    Object.entries(holder).flatMap(([key, value]) => [
      [holder, key],
      ...(value && typeof value === 'object' ? places(value) : []),
    ]);
  for (const [name, bytes] of Object.entries(files)) {
    const isGlb = bytes[0] === 0x67;
    const textEnd = isGlb ? 20 + Buffer.from(bytes).readUInt32LE(12) : bytes.length;
    const text = Buffer.from(bytes).toString('utf8', isGlb ? 20 : 0, textEnd);
    for (let round = 0; round < rounds; round++) {
      const at = Math.floor(random() * bytes.length);
      if (round % 4 === 0) await survives(bytes.subarray(0, at), `${name} cut at ${at}`);
      await survives(new Uint8Array(bytes).with(at, Math.floor(random() * 256)), `${name} changed at ${at}`);
      const json = JSON.parse(text);
      const [holder, key] = pick(places(json));
      holder[key] = pick(odd);
      await survives(
        packGlb(json, bytes.subarray(textEnd + 8)),
        `${name} with ${key} = ${JSON.stringify(holder[key])}`,
      );
    }
    assert.ok((await loadGltf(bytes)).accessor(0).count > 0);
  }
}

const ROUNDS = Number(process.env.CORRUPTION_ROUNDS ?? 60);

test('a truncated or corrupted file gives a result or an AssetError, and the next load works', async () => {
  const names = ['strided-base', 'sparse-indices', 'sparse-ibm-mat4', 'i16n-morph-zero-base', 'meshopt-KHR-sparse'];
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(edgeCase(`${name}.glb`))]));
  await corruptAndTruncate({ ...files, embedded: Buffer.from(triangles().text()) }, ROUNDS);
});

test('so does a corrupted Draco, skinned or animated file', () =>
  corruptAndTruncate({ draco: dracoGlb(), waving: wavingStrip().glb() }, ROUNDS));

test("so do others' files, when corrupted", needsData(), async () => {
  const files = {};
  for (const name of [
    'khronos/SimpleSkin/SimpleSkin',
    'blender-io/01_cs_morph/01_cs_morph',
    'blender-io/24_gpu_instancing/24_gpu_instancing',
  ]) {
    files[name] = await (await loadGltf(samplePath(`${name}.gltf`))).toGlb();
  }
  await corruptAndTruncate(files, ROUNDS);
});
