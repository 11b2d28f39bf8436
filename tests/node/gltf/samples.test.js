import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { loadGltf } from 'splatpack';
import { needsData } from '../../support/data.js';
import { bytesOf } from './builder.js';
import {
  readableSamples,
  readWithLoadersGl,
  readWithTransform,
  samplePath,
  UNREADABLE,
  validatorErrors,
} from './peers.js';

const arraysOf = (gltf) => (gltf.json.accessors ?? []).map((_, index) => gltf.accessor(index).array);
const same = (a, b) => a.constructor === b?.constructor && bytesOf(a).equals(bytesOf(b));

const upTo = (last, first = 1) => Array.from({ length: last - first + 1 }, (_, i) => first + i);

/** Neither peer skips the padding of a matrix's columns. These are the values by the specification. */
const PEER_FAULTS = {
  'edge-cases/mat3-i16-padded-sparse.glb 1': [...Array(9).fill(0), ...upTo(18, 10)],
  'edge-cases/mat3-u8-padded-dense.glb 1': upTo(18),
  'validator/accessor_data/get_elements_matrix.gltf 0': [1, 2, -3, -4, 5, 6, -7, -8],
  'validator/accessor_data/get_elements_matrix.gltf 2': upTo(18),
  'validator/accessor_data/get_elements_matrix.gltf 3': upTo(6).flatMap((i) => [3 * i, 3 * i - 1, 3 * i - 2]),
};

const verdicts = {};
function errorsOf(path) {
  verdicts[path] ??= validatorErrors(readFileSync(path), path);
  return verdicts[path];
}

describe('the sample files', needsData(), () => {
  test('every accessor equals that of glTF-Transform or loaders.gl', async () => {
    const differing = [];
    let compared = 0;
    for (const name of readableSamples()) {
      const path = samplePath(name);
      const ours = arraysOf(await loadGltf(path));
      // A peer that cannot read a file at all agrees with nothing in it.
      const first = await readWithTransform(path).catch(() => []);
      let second;
      for (const [index, array] of ours.entries()) {
        compared++;
        const known = PEER_FAULTS[`${name} ${index}`];
        if (known) assert.deepEqual([...array], known, name);
        if (known || same(array, first[index])) continue;
        second ??= await readWithLoadersGl(path).catch(() => []);
        if (!same(array, second[index])) differing.push(`${name} ${index}`);
      }
    }
    assert.deepEqual(differing, []);
    assert.ok(compared > 500);
  });

  test('one whose data is unreadable is refused, with the place', async () => {
    for (const [name, [code, path]] of Object.entries(UNREADABLE)) {
      await assert.rejects(loadGltf(samplePath(name)), { name: 'AssetError', code, path }, name);
    }
  });

  test('one warns, and strict refuses it, exactly when the Khronos validator finds an error', async () => {
    // The validator cannot decode Draco, so it misses that this file's counts differ from its stream's.
    const unseen = 'khronos/CesiumMilkTruck-Draco/CesiumMilkTruck.gltf';
    for (const name of readableSamples()) {
      const path = samplePath(name);
      const isInvalid = (await errorsOf(path)).length > 0 || name === unseen;
      const warnings = [];
      await loadGltf(path, { onWarning: (warning) => warnings.push(warning) });
      assert.equal(warnings.length > 0, isInvalid, `${name}: ${warnings[0]?.message}`);
      const strict = loadGltf(path, { strict: true });
      await (isInvalid ? assert.rejects(strict, { name: 'AssetError', code: warnings[0].code }, name) : strict);
    }
  });

  test('toGlb keeps every value and image, needs no decoder, and adds no validator error', async () => {
    for (const name of readableSamples()) {
      const path = samplePath(name);
      const gltf = await loadGltf(path);
      const allowed = await errorsOf(path);
      const plain = await gltf.toGlb();
      const sparse = await gltf.toGlb({ sparse: true });
      assert.ok(sparse.length <= plain.length, `${name}: ${sparse.length} > ${plain.length}`);
      assert.doesNotMatch(JSON.stringify((await loadGltf(plain)).json), /"sparse":|_meshopt_|_draco_/, name);
      for (const glb of Buffer.compare(plain, sparse) === 0 ? [plain] : [plain, sparse]) {
        const again = await loadGltf(glb);
        assert.deepEqual(arraysOf(again), arraysOf(gltf), name);
        assert.deepEqual(again.images, gltf.images, name);
        const added = (await validatorErrors(glb)).filter((code) => !allowed.includes(code));
        assert.deepEqual(added, [], name);
      }
    }
  });

  test('images come with their bytes and type, from Unicode and percent-encoded URIs', async () => {
    const unicode = await loadGltf(samplePath('gltf-transform/unicode/Unicode ❤♻ Test.gltf'));
    assert.ok(
      readFileSync(samplePath('gltf-transform/unicode/Unicode ❤♻ Texture.png')).equals(unicode.images[0].bytes),
    );
    const spaces = await loadGltf(samplePath('khronos/Box With Spaces/Box With Spaces.gltf'));
    assert.deepEqual(
      spaces.images.map(({ mimeType }) => mimeType),
      ['image/png', 'image/png', 'image/png'],
    );
    assert.equal((await loadGltf(samplePath('khronos/CesiumMan/CesiumMan.glb'))).images[0].mimeType, 'image/jpeg');
  });

  test('an attribute outside a Draco stream is resolved by itself', async () => {
    const path = samplePath('gltf-transform/DracoSparseMesh.gltf');
    const plain = (await loadGltf(path)).meshes[0].primitives[0].attributes;
    assert.deepEqual(plain.JOINTS_0.array, new Uint16Array(62 * 4));

    const json = JSON.parse(readFileSync(path, 'utf8'));
    const bytes = Buffer.concat([
      bytesOf(Uint32Array.of(5)),
      bytesOf(Uint16Array.of(1, 2, 3, 4)),
      bytesOf(Float32Array.of(7, 8, 9)),
    ]);
    const buffer = json.buffers.push({ byteLength: 24, uri: `data:;base64,${bytes.toString('base64')}` }) - 1;
    const bufferView = json.bufferViews.push({ buffer, byteLength: 24 }) - 1;
    const at = (byteOffset) => ({
      count: 1,
      indices: { bufferView, componentType: 5125 },
      values: { bufferView, byteOffset },
    });
    json.accessors[6].sparse = at(4);
    json.accessors[1].sparse = at(12);
    const gltf = await loadGltf(Buffer.from(JSON.stringify(json)), {
      resolve: (uri) => samplePath(`gltf-transform/${uri}`),
    });
    const { JOINTS_0, POSITION } = gltf.meshes[0].primitives[0].attributes;
    assert.deepEqual([...JOINTS_0.array], [...plain.JOINTS_0.array].toSpliced(20, 4, 1, 2, 3, 4));
    assert.deepEqual([...POSITION.array], [...plain.POSITION.array].toSpliced(15, 3, 7, 8, 9));
  });

  test('meshopt samples cover both extensions and every mode and filter', async () => {
    const kinds = new Set();
    for (const name of ['khronos/MeshoptCubeTest/MeshoptCubeTest.gltf', 'gltf-transform/BoxMeshopt.glb']) {
      for (const view of (await loadGltf(samplePath(name))).json.bufferViews) {
        for (const [extension, { mode, filter }] of Object.entries(view.extensions ?? {}))
          kinds.add(extension).add(mode).add(filter);
      }
    }
    const wanted =
      'EXT_meshopt_compression KHR_meshopt_compression ATTRIBUTES TRIANGLES INDICES OCTAHEDRAL QUATERNION EXPONENTIAL COLOR';
    assert.deepEqual(
      wanted.split(' ').filter((kind) => !kinds.has(kind)),
      [],
    );
  });
});
