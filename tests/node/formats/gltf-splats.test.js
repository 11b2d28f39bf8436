import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { MeshoptEncoder } from 'meshoptimizer';
import { readGaussians, writeSplats } from 'splatpack';
import { Matrix3, Matrix4, Quaternion, Vector3 } from 'three';
import { importPeer } from '../../peers/index.js';
import { jsonBytes } from '../../support/bytes.js';
import { dataPath, needsData } from '../../support/data.js';
import { assertClose, colorToward, covariance, randomGaussians, splatAt } from '../../support/gaussians.js';
import { SH_C0 } from '../../support/ply.js';
import { assertRefused, assertSameSplats, slice, withWarnings } from './support.js';

const NAME = 'KHR_gaussian_splatting';

/** A .gltf with a mesh for each scene of Gaussians. `edit(json, addView)` may change it. */
function gltfOf(scenes, edit = () => {}) {
  const json = { asset: { version: '2.0' }, extensionsUsed: [NAME], buffers: [], bufferViews: [], accessors: [] };
  const addView = (array) => {
    const { byteLength } = array;
    const uri = `data:application/octet-stream;base64,${Buffer.from(array.buffer, array.byteOffset, byteLength).toString('base64')}`;
    return json.bufferViews.push({ buffer: json.buffers.push({ byteLength, uri }) - 1, byteLength }) - 1;
  };
  json.meshes = scenes.map(({ count, shDegree, positions, rotations, scales, opacities, colors, sh }) => {
    const add = (array) => {
      const type = ['SCALAR', '', 'VEC3', 'VEC4'][array.length / count - 1];
      return json.accessors.push({ bufferView: addView(array), componentType: 5126, count, type }) - 1;
    };
    const arrays = {
      ROTATION: rotations,
      SCALE: scales,
      OPACITY: opacities,
      SH_DEGREE_0_COEF_0: colors.map((c) => (c - 0.5) / SH_C0),
    };
    for (let l = 1, k = 0; l <= shDegree; l++) {
      for (let n = 0; n <= 2 * l; n++, k++)
        arrays[`SH_DEGREE_${l}_COEF_${n}`] = sh.filter((_, i) => Math.floor((i % (sh.length / count)) / 3) === k);
    }
    const attributes = { POSITION: add(positions) };
    const extreme = (pick) => [0, 1, 2].map((axis) => pick(...positions.filter((_, i) => i % 3 === axis)));
    Object.assign(json.accessors.at(-1), { min: extreme(Math.min), max: extreme(Math.max) });
    for (const [name, array] of Object.entries(arrays)) attributes[`${NAME}:${name}`] = add(array);
    return {
      primitives: [
        { mode: 0, attributes, extensions: { [NAME]: { kernel: 'ellipse', colorSpace: 'srgb_rec709_display' } } },
      ],
    };
  });
  json.nodes = scenes.map((_, mesh) => ({ mesh }));
  edit(json, addView);
  json.scenes ??= [{ nodes: json.nodes.map((_, i) => i) }];
  return jsonBytes(json);
}

describe('glTF splats', () => {
  const scene = randomGaussians(301, 2);

  test('primitives of any degree join into one scene, in glTF axes', async () => {
    const parts = [0, 1, 3, 2].map((degree) => randomGaussians(degree === 1 ? 2100 : 7, degree, degree));
    for (const maxShDegree of [3, 2, 1]) {
      const joined = await readGaussians(gltfOf(parts), { strict: true, maxShDegree });
      assert.equal(joined.axes, 'LUF');
      let first = 0;
      for (const part of parts) {
        assertSameSplats(slice(joined, first, first + part.count), slice(part, 0, part.count, maxShDegree));
        first += part.count;
      }
    }
  });

  test('interleaved attributes read as separate ones do, in any order, with gaps, and under a sparse override', async () => {
    const interleave = (json, addView) => {
      const byteStride = 252;
      const rows = Buffer.alloc(8 + byteStride * json.accessors[0].count, 0xff);
      let byteOffset = 8;
      for (const accessor of json.accessors.toReversed()) {
        const bytes = Buffer.from(json.buffers[accessor.bufferView].uri.split(',')[1], 'base64');
        const size = bytes.length / accessor.count;
        for (let i = 0; i < accessor.count; i++)
          bytes.copy(rows, byteOffset + i * byteStride, i * size, (i + 1) * size);
        Object.assign(accessor, { byteOffset, bufferView: json.bufferViews.length });
        byteOffset += size;
      }
      // The last row ends with its last attribute.
      const view = addView(rows.subarray(0, rows.length - 8 - byteStride + byteOffset));
      json.bufferViews[view].byteStride = byteStride;
    };
    const override = (json, addView) => {
      const [indices, values] = [Uint32Array.of(5), Float32Array.of(0.125)].map((array) => ({
        bufferView: addView(array),
      }));
      const opacity = json.accessors.find(({ type }) => type === 'SCALAR');
      opacity.sparse = { count: 1, indices: { ...indices, componentType: 5125 }, values };
    };
    for (const degree of [0, 1, 3]) {
      const linear = randomGaussians(2103, degree);
      const logarithmic = { ...linear, scales: linear.scales.map(Math.log) };
      for (const [part, edit] of [[linear], [logarithmic], [linear, override]]) {
        const shared = gltfOf([part], (json, addView) => [interleave(json, addView), edit?.(json, addView)]);
        assert.deepEqual(await readGaussians(shared), await readGaussians(gltfOf([part], edit)));
      }
    }
  });

  test('comments and extras come back from a GLB, and other shapes of asset.extras are ignored', async () => {
    const metadata = { comments: ['scanned in 京都'], extras: { licence: 'CC0' } };
    const glb = await writeSplats({ ...scene, metadata }, { type: 'glb' });
    assert.deepEqual((await readGaussians(glb)).metadata, {
      ...metadata,
      comments: [...metadata.comments, 'splatpack axes RUB'],
    });
    for (const extras of [null, 'text', { comments: 'one' }, { comments: [1] }]) {
      const file = gltfOf([scene], (json) => Object.assign(json.asset, { extras }));
      assert.deepEqual((await readGaussians(file)).metadata, { comments: [] });
    }
  });

  test('node transforms move centres and covariances, and turn SH', async () => {
    const rotation = new Quaternion(0.2, -0.4, 0.4, 0.8);
    for (const scale of [
      [2, 2, 2],
      [-1, 1, 1],
      [3, 0.5, 1],
      [1, 0, 2],
    ]) {
      const file = gltfOf([scene], (json) => {
        json.nodes = [
          { children: [1], translation: [1, 2, 3], rotation: rotation.toArray() },
          { mesh: 0, scale },
          { mesh: 0 },
        ];
        json.scenes = [{ nodes: [0] }];
      });
      const moved = await readGaussians(file, { strict: true });
      assert.equal(moved.count, scene.count);
      const matrix = new Matrix4().compose(new Vector3(1, 2, 3), rotation, new Vector3(...scale));
      const linear = new Matrix3().setFromMatrix4(matrix);
      for (let i = 0; i < scene.count; i++) {
        const [before, after] = [splatAt(scene, i), splatAt(moved, i)];
        const position = new Vector3(...before.position).applyMatrix4(matrix);
        assertClose(after.position, position.toArray(), { absolute: 1e-6 * (4 + position.length()) });
        const expected = linear
          .clone()
          .multiply(new Matrix3().fromArray(covariance(before)))
          .multiply(linear.clone().transpose());
        assertClose(covariance(after), expected.elements, { absolute: 1e-5 * Math.max(...expected.elements) });
        if (scale.includes(0)) continue;
        const direction = [0.6, 0.48, -0.64];
        const rotated = new Vector3(...direction.map((value, axis) => value * Math.sign(scale[axis]))).applyQuaternion(
          rotation,
        );
        assertClose(colorToward(after, 2, rotated.toArray()), colorToward(before, 2, direction), { absolute: 2e-5 });
      }
    }
  });

  test('a mesh is repeated for each node and each instance', async () => {
    const file = gltfOf([slice(scene, 0, 1)], (json, addView) => {
      const TRANSLATION =
        json.accessors.push({
          bufferView: addView(Float32Array.of(0, 0, 0, 8, 0, 0)),
          componentType: 5126,
          count: 2,
          type: 'VEC3',
        }) - 1;
      json.nodes.push({
        mesh: 0,
        translation: [16, 0, 0],
        extensions: { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION } } },
      });
    });
    const xs = (await readGaussians(file)).positions.filter((_, i) => i % 3 === 0);
    assertClose(
      xs,
      [0, 16, 24].map((shift) => scene.positions[0] + shift),
      { relative: 1e-6 },
    );
  });

  test('a hundred million primitives, made by nodes that share a mesh, are refused before any is listed', async () => {
    const file = gltfOf([randomGaussians(1, 0)], (json) => {
      json.meshes[0].primitives = Array(1000).fill(json.meshes[0].primitives[0]);
      json.nodes = Array(100_000).fill({ mesh: 0 });
    });
    await assertRefused(file, 'limit-exceeded', /100000000/);
  });

  test('sparse, quantized and meshopt attributes are resolved', async () => {
    await MeshoptEncoder.ready;
    const file = gltfOf([scene], (json, addView) => {
      const [position, rotation, , opacity] = json.accessors;
      const packed = MeshoptEncoder.encodeGltfBuffer(
        new Uint8Array(scene.positions.buffer),
        scene.count,
        12,
        'ATTRIBUTES',
      );
      const compression = {
        ...json.bufferViews[addView(packed)],
        byteStride: 12,
        count: scene.count,
        mode: 'ATTRIBUTES',
      };
      const { byteLength } = scene.positions;
      const buffer = json.buffers.push({ byteLength, extensions: { EXT_meshopt_compression: { fallback: true } } }) - 1;
      json.bufferViews[position.bufferView] = {
        buffer,
        byteLength,
        byteStride: 12,
        extensions: { EXT_meshopt_compression: compression },
      };
      json.extensionsUsed.push('EXT_meshopt_compression');
      json.extensionsRequired = ['EXT_meshopt_compression'];
      Object.assign(rotation, {
        bufferView: addView(Int16Array.from(scene.rotations, (q) => Math.round(q * 32767))),
        componentType: 5122,
        normalized: true,
      });
      opacity.sparse = {
        count: 1,
        indices: { bufferView: addView(Uint16Array.of(300)), componentType: 5123 },
        values: { bufferView: addView(Float32Array.of(0.125)) },
      };
    });
    assertSameSplats(
      await readGaussians(file),
      { ...scene, opacities: scene.opacities.with(300, 0.125) },
      { rotations: 4e-5 },
    );
  });

  test('a negative scale shows that scales are logarithms, and gltfScale decides otherwise', async () => {
    const old = await withWarnings(gltfOf([{ ...scene, scales: scene.scales.map(Math.log) }]));
    assertSameSplats(old, scene);
    assert.deepEqual(old.warnings, ['legacy-format']);
    const forced = await readGaussians(gltfOf([scene]), { gltfScale: 'log', strict: true });
    assertClose(forced.scales, scene.scales.map(Math.exp), { relative: 1e-6 });
    await assert.rejects(readGaussians(gltfOf([scene]), { gltfScale: 'ln' }), TypeError);
  });

  test('what is missing or not supported is named', async () => {
    const changed = (edit) => gltfOf([scene], (json) => edit(json.meshes[0].primitives[0], json));
    await assertRefused(
      changed((p) => delete p.extensions),
      'wrong-type',
      /loadGltf/,
    );
    await assertRefused(
      changed((p) => delete p.attributes[`${NAME}:SCALE`]),
      'missing-property',
      /SCALE/,
    );
    await assertRefused(
      changed((p) => Object.assign(p.attributes, { [`${NAME}:ROTATION`]: 0 })),
      'invalid-property',
      /VEC4/,
    );
    const lgsc = changed((p, json) => {
      p.extensions[NAME].extensions = { [`${NAME}_compression_lgsc`]: {} };
      for (const accessor of json.accessors) delete accessor.bufferView;
    });
    await assertRefused(lgsc, 'unsupported-extension', /compression_lgsc/);
    const { shDegree, warnings } = await withWarnings(
      changed((p) => delete p.attributes[`${NAME}:SH_DEGREE_2_COEF_4`]),
    );
    assert.deepEqual([shDegree, warnings], [1, ['sh-dropped']]);
  });
});

describe('sample files of older drafts', needsData(), () => {
  const path = (name) => dataPath(`gltf/splats/${name}`);

  /** Each node's attributes as glTF-Transform reads them, put together by the rules of the file's draft. */
  async function readByGltfTransform(name, { logScale }) {
    const { NodeIO, Logger } = await importPeer('@gltf-transform/core');
    const document = await new NodeIO().setLogger(new Logger(Logger.Verbosity.SILENT)).read(path(name));
    return document
      .getRoot()
      .listNodes()
      .flatMap((node) => {
        const primitive = node.getMesh()?.listPrimitives()[0];
        const matrix = new Matrix4().fromArray(node.getWorldMatrix());
        return Array.from({ length: primitive?.getAttribute('POSITION').getCount() ?? 0 }, (_, i) => {
          const get = (key) =>
            [key, `_${key}`, `${NAME}:${key}`]
              .map((k) => primitive.getAttribute(k))
              .find(Boolean)
              ?.getElement(i, []);
          const rotation = new Quaternion()
            .setFromRotationMatrix(matrix)
            .multiply(new Quaternion(...get('ROTATION')).normalize());
          return {
            position: new Vector3(...get('POSITION')).applyMatrix4(matrix).toArray(),
            covariance: covariance({
              rotation: rotation.toArray(),
              scale: get('SCALE').map(logScale ? Math.exp : Number),
            }),
            color: get('SH_DEGREE_0_COEF_0')?.map((dc) => 0.5 + SH_C0 * dc) ?? get('COLOR_0').slice(0, 3),
            opacity: get('OPACITY') ?? get('COLOR_0').slice(3),
            sh: [1, 2, 3]
              .flatMap((l) => Array.from({ length: 2 * l + 1 }, (_, n) => get(`SH_DEGREE_${l}_COEF_${n}`) ?? [0, 0, 0]))
              .flat(),
          };
        });
      });
  }

  for (const [name, logScale, colorSpace] of [
    ['bevy_gaussian_splatting/khr_conformance_matrix.glb', true, 'linear'],
    ['bevy_gaussian_splatting/khr_conformance_matrix.gltf', true, 'linear'],
    ['bevy_gaussian_splatting/khr_extensible_fallback.gltf', true, 'srgb'],
    ['cesium-2024-draft/0.gltf', false, 'srgb'],
  ]) {
    test(`${name} equals its attributes as glTF-Transform reads them`, async () => {
      const scene = await withWarnings(path(name), { gltfScale: name.includes('fallback') ? 'log' : undefined });
      const expected = await readByGltfTransform(name, { logScale });
      assert.deepEqual([scene.count, scene.colorSpace], [expected.length, colorSpace]);
      assert.ok(scene.warnings.includes('legacy-format'));
      for (const [i, { position, color, opacity, sh, ...rest }] of expected.entries()) {
        const splat = splatAt(scene, i);
        const all = [...position, ...color, ...opacity, ...sh.slice(0, splat.sh.length)];
        assertClose([...splat.position, ...splat.color, splat.opacity, ...splat.sh], all, { absolute: 2e-6 });
        assertClose(covariance(splat), rest.covariance, { absolute: 1e-5 * Math.max(...rest.covariance) });
      }
    });
  }

  test('an SPZ inside a GLB equals that SPZ, turned by its node', async () => {
    const glb = readFileSync(path('cesium-native/basic.glb'));
    const inner = gunzipSync(glb.subarray(28 + glb.readUInt32LE(12)).subarray(0, 55));
    // The node takes (x, y, z) to (x, z, -y).
    const expected = await readGaussians(inner, { sourceAxes: 'RFU', axes: 'RUB' });
    assert.deepEqual([...expected.positions], [1, 3, -2]);
    assertSameSplats(await readGaussians(glb), expected);
  });
});
