// What a user's code does with the package, wherever it runs. Each step reports numbers for the test to check.
import { loadGltf, loadSplats, readGaussians, writeSplats } from 'splatpack';

const SPLAT_FILES = [
  'playbot5.ply',
  'playbot5.compressed.ply',
  'playbot5.v2.spz',
  'playbot5.st-v4.spz',
  'playbot5.splat',
  'playbot5.level2.ksplat',
  'playbot5.sog',
  'playbot5.glb',
];
const MODELS = [
  'khronos/SimpleSparseAccessor/glTF/SimpleSparseAccessor.gltf',
  '3d-tiles-tools/BoxMeshopt.glb',
  '3d-tiles-tools/BoxDraco.glb',
];
const TYPES = ['ply', 'compressed-ply', 'spz', 'splat', 'ksplat', 'sog', 'glb'];

/** `data` is the URL or path of the sample files, with a final slash. */
export async function exercise(data) {
  const result = { loaded: [], inWorker: [], vertices: [], written: [] };
  for (const file of SPLAT_FILES) {
    result.loaded.push((await loadSplats(`${data}splats/converted/${file}`)).count);
    result.inWorker.push((await loadSplats(`${data}splats/converted/${file}`, { worker: true })).count);
  }
  for (const file of MODELS) {
    const { meshes } = await loadGltf(`${data}gltf/${file}`);
    result.vertices.push(meshes[0].primitives[0].attributes.POSITION.array.length / 3);
  }
  const gaussians = await readGaussians(`${data}splats/playcanvas-engine/test.ply`);
  for (const type of TYPES)
    result.written.push((await loadSplats(await writeSplats(gaussians, { type }), { type })).count);
  return result;
}
