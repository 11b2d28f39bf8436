import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { loadGltf } from 'splatpack';
import { AnimationMixer, LoopOnce, Matrix4, Quaternion, Vector3 } from 'three';
import { GLTFLoader } from 'three/examples/jsm/loaders/GLTFLoader.js';
import { needsData } from '../../support/data.js';
import { seededRandom } from '../../support/random.js';
import { Builder, faceRig } from './builder.js';
import { samplePath } from './peers.js';

function assertClose(actual, expected, tolerance = 1e-6, what = '') {
  assert.equal(actual.length, expected.length, what);
  const at = expected.findIndex((value, i) => !(Math.abs(actual[i] - value) <= tolerance));
  assert.equal(at, -1, `${what} [${at}]: ${actual[at]} is not ${expected[at]}`);
}

const TRIANGLE = Float32Array.of(0, 0, 0, 1, 0, 0, 0, 2, 0);

/** A primitive's vertices in world space, from nothing but what the library gives. */
function ourVertices(gltf, node, primitive, pose) {
  const positions = primitive.morph(pose[node].weights);
  const { skin } = gltf.nodes[node];
  const palette = skin === null ? undefined : gltf.skins[skin].jointMatrices(pose);
  const { JOINTS_0: joints, WEIGHTS_0: weights } = primitive.attributes;
  return Array.from({ length: primitive.vertexCount }, (_, v) => {
    const moved = (matrices, at) =>
      new Vector3().fromArray(positions, 3 * v).applyMatrix4(new Matrix4().fromArray(matrices, at));
    if (!palette) return moved(pose[node].worldMatrix, 0).toArray();
    const shares = weights.array.subarray(4 * v, 4 * v + 4);
    const total = shares.reduce((a, b) => a + b);
    const sum = new Vector3();
    for (const [i, share] of shares.entries())
      sum.addScaledVector(moved(palette, 16 * joints.array[4 * v + i]), share / total);
    return sum.toArray();
  }).flat();
}

/** Compares every vertex with three's at several times. `path` finds companions; `forThree` is the same model. */
async function compareWithThree(bytes, { path = '', forThree = bytes }) {
  const companion = (uri) =>
    uri.startsWith('data:') ? Buffer.from(uri.split(',')[1], 'base64') : readFileSync(join(dirname(path), uri));
  const gltf = await loadGltf(bytes, { dequantize: true, images: false, resolve: companion });
  // three fetches buffers and decodes images as a browser would, so both are done for it.
  const loader = new GLTFLoader().register((parser) => {
    const { loadBuffer, json } = parser;
    parser.loadBuffer = async (i) =>
      json.buffers[i].uri ? new Uint8Array(companion(json.buffers[i].uri)).buffer : loadBuffer.call(parser, i);
    return { name: 'no-images', loadTexture: async () => null };
  });
  const { scene, animations, parser } = await loader.parseAsync(new Uint8Array(forThree).buffer, '');
  const objects = await parser.getDependencies('node');
  const size = Math.hypot(...gltf.bounds.max.map((high, axis) => high - gltf.bounds.min[axis]));
  assert.ok(animations.length > 0);
  // Rounded or quantized rotations are not quite of unit length. We mend that, and three would let them stretch a mesh.
  for (const { name, times, values } of animations.flatMap(({ tracks }) => tracks)) {
    if (!name.endsWith('.quaternion') || values.length !== 4 * times.length) continue;
    for (let at = 0; at < values.length; at += 4)
      new Quaternion().fromArray(values, at).normalize().toArray(values, at);
  }
  for (const [index, animation] of gltf.animations.entries()) {
    assertClose([animation.duration], [animations[index].duration]);
    const mixer = new AnimationMixer(scene);
    mixer.clipAction(animations[index]).setLoop(LoopOnce).play();
    for (const time of [0, 0.23, 0.61, 0.97].map((fraction) => fraction * animation.duration)) {
      mixer.setTime(time);
      scene.updateMatrixWorld(true);
      const pose = animation.sample(time);
      for (const node of gltf.scene.nodes) {
        gltf.meshes[gltf.nodes[node].mesh]?.primitives.forEach((primitive, p) => {
          const mesh = objects[node].isMesh ? objects[node] : objects[node].children[p];
          const vertex = (_, v) => mesh.getVertexPosition(v, new Vector3()).applyMatrix4(mesh.matrixWorld).toArray();
          const theirs = Array.from({ length: primitive.vertexCount }, vertex).flat();
          assertClose(ourVertices(gltf, node, primitive, pose), theirs, 1e-4 * size, `${path} at ${time}`);
        });
      }
    }
    mixer.stopAllAction();
  }
}

test('animated, morphed and skinned vertices of the samples equal those of three', needsData(), async () => {
  const generated = (set, ...numbers) => numbers.map((n) => `asset-generator/${set}/${set}_0${n}.gltf`);
  for (const name of [
    'khronos/Fox/Fox.glb',
    'khronos/CesiumMan/CesiumMan.glb',
    'khronos/RiggedFigure/RiggedFigure.gltf',
    'khronos/SimpleSkin/SimpleSkin.gltf',
    'khronos/AnimatedMorphCube/AnimatedMorphCube.gltf',
    'khronos/MorphStressTest/morph-stress-test.glb',
    'blender-io/01_cs_morph/01_cs_morph.gltf',
    ...generated('Accessor_Sparse', 0, 1),
    ...generated('Accessor_SparseType', 0, 1, 2, 6),
    ...generated('Animation_SamplerType', 0, 1, 2),
    ...generated('Animation_SkinType', 0, 1, 2, 3),
  ]) {
    await compareWithThree(readFileSync(samplePath(name)), { path: samplePath(name) });
  }
});

test('a rig whose every accessor is sparse moves as it does in three, with each interpolation', async () => {
  const random = seededRandom(3);
  const floats = (length) => Float32Array.from({ length }, () => random() - 0.3);
  for (const interpolation of ['STEP', 'LINEAR', 'CUBICSPLINE']) {
    const file = new Builder();
    const slots = interpolation === 'CUBICSPLINE' ? 9 : 3;
    const rotations = Array.from({ length: slots }, () => new Quaternion(...floats(4)).normalize().toArray());
    const attributes = {
      POSITION: file.sparse('VEC3', TRIANGLE, { bounds: true }),
      JOINTS_0: file.sparse('VEC4', Uint8Array.of(0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0)),
      WEIGHTS_0: file.sparse('VEC4', Float32Array.of(1, 0, 0, 0, 1, 0, 0, 0, 0.25, 0.75, 0, 0)),
    };
    const targets = [floats(9).fill(0, 0, 3), floats(9).fill(0, 3)].map((deltas) => ({
      POSITION: file.sparse('VEC3', deltas, { bounds: true }),
    }));
    const identities = Float32Array.of(...new Matrix4().elements, ...new Matrix4().elements);
    const input = file.sparse('SCALAR', Float32Array.of(0, 1, 3), { bounds: true });
    const tracks = [
      [0, 'weights', file.sparse('SCALAR', floats(2 * slots))],
      [1, 'translation', file.sparse('VEC3', floats(3 * slots))],
      [
        1,
        'scale',
        file.sparse(
          'VEC3',
          floats(3 * slots).map((value) => value + 1),
        ),
      ],
      [2, 'rotation', file.sparse('VEC4', Float32Array.from(rotations.flat()))],
    ];
    file.show({ attributes, targets, indices: file.sparse('SCALAR', Uint16Array.of(0, 1, 2)) }, { skin: 0 });
    file.json.nodes.push({ children: [2] }, { translation: [0, 1, 0] });
    file.json.scenes[0].nodes.push(1);
    file.json.skins = [
      { joints: [1, 2], inverseBindMatrices: file.sparse('MAT4', identities.with(29, -1), { base: identities }) },
    ];
    const channels = tracks.map(([node, path], sampler) => ({ sampler, target: { node, path } }));
    file.json.animations = [{ channels, samplers: tracks.map(([, , output]) => ({ input, output, interpolation })) }];
    const glb = file.glb();
    // three cannot read a sparse matrix.
    file.json.skins[0].inverseBindMatrices = file.dense('MAT4', identities.with(29, -1));
    await compareWithThree(glb, { forThree: file.glb() });
  }
});

test('integer and sparse keyframes give floats, and time is clamped to the keyframes', async () => {
  const file = new Builder();
  const input = file.sparse('SCALAR', Uint8Array.of(0, 2));
  const output = file.sparse('VEC4', Int8Array.of(0, 0, 0, 127, 0, -128, 0, 0), { normalized: true });
  file.json.nodes = [{}];
  file.json.animations = [
    { samplers: [{ input, output }], channels: [{ sampler: 0, target: { node: 0, path: 'rotation' } }] },
  ];
  const [channel] = (await loadGltf(file.glb())).animations[0].channels;
  assert.deepEqual([channel.times, channel.values], [Float32Array.of(0, 2), Float32Array.of(0, 0, 0, 1, 0, -1, 0, 0)]);
  assertClose(channel.sample(1), [0, -Math.SQRT1_2, 0, Math.SQRT1_2]);
  assertClose([...channel.sample(-5), ...channel.sample(9)], channel.values);
});

test('morph adds sparse targets without making them dense, as a plain loop over dense ones would', async () => {
  const gltf = await loadGltf(faceRig({ vertices: 30_000, targets: 3, density: 0.05, random: seededRandom(1) }));
  const [primitive] = gltf.meshes[0].primitives;
  const weights = [0.5, 0, -2];
  const out = new Float32Array(90_000).fill(7);
  primitive.morph([], 'POSITION', out);
  const before = process.memoryUsage().arrayBuffers;
  assert.equal(primitive.morph(weights, 'POSITION', out), out);
  assert.ok(process.memoryUsage().arrayBuffers - before < out.byteLength);
  const deltas = primitive.targets.map(({ POSITION }) => POSITION.array);
  assertClose(
    out,
    primitive.attributes.POSITION.array.map((value, i) => weights.reduce((sum, w, t) => sum + w * deltas[t][i], value)),
  );
  assert.throws(() => primitive.morph(weights, 'POSITION', new Float32Array(3)), TypeError);
  assert.throws(() => primitive.morph(weights, 'COLOR_0'), TypeError);
});

test("morph mixes dense, sparse and quantized targets, and leaves a tangent's sign", async () => {
  const file = new Builder();
  const targets = [
    file.dense('VEC3', Float32Array.of(1, 2, 3, 4, 5, 6)),
    file.sparse('VEC3', Int8Array.of(0, 0, 0, 127, 0, -127), { normalized: true }),
    file.sparse('VEC3', Float32Array.of(8, 8, 8, 1, 1, 1), { base: new Float32Array(6).fill(8) }),
  ].map((TANGENT) => ({ TANGENT }));
  const TANGENT = file.dense('VEC4', Float32Array.of(1, 0, 0, -1, 0, 1, 0, 1));
  const gltf = await loadGltf(file.show({ attributes: { TANGENT }, targets }).glb());
  assert.deepEqual(
    gltf.meshes[0].primitives[0].morph([1, 2, 0.5], 'TANGENT'),
    Float32Array.of(6, 6, 7, -1, 6.5, 6.5, 4.5, 1),
  );
});

test('morph takes colour deltas with or without alpha, whichever the colours have', async () => {
  const file = new Builder();
  const targets = [
    file.dense('VEC4', Float32Array.of(1, 2, 3, 9, 4, 5, 6, 9)),
    file.sparse('VEC4', Float32Array.of(0, 0, 0, 0, 10, 20, 30, 9)),
  ].map((COLOR_0) => ({ COLOR_0 }));
  const COLOR_0 = file.dense('VEC3', new Float32Array(6).fill(0.5));
  const gltf = await loadGltf(file.show({ attributes: { COLOR_0 }, targets }).glb());
  assert.deepEqual([...gltf.meshes[0].primitives[0].morph([1, 1], 'COLOR_0')], [1.5, 2.5, 3.5, 14.5, 25.5, 36.5]);
});

test('a matrix outranks the parts beside it, and an animation replaces only the part that it moves', async () => {
  const rotationBy = (angle) => new Quaternion().setFromAxisAngle(new Vector3(0.6, 0, 0.8), angle);
  const rest = { translation: new Vector3(1, 2, 3), rotation: rotationBy(1), scale: new Vector3(2, 3, 4) };
  const moved = { translation: new Vector3(7, 8, 9), rotation: rotationBy(2), scale: new Vector3(5, 1, 6) };
  const matrixOf = (parts) => new Matrix4().compose(...Object.values(parts)).elements;
  for (const [path, value] of Object.entries(moved)) {
    const file = new Builder();
    const input = file.dense('SCALAR', Float32Array.of(0), { bounds: true });
    const output = file.dense(path === 'rotation' ? 'VEC4' : 'VEC3', Float32Array.from(value));
    file.json.nodes = [{ matrix: matrixOf(rest), scale: [1, 1, 1] }];
    file.json.animations = [{ samplers: [{ input, output }], channels: [{ sampler: 0, target: { node: 0, path } }] }];
    const paths = [];
    const gltf = await loadGltf(file.glb(), { onWarning: (warning) => paths.push(warning.path) });
    assert.deepEqual(paths, ['/nodes/0/scale', '/animations/0/channels/0/target']);
    assertClose(gltf.nodes[0].matrix, matrixOf(rest));
    assertClose(gltf.animations[0].sample(0)[0].worldMatrix, matrixOf({ ...rest, [path]: value }), 1e-5, path);
  }
});

test('in bounds, a skin moves only the primitives that have joints', async () => {
  const file = new Builder();
  const POSITION = file.dense('VEC3', TRIANGLE);
  file.show({ attributes: { POSITION } }, { skin: 0, translation: [10, 0, 0] });
  file.json.meshes[0].primitives.push({ attributes: { POSITION, JOINTS_0: file.dense('VEC4', new Uint8Array(12)) } });
  file.json.skins = [{ joints: [file.json.nodes.push({ translation: [0, 0, -5] }) - 1] }];
  assert.deepEqual((await loadGltf(file.glb())).bounds, { min: [0, 0, -5], max: [11, 2, 0] });
});

test('primitives of every mode come with their sparse indices', async () => {
  for (let mode = 0; mode <= 6; mode++) {
    const file = new Builder();
    const indices = file.sparse('SCALAR', Uint8Array.of(0, 2, 1), { base: Uint8Array.of(0, 1, 1) });
    const gltf = await loadGltf(
      file.show({ mode, indices, attributes: { POSITION: file.sparse('VEC3', TRIANGLE) } }).glb(),
    );
    const [primitive] = gltf.meshes[0].primitives;
    assert.deepEqual([primitive.mode, primitive.vertexCount, ...primitive.indices.array], [mode, 3, 0, 2, 1]);
  }
});

test('bounds are those of the real values: normalised, and after sparse substitution', async () => {
  const file = new Builder();
  const POSITION = file.sparse('VEC3', Int16Array.of(0, 0, 0, 32767, -32767, 0), { normalized: true, bounds: true });
  const gltf = await loadGltf(
    file.show({ attributes: { POSITION } }, { scale: [2, 3, 4], translation: [1, 0, 0] }).glb(),
  );
  assert.deepEqual(gltf.meshes[0].primitives[0].bounds, { min: [0, -1, 0], max: [1, 0, 0] });
  assert.deepEqual(gltf.bounds, { min: [1, -3, 0], max: [3, 0, 0] });
});

test('sparse instances have the matrices that three composes, inside the node and its parent', async () => {
  const file = new Builder();
  const attributes = {
    TRANSLATION: file.sparse('VEC3', Float32Array.of(0, 0, 0, 10, 0, 0)),
    ROTATION: file.sparse('VEC4', Int16Array.of(0, 0, 0, 32767, 0, 0, 23170, 23170), { normalized: true }),
    SCALE: file.sparse('VEC3', Float32Array.of(1, 1, 1, 2, 2, 2), { base: new Float32Array(6).fill(1) }),
  };
  const node = { translation: [0, 0, 5], extensions: { EXT_mesh_gpu_instancing: { attributes } } };
  file.show({ attributes: { POSITION: file.dense('VEC3', TRIANGLE) } }, node);
  file.json.nodes.push({
    children: [0],
    matrix: new Matrix4().makeScale(1, 10, 1).setPosition(1e7 + 0.25, 0, 0).elements,
  });
  file.json.scenes[0].nodes = [1];
  const gltf = await loadGltf(file.glb());
  const quarterTurn = new Quaternion().setFromAxisAngle(new Vector3(0, 0, 1), Math.PI / 2);
  const second = new Matrix4().compose(new Vector3(10, 0, 0), quarterTurn, new Vector3(2, 2, 2));
  assertClose(gltf.nodes[0].instances.matrices, [...new Matrix4().elements, ...second.elements]);
  assert.deepEqual([gltf.nodes[0].parent, gltf.scene.nodes], [1, [1, 0]]);
  assertClose([...gltf.bounds.min, ...gltf.bounds.max], [1e7 + 0.25, 0, 5, 1e7 + 10.25, 20, 5]);
});
