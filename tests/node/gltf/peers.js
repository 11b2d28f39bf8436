// Other readers of glTF, and the sample files to compare them on.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import draco from 'draco3dgltf';
import { MeshoptDecoder } from 'meshoptimizer';
import { importPeer } from '../../peers/index.js';
import { dataPath } from '../../support/data.js';

export const samplePath = (name) => dataPath(`gltf/${name}`);

/** Samples whose data cannot be read, with the code and the path of the refusal. */
export const UNREADABLE = {
  // These three are JSON alone. The specification leaves the content of a buffer without a source undefined.
  '3d-tiles-tools/instancedScaleNonUniform.gltf': ['missing-property', '/buffers/0/uri'],
  '3d-tiles-tools/pointCloudQuantizedOctEncoded.gltf': ['missing-property', '/buffers/0/uri'],
  'validator/accessor/valid.gltf': ['missing-property', '/buffers/0/uri'],
  'splats/cesium-native/basic.glb': ['unsupported-extension', '/extensionsRequired/2'],
  'edge-cases/bad-base-view-short.glb': ['view-too-short', '/accessors/0'],
  'edge-cases/bad-index-past-count.glb': ['sparse-index-out-of-range', '/accessors/0/sparse/indices'],
  'edge-cases/bad-values-view-short.glb': ['view-too-short', '/accessors/0/sparse/values'],
  'validator/accessor/alignment.gltf': ['view-too-short', '/accessors/2'],
  'validator/accessor/empty_object.gltf': ['missing-property', '/accessors/0/componentType'],
  'validator/accessor/invalid_sparse_count_and_stride.gltf': ['invalid-property', '/accessors/0/sparse/count'],
  'validator/accessor/matrix_alignment.gltf': ['view-too-short', '/accessors/0'],
  'validator/accessor/small_stride.gltf': ['invalid-property', '/accessors/0'],
  // The validator only warns, but an element of an unknown type has no size.
  'validator/accessor/unknown_type.gltf': ['unsupported-element-type', '/accessors/0/type'],
  'validator/accessor/unresolved_bufferviews.gltf': ['invalid-reference', '/accessors/0/bufferView'],
};

export const readableSamples = () =>
  readdirSync(samplePath(''), { recursive: true })
    .filter((name) => /\.(glb|gltf)$/.test(name) && !(name in UNREADABLE))
    .sort();

const companionOf = (path) => (uri) => new Uint8Array(readFileSync(join(dirname(path), decodeURIComponent(uri))));

/** The codes of the Khronos validator's errors. `path` is where the file's companions are looked for. */
export async function validatorErrors(bytes, path = '') {
  const { validateBytes } = await importPeer('gltf-validator');
  const externalResourceFunction = async (uri) => companionOf(path)(uri);
  const { issues } = await validateBytes(new Uint8Array(bytes), { externalResourceFunction, maxIssues: 0 });
  return [...new Set(issues.messages.filter(({ severity }) => severity === 0).map(({ code }) => code))];
}

let transformIo;

/** Each accessor's array according to glTF-Transform, by the file's own numbers. */
export async function readWithTransform(path) {
  const { Logger, NodeIO } = await importPeer('@gltf-transform/core');
  const { ALL_EXTENSIONS } = await importPeer('@gltf-transform/extensions');
  transformIo ??= new NodeIO()
    .setLogger(new Logger(Logger.Verbosity.SILENT))
    .setStrictResources(false)
    .registerExtensions(ALL_EXTENSIONS)
    .registerDependencies({ 'draco3d.decoder': await draco.createDecoderModule(), 'meshopt.decoder': MeshoptDecoder });
  await MeshoptDecoder.ready;
  const document = await transformIo.readAsJSON(path);
  // It refuses to read the accessors of a file that requires what it does not know.
  delete document.json.extensionsRequired;
  const root = (await transformIo.readJSON(document)).getRoot();
  return root.listAccessors().map((accessor) => accessor.getArray());
}

/** Each accessor's array according to loaders.gl. */
export async function readWithLoadersGl(path) {
  const { parse } = await importPeer('@loaders.gl/core');
  const { GLTFLoader, postProcessGLTF } = await importPeer('@loaders.gl/gltf');
  const fetch = async (uri) =>
    new Response(
      uri.startsWith('data:')
        ? Buffer.from(uri.split(',')[1], 'base64')
        : companionOf(path)(uri.replace(/^.*sample\//, '')),
    );
  const options = { gltf: { loadImages: false }, core: { fetch, baseUrl: 'sample/model' } };
  const parsed = await parse(new Uint8Array(readFileSync(path)).buffer, GLTFLoader, options);
  return postProcessGLTF(parsed).accessors.map(({ value }) => value);
}
