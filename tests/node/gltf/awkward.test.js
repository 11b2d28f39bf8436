import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import draco3d from 'draco3d';
import { inspect, loadGltf, readGaussians, writeSplats } from 'splatpack';
import { importPeer } from '../../peers/index.js';
import { awkward, awkwardBytes, expectedOf, watching } from '../../support/awkward.js';
import { parseJson, viewOf } from '../../support/bytes.js';
import { assertClose, randomGaussians } from '../../support/gaussians.js';
import { Builder, packGlb } from './builder.js';

const DRACO = 'KHR_draco_mesh_compression';

/** A copy of a GLB, after `edit(json)`. */
function withJson(glb, edit) {
  const end = 20 + viewOf(glb).getUint32(12, true);
  const json = parseJson(glb.subarray(20, end));
  edit(json);
  return packGlb(json, Buffer.from(glb.subarray(end + 8)));
}

function triangle() {
  const file = new Builder();
  return file.show({ attributes: { POSITION: file.dense('VEC3', new Float32Array(9).fill(1), { bounds: true }) } });
}

describe('a buffer with more bytes than it declares', () => {
  test('loads with a warning, and is written back whole', async () => {
    const { result, warnings } = await watching(loadGltf, awkward('understated-buffer.glb'));
    const { accessor1 } = expectedOf('understated-buffer.glb');
    assert.deepEqual([...result.accessor(1).array], accessor1);
    assert.match(warnings.join('\n'), /^rule-broken: \/buffers\/0\/byteLength is 36.*72\.$/);
    assert.deepEqual([...(await loadGltf(await result.toGlb(), { strict: true })).accessor(1).array], accessor1);
    await assert.rejects(loadGltf(awkward('understated-buffer.glb'), { strict: true }), { code: 'rule-broken' });
  });

  test('may be a file or a data URI', async () => {
    const file = triangle();
    for (const text of [file.text(), file.text('a.bin')]) {
      const bytes = Buffer.from(text.replace('"byteLength":36,"uri"', '"byteLength":4,"uri"'));
      const { result, warnings } = await watching(loadGltf, bytes, { resolve: () => file.bin });
      assert.deepEqual([[...result.accessor(0).array], warnings.length], [Array(9).fill(1), 1]);
    }
  });

  test('is still too short for a view past its real end', async () => {
    const glb = withJson(awkwardBytes('understated-buffer.glb'), (json) => json.bufferViews[1].byteLength++);
    await assert.rejects(loadGltf(glb), { code: 'buffer-too-short', path: '/bufferViews/1' });
  });
});

describe('Draco outside the rules of its extension', () => {
  const cornersOf = (positions, indices) => [...indices].map((i) => String(positions.slice(3 * i, 3 * i + 3)));
  const trianglesOf = (corners) => [corners.slice(0, 3).sort(), corners.slice(3).sort()].sort();

  test('triangles without indices get those of the stream, and keep them in a GLB', async () => {
    const glb = withJson(awkwardBytes('draco-no-indices.glb'), ({ meshes }) => meshes.push(meshes[0]));
    const { result, warnings } = await watching(loadGltf, glb);
    assert.match(warnings.join('\n'), /^rule-broken: .*no indices.*$/);
    const written = await result.toGlb();
    const expected = expectedOf('draco-no-indices.glb');
    for (const { primitives } of [...result.meshes, ...(await loadGltf(written, { strict: true })).meshes]) {
      const [{ attributes, indices }] = primitives;
      assert.deepEqual(
        trianglesOf(cornersOf(attributes.POSITION.array, indices.array)),
        trianglesOf(cornersOf(expected.positions, expected.indices)),
      );
    }
    assert.equal((await (await importPeer('gltf-validator')).validateBytes(written)).issues.numErrors, 0);
    assert.equal((await inspect(awkward('draco-no-indices.glb'))).gltf.counts.triangles, 2);
  });

  test('points load, from a point cloud or from a mesh', async () => {
    const ofMesh = withJson(awkwardBytes('draco-no-indices.glb'), ({ meshes }) => {
      meshes[0].primitives[0].mode = 0;
    });
    for (const source of [awkward('draco-points.glb'), ofMesh]) {
      const { result, warnings } = await watching(loadGltf, source);
      const [{ attributes, indices }] = result.meshes[0].primitives;
      assert.deepEqual(
        cornersOf(attributes.POSITION.array, [0, 1, 2, 3]).sort(),
        cornersOf(expectedOf('draco-points.glb').positions, [0, 1, 2, 3]).sort(),
      );
      assert.equal(indices, null);
      assert.match(warnings.join('\n'), /^rule-broken: .*points.*$/);
    }
  });

  test('quantized points load from a k-d tree, the coding that the encoder prefers', async () => {
    const draco = await draco3d.createEncoderModule();
    const [cloud, output] = [new draco.PointCloud(), new draco.DracoInt8Array()];
    const positions = Float32Array.from({ length: 300 }, (_, i) => Math.floor(i / 3) * (1 + (i % 3)));
    const id = new draco.PointCloudBuilder().AddFloatAttribute(cloud, draco.POSITION, 100, 3, positions);
    const encoder = new draco.ExpertEncoder(cloud);
    encoder.SetAttributeQuantization(id, 16);
    const stream = Uint8Array.from({ length: encoder.EncodeToDracoBuffer(false, output) }, (_, i) =>
      output.GetValue(i),
    );
    assert.deepEqual([...stream.subarray(7, 9)], [0, 1]);

    const file = new Builder();
    const extensions = { [DRACO]: { bufferView: file.view(stream), attributes: { POSITION: id } } };
    file.json.accessors = [{ type: 'VEC3', componentType: 5126, count: 100 }];
    const { array } = (await loadGltf(file.show({ mode: 0, attributes: { POSITION: 0 }, extensions }).glb())).accessor(
      0,
    );
    assertClose(array.toSorted(), positions.toSorted(), { absolute: 0.01 });
  });

  test('a point cloud cannot give triangles', async () => {
    const glb = withJson(awkwardBytes('draco-points.glb'), ({ meshes }) => delete meshes[0].primitives[0].mode);
    await assert.rejects(loadGltf(glb), { code: 'invalid-data', message: /point cloud/ });
  });
});

describe('a .gltf whose .bin cannot be had', () => {
  const file = triangle();
  file.json.images = Array.from({ length: 20 }, (_, i) => ({ uri: `${i}.png` }));
  const text = Buffer.from(file.text('model.bin'));
  /** An image that is still on its way when the load fails. */
  const slowImage = () => new ReadableStream();

  for (const [what, bin, code] of [
    ['is missing', null, 'companion-unavailable'],
    ['is an error page', Buffer.from('<!doctype html>'), 'not-an-asset'],
    ['is cut short', file.bin.subarray(4), 'buffer-too-short'],
  ]) {
    test(`gives one error, which names it, and asks for no more images: it ${what}`, async () => {
      const [warnings, asked] = [[], []];
      const resolve = (uri) => (uri === 'model.bin' ? setTimeout(1, bin) : asked.push(uri) && slowImage());
      const loading = loadGltf(text, { resolve, onWarning: (warning) => warnings.push(warning) });
      await assert.rejects(loading, { code, message: /"model.bin"/ });
      await setTimeout(30);
      assert.deepEqual([warnings, asked.length], [[], 8]);
    });
  }
});

describe('splats in a scene', async () => {
  const glb = await writeSplats({ ...randomGaussians(10), axes: 'LUF' }, { type: 'glb' });
  const visibility = (visible) => ({ extensions: { KHR_node_visibility: { visible } } });
  const withNodes = (nodes, roots) =>
    withJson(glb, (json) => {
      Object.assign(json, { nodes, scenes: [{ nodes: roots }], extensionsRequired: ['KHR_node_visibility'] });
    });

  test('are left out under a hidden node, whatever its children say', async () => {
    const nodes = [
      { mesh: 0, children: [1], ...visibility(false) },
      { mesh: 0, ...visibility(true) },
      { mesh: 0, translation: [100, 0, 0], ...visibility(undefined) },
    ];
    const { count, positions } = await readGaussians(withNodes(nodes, [0, 2]), { strict: true });
    assert.ok(count === 10 && positions[0] > 50);
    const gltf = await loadGltf(withNodes(nodes, [0, 2]));
    assert.deepEqual(
      gltf.nodes.map(({ visible }) => visible),
      [false, false, true],
    );
    for (const worker of [false, true]) {
      const { result, warnings } = await watching(readGaussians, withNodes(nodes, [0]), { worker });
      assert.equal(result.count, 0);
      assert.match(String(warnings), /KHR_node_visibility hides all/);
    }
  });

  test('load with a warning for an unknown sortingMethod or projection', async () => {
    const withHints = (hints) =>
      withJson(glb, ({ meshes }) => Object.assign(meshes[0].primitives[0].extensions.KHR_gaussian_splatting, hints));
    const plain = withHints({ sortingMethod: 'cameraDistance', projection: 'perspective' });
    assert.deepEqual((await watching(readGaussians, plain)).warnings, []);
    for (const key of ['sortingMethod', 'projection']) {
      const { result, warnings } = await watching(readGaussians, withHints({ [key]: 'odd' }), { strict: true });
      assert.equal(result.count, 10);
      assert.match(String(warnings), new RegExp(`^unsupported-feature: The ${key} "odd"`));
    }
  });

  test('load with a warning beside an externalAsset, as meshes do', async () => {
    for (const load of [readGaussians, loadGltf]) {
      const { warnings } = await watching(load, withNodes([{ mesh: 0 }, { externalAsset: 0 }], [0, 1]), {
        strict: true,
      });
      assert.match(String(warnings), /^unsupported-feature: \/nodes\/1\/externalAsset .*left out/);
    }
  });
});
