import assert from 'node:assert/strict';
import { test } from 'node:test';
import draco3d from 'draco3dgltf';
import { loadGltf } from 'splatpack';
import { Builder } from './builder.js';

const DRACO = 'KHR_draco_mesh_compression';
const [TRIANGLES, TRIANGLE_STRIP] = [4, 5];

/** Two patches that share no vertex, so that a strip has to jump from one to the other. */
const positions = Float32Array.from({ length: 33 }, (_, i) => [Math.floor(i / 6), Math.floor(i / 3) % 2, 0][i % 3]);
const corners = Uint32Array.of(0, 2, 1, 1, 2, 3, 2, 4, 3, 3, 4, 5, 6, 8, 7, 7, 8, 9, 8, 10, 9);

async function encode(points) {
  const draco = await draco3d.createEncoderModule();
  const [builder, mesh, output] = [new draco.MeshBuilder(), new draco.Mesh(), new draco.DracoInt8Array()];
  builder.AddFacesToMesh(mesh, corners.length / 3, corners);
  const id = builder.AddFloatAttribute(mesh, draco.POSITION, 11, 3, points);
  const length = new draco.ExpertEncoder(mesh).EncodeToDracoBuffer(true, output);
  return { id, stream: Int8Array.from({ length }, (_, i) => output.GetValue(i)) };
}

async function dracoFile(mode = TRIANGLES) {
  const { id, stream } = await encode(positions);
  const file = new Builder();
  const bufferView = file.view(stream);
  file.json.accessors = [
    { type: 'VEC3', componentType: 5126, count: 11, min: [0, 0, 0], max: [5, 1, 0] },
    { type: 'SCALAR', componentType: 5121, count: corners.length },
  ];
  file.json.extensionsUsed = file.json.extensionsRequired = [DRACO];
  const extensions = { [DRACO]: { bufferView, attributes: { POSITION: id } } };
  return file.show({ mode, attributes: { POSITION: 0 }, indices: 1, extensions });
}

/** The triangles that have an area, each with its winding but from its least corner, in sorted order. */
function trianglesOf(mode, indices, points) {
  const triangles = [];
  for (let i = 0; i + 2 < indices.length; i += mode === TRIANGLES ? 3 : 1) {
    const order = mode === TRIANGLE_STRIP && i % 2 ? [0, 2, 1] : [0, 1, 2];
    const names = order.map((k) => points.subarray(3 * indices[i + k], 3 * indices[i + k] + 3).join());
    const min = names.indexOf(names.toSorted()[0]);
    if (new Set(names).size === 3) triangles.push([...names.slice(min), ...names.slice(0, min)].join(' '));
  }
  return triangles.sort();
}

test('a Draco list or strip has the triangles that were encoded, before and after toGlb', async () => {
  for (const mode of [TRIANGLES, TRIANGLE_STRIP]) {
    const gltf = await loadGltf((await dracoFile(mode)).glb());
    for (const { meshes } of [gltf, await loadGltf(await gltf.toGlb(), { strict: true })]) {
      const [{ indices, attributes, mode: kept }] = meshes[0].primitives;
      assert.equal(kept, mode);
      assert.deepEqual(
        trianglesOf(mode, indices.array, attributes.POSITION.array),
        trianglesOf(TRIANGLES, corners, positions),
      );
    }
  }
});

test('two Draco streams may share an accessor only if they agree on its data', async () => {
  const loadWith = async (points) => {
    const file = await dracoFile();
    const { primitives } = file.json.meshes[0];
    primitives.push(structuredClone(primitives[0]));
    primitives[1].extensions[DRACO].bufferView = file.view((await encode(points)).stream);
    return loadGltf(file.glb());
  };
  await loadWith(positions);
  await assert.rejects(loadWith(positions.map((value) => 2 * value)), {
    code: 'invalid-data',
    message: /accessors\/0/,
  });
});

test('Draco indices must fit an attribute outside the stream, when the stream has more vertices than declared', async () => {
  const file = await dracoFile();
  file.json.accessors[0].count = 9;
  assert.equal((await loadGltf(file.glb())).meshes[0].primitives[0].vertexCount, 11);
  file.json.meshes[0].primitives[0].attributes._ID = file.dense('SCALAR', new Float32Array(9));
  await assert.rejects(loadGltf(file.glb()), { code: 'vertex-index-out-of-range' });
});
