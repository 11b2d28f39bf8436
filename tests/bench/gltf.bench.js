import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { loadGltf } from 'splatpack';
import { GLTFLoader } from 'three/examples/jsm/loaders/GLTFLoader.js';
import { Builder, faceRig } from '../node/gltf/builder.js';
import { importPeer } from '../peers/index.js';
import { seededRandom } from '../support/random.js';
import { benchPath, race, report, section } from './measure.js';

const { Logger, NodeIO } = await importPeer('@gltf-transform/core');
const TARGETS = 52;
const megabytes = (bytes) => `${(bytes / 1e6).toFixed(2)} MB`;

function rig(vertices, density) {
  const path = benchPath(`face-rig-${vertices}-${density}.glb`);
  if (!existsSync(path)) writeFileSync(path, faceRig({ vertices, targets: TARGETS, density, random: seededRandom(1) }));
  return new Uint8Array(readFileSync(path));
}

async function readEverything(glb) {
  const gltf = await loadGltf(glb);
  return gltf.json.accessors.map((_, index) => gltf.accessor(index));
}

const readWithTransform = (glb) => new NodeIO().setLogger(new Logger(Logger.Verbosity.SILENT)).readBinary(glb);

async function raceRig(name, vertices, density, rounds) {
  const glb = rig(vertices, density);
  const times = await race(
    {
      splatpack: () => readEverything(glb),
      three: () => new GLTFLoader().parseAsync(glb.buffer, ''),
      'glTF-Transform': () => readWithTransform(glb),
      fill: () => Array.from({ length: 2 * TARGETS }, () => new Float32Array(3 * vertices).fill(1)),
    },
    rounds,
  );
  const against = times.three < times['glTF-Transform'] ? 'three' : 'glTF-Transform';
  report(`${name}, ${100 * density}% sparse, every accessor read`, times, { against });
}

/** JavaScript's heap and its array buffers. WASM heaps are shared by all loads, and do not grow with binary data. */
async function bytesInUse() {
  for (let i = 0; i < 3; i++) {
    globalThis.gc();
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** Several rigs are held at once, so that the collector's noise is small beside them. */
async function measureMemory(name, vertices) {
  const glb = rig(vertices, 0.05);
  const out = new Float32Array(3 * vertices);
  const before = await bytesInUse();
  const held = [];
  for (let i = 0; i < 10; i++) {
    const gltf = await loadGltf(glb.slice());
    const [primitive] = gltf.meshes[0].primitives;
    for (const target of primitive.json.targets) for (const index of Object.values(target)) gltf.sparse(index);
    primitive.morph(Array(TARGETS).fill(0.5), 'POSITION', out);
    held.push(gltf);
  }
  const each = ((await bytesInUse()) - before) / held.length;
  const extra = 100 * (each / glb.length - 1);
  console.log(`${name} with its targets kept sparse`);
  console.log(`  file ${megabytes(glb.length)}, held ${megabytes(each)} → the file plus ${extra.toFixed(1)}%`);
}

async function raceBlend(density) {
  const gltf = await loadGltf(rig(50_000, density));
  const [primitive] = gltf.meshes[0].primitives;
  const weights = Array(TARGETS).fill(0.5);
  const out = new Float32Array(150_000);
  const targets = primitive.targets.map(({ POSITION }) => POSITION.array);
  const times = await race({
    splatpack: () => primitive.morph(weights, 'POSITION', out),
    'dense loop': () => {
      out.set(primitive.attributes.POSITION.array);
      for (const deltas of targets) for (let i = 0; i < out.length; i++) out[i] += 0.5 * deltas[i];
    },
  });
  report(`Blend of ${TARGETS} morph targets, ${100 * density}% sparse`, times, { against: 'dense loop' });
}

async function measureGrowth() {
  const contenders = {};
  for (const count of [2000, 5000, 10_000, 20_000]) {
    const file = new Builder();
    const base = new Float32Array(24).fill(1);
    for (let i = 0; i < count; i++) {
      if (i % 2) file.sparse('VEC3', base.with(i % 24, 2), { base });
      else file.dense('VEC3', base);
    }
    const glb = file.glb();
    contenders[count] = () => readEverything(glb);
  }
  console.log('Many accessors, half of them sparse, every one read');
  for (const [count, ms] of Object.entries(await race(contenders))) {
    console.log(`  ${count}: ${ms.toFixed(1)} ms, ${((1000 * ms) / count).toFixed(2)} µs each`);
  }
}

section('glTF in Node');
await raceRig('Face rig GLB', 50_000, 0.05, 15);
await raceRig('Face rig GLB', 50_000, 0.3, 15);
await measureMemory('Face rig', 50_000);
await raceBlend(0.05);
await raceBlend(0.3);
await measureGrowth();
await raceRig('Ten times the face rig', 500_000, 0.05, 5);
await raceRig('Ten times the face rig', 500_000, 0.3, 5);
await measureMemory('Ten times the face rig', 500_000);
