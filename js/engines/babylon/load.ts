import type { GaussianSplattingMaterial } from '@babylonjs/core/Materials/GaussianSplatting/gaussianSplattingMaterial.js';
import { GaussianSplattingMesh } from '@babylonjs/core/Meshes/GaussianSplatting/gaussianSplattingMesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { compile } from '../../runtime/compile.js';
import { AssetError, expectArgument } from '../../runtime/errors.js';
import { type Input, withInput } from '../../runtime/input.js';
import type { Source } from '../../runtime/options.js';
import { BOOLEAN, checkOptions, STRING } from '../../runtime/schema.js';
import { untilAborted } from '../../runtime/waiting.js';
import { uprightMatrix } from '../../splat/axes.js';
import { Decoder, withDecoder } from '../../splat/decoder.js';
import { chooseReader } from '../../splat/formats/readers.js';
import { READ_SCHEMA } from '../../splat/schema.js';
import { floatTarget } from '../../splat/target.js';
import type { Axes, ReadOptions } from '../../splat/types.js';
import { decodeRows, type Rows, rowsModule } from './rows.js';

/** The options of `readGaussians`, without `worker`, and the following. */
export interface SplatMeshOptions extends Omit<ReadOptions, 'worker'> {
  /** Default: the file's name. */
  name?: string;
  /** Babylon's own option: keeps the rows in `mesh.splatsData`, as baking a transform needs. */
  keepInRam?: boolean;
}

/** The highest degree that Babylon's shaders evaluate. */
const MAX_SH_DEGREE = 4;

/** The filters that scenes are trained with, 0.3 and 0.1 px². Babylon measures them in half pixels. */
const KERNEL_SIZES = { plain: 1.2, antialiased: 0.4 };

/** The axes in which a scene stands upright, and glTF splats face the way that Babylon's glTF meshes do. */
function uprightAxes(axes: Axes, scene: Scene): Axes {
  if (!scene.useRightHandedSystem) return 'RUF';
  const standsAlready = uprightMatrix(axes).every((value, i) => value === (i % 5 === 0 ? 1 : 0));
  return standsAlready ? axes : 'RUB';
}

async function openUpright(input: Input, scene: Scene, options: SplatMeshOptions): Promise<Decoder> {
  const target = floatTarget(options);
  target.maxShDegree = Math.min(target.maxShDegree, MAX_SH_DEGREE);
  const reader = await chooseReader(input, options);
  return Decoder.open(
    reader.module,
    async (job) => {
      const opened = await reader.open(input, job, options);
      // Only now are the file's axes known, and the decoder has yet to read its target.
      target.axes ??= uprightAxes(target.sourceAxes ?? opened.header.axes, scene);
      return opened;
    },
    target,
    input.context,
  );
}

/** Babylon's textures are as wide as the device allows, and always have a texel to spare. */
function texelsFor(count: number, scene: Scene): number {
  const side = scene.getEngine().getCaps().maxTextureSize;
  if (count < side * side) return side * (Math.floor(count / side) + 1);
  throw new AssetError('device-limit', '', `${count} splats do not fit this device's textures of ${side}² texels.`);
}

function readRows(input: Input, scene: Scene, options: SplatMeshOptions) {
  return withDecoder(openUpright(input, scene, options), async (decoder) => {
    const { header } = decoder;
    const rows = await decodeRows(decoder, texelsFor(header.count, scene), input.context);
    return { header, rows, fileName: input.name };
  });
}

/** Babylon restores a mesh after a lost context, except for its SH and its sort order. */
function surviveLostContext(mesh: GaussianSplattingMesh, shTextures: Rows['shTextures']): void {
  const engine = mesh.getEngine();
  if (engine.doNotHandleContextLost) return;
  // Babylon keeps no data for SH textures. They would come back as zeros, which decode to coefficients of -1.
  for (const [index, texture] of (mesh.shTextures ?? []).entries()) {
    const internal = texture.getInternalTexture();
    if (internal) internal._bufferView ??= new Uint32Array(shTextures[index].buffer);
  }
  sortOnRestore(mesh);
}

/** Otherwise the mesh would be missing until the camera moves. */
function sortOnRestore(mesh: GaussianSplattingMesh): void {
  const restored = mesh.getEngine().onContextRestoredObservable;
  const observer = restored.add(() => mesh._postToWorker(true));
  mesh.onDisposeObservable.addOnce(() => restored.remove(observer));
}

/**
 * Reads any splat file into a new mesh of `scene`. It stands upright with no rotation or scaling of its own.
 *
 * @example
 * const mesh = await loadSplatMesh('garden.spz', scene);
 * mesh.position.y = 1;
 */
export async function loadSplatMesh(
  source: Source,
  scene: Scene,
  options: SplatMeshOptions = {},
): Promise<GaussianSplattingMesh> {
  expectArgument(typeof scene?.getEngine === 'function', 'loadSplatMesh() takes a source and a Babylon scene.');
  await checkOptions(options, { ...READ_SCHEMA, name: STRING, keepInRam: BOOLEAN });
  // The module downloads in parallel with the file. A failure is reported when the module is needed.
  Promise.all([compile(rowsModule), rowsModule.glue()]).catch(() => {});
  const { header, rows, fileName } = await withInput(source, options, (input) => readRows(input, scene, options));
  if (scene.isDisposed) throw new DOMException('The scene was disposed before the splats had loaded.', 'AbortError');
  const mesh = new GaussianSplattingMesh(options.name ?? fileName ?? 'splats', null, scene, options.keepInRam);
  const material = mesh.material as GaussianSplattingMaterial;
  material.compensation = header.antialiased;
  material.kernelSize = KERNEL_SIZES[header.antialiased ? 'antialiased' : 'plain'];
  if (header.count === 0) return mesh;
  const sh = header.shDegree > 0 ? rows.shTextures : undefined;
  const updating = mesh.updateDataAsync(rows.bytes.buffer, sh, undefined, header.shDegree);
  try {
    await untilAborted(updating, options.signal);
    surviveLostContext(mesh, rows.shTextures);
    return mesh;
  } catch (error) {
    // An update cannot be stopped, and would go on to make textures for a mesh that had been disposed.
    mesh.isVisible = false;
    updating.catch(() => {}).then(() => mesh.dispose(false));
    throw error;
  }
}
