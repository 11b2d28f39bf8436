import wasm from 'draco3dgltf/draco_decoder_gltf.wasm';
import createDraco, { type Decoder, type Draco, type Mesh } from 'draco3dgltf/draco_decoder_gltf_nodejs.js';
import { asBytes } from '../runtime/channel.js';
import { compile, startEmscripten, type WasmFile } from '../runtime/compile.js';
import { AssetError, allocate, describe } from '../runtime/errors.js';

/** One of Draco's own builds. */
export interface DracoBuild {
  wasm: WasmFile;
  create: typeof createDraco;
}

export const meshBuild: DracoBuild = { wasm, create: createDraco };

/** The header is "DRACO", two bytes of version, and the kind of geometry. */
export const isPointCloud = (stream: Uint8Array): boolean =>
  String.fromCharCode(...stream.subarray(0, 5)) === 'DRACO' && stream[7] === 0;

/** A decoded stream, valid until `withDracoMesh` returns. */
export interface DracoMesh {
  vertexCount: number;
  /** False for a point cloud, which has no indices. */
  hasFaces: boolean;
  indices(asStrip: boolean): Uint32Array;
  /** Fills `target` in its own type. False if the stream has no such attribute, with that many components. */
  attribute(id: number, components: number, target: ArrayBufferView): boolean;
}

/** A heap never shrinks, so an instance that has grown past this is discarded. */
const RETIRE_BYTES = 64 << 20;

/** The heap allowed for any stream, and for each of its corners and vertices. It is several times what Draco needs. */
const [BASE_BYTES, ELEMENT_BYTES] = [8 << 20, 1024];

const instances = new Map<DracoBuild, Promise<Draco>>();
/** The heap allowance of the stream being decoded. Decoding is synchronous, so there is at most one. */
let allowance: { heapBytes: number; isSpent: boolean } | undefined;

/**
 * Limits the heap's growth. Draco allocates for whatever counts a stream claims, and has no setting to prevent that.
 */
function boundGrowth({ exports }: WebAssembly.Instance): void {
  const memory = Object.values(exports).find((value) => value instanceof WebAssembly.Memory) as WebAssembly.Memory;
  const grow = memory.grow.bind(memory);
  memory.grow = (pages) => {
    if (!allowance || memory.buffer.byteLength + 65536 * pages <= allowance.heapBytes) return grow(pages);
    allowance.isSpent = true;
    throw new RangeError();
  };
}

async function instantiate(build: DracoBuild): Promise<Draco> {
  return startEmscripten(
    ({ instantiateWasm }) =>
      build.create({
        instantiateWasm: (imports: WebAssembly.Imports, receive: (started: WebAssembly.Instance) => void) =>
          instantiateWasm(imports, (started) => {
            boundGrowth(started);
            receive(started);
          }),
        print() {},
        printErr() {},
      }),
    await compile(build.wasm),
  );
}

function withAllowance<T>(heapBytes: number, decode: () => T): T {
  allowance = { heapBytes, isSpent: false };
  try {
    return decode();
  } catch (cause) {
    throw allowance.isSpent ? new Error('it claims far more than its accessors declare.', { cause }) : cause;
  } finally {
    allowance = undefined;
  }
}

function withMemory<T>(draco: Draco, bytes: number, work: (address: number) => T): T {
  const address = bytes < 2 ** 31 && draco._malloc(bytes);
  if (!address) throw new Error(`there is no memory for ${bytes} bytes`);
  const result = work(address);
  draco._free(address);
  return result;
}

function wrapMesh(draco: Draco, decoder: Decoder, mesh: Mesh): DracoMesh {
  const fill = (target: ArrayBufferView, write: (address: number) => boolean): boolean =>
    withMemory(draco, target.byteLength, (address) => {
      const written = write(address);
      asBytes(target).set(draco.HEAPU8.subarray(address, address + target.byteLength));
      return written;
    });
  return {
    vertexCount: mesh.num_points(),
    hasFaces: mesh instanceof draco.Mesh,
    indices(asStrip) {
      if (asStrip) {
        const list = new draco.DracoInt32Array();
        decoder.GetTriangleStripsFromMesh(mesh, list);
        const strip = Uint32Array.from({ length: list.size() }, (_, i) => list.GetValue(i));
        draco.destroy(list);
        return strip;
      }
      const corners = allocate<Uint32Array>(Uint32Array, 3 * mesh.num_faces());
      fill(corners, (address) => decoder.GetTrianglesUInt32Array(mesh, corners.byteLength, address));
      return corners;
    },
    attribute(id, components, target) {
      const attribute = decoder.GetAttributeByUniqueId(mesh, id);
      if (!attribute.ptr || attribute.num_components() !== components) return false;
      // Draco names its types as JavaScript does: Uint16Array is DT_UINT16.
      const type = draco[`DT_${target.constructor.name.replace('Array', '').toUpperCase()}`];
      return fill(target, (to) =>
        decoder.GetAttributeDataArrayForAllPoints(mesh, attribute, type, target.byteLength, to),
      );
    },
  };
}

/**
 * Decodes a stream, and keeps the result until `read` returns. `elements` is the sum of its accessors' counts, and
 * `path` the JSON pointer that refers to it.
 */
export async function withDracoMesh(
  build: DracoBuild,
  bytes: Uint8Array,
  elements: number,
  path: string,
  read: (mesh: DracoMesh) => void,
): Promise<void> {
  const used = instances.get(build) ?? instantiate(build);
  instances.set(build, used);
  try {
    const draco = await used;
    // Another load may have broken this instance during the wait.
    if (used !== instances.get(build)) return await withDracoMesh(build, bytes, elements, path, read);
    const decoder = new draco.Decoder();
    const kind = isPointCloud(bytes) ? 'PointCloud' : 'Mesh';
    const mesh = new draco[kind]();
    withMemory(draco, bytes.length, (address) => {
      draco.HEAPU8.set(bytes, address);
      const heapBytes = draco.HEAPU8.length + BASE_BYTES + 4 * bytes.length + ELEMENT_BYTES * elements;
      const status = withAllowance(heapBytes, () => decoder[`DecodeArrayTo${kind}`](address, bytes.length, mesh));
      if (!status.ok()) throw new Error(status.error_msg());
    });
    read(wrapMesh(draco, decoder, mesh));
    draco.destroy(mesh);
    draco.destroy(decoder);
    if (draco.HEAPU8.length > RETIRE_BYTES) instances.delete(build);
  } catch (cause) {
    // A bad stream can trap halfway, so the instance is discarded, with everything that it allocated.
    if (used === instances.get(build)) instances.delete(build);
    if (cause instanceof AssetError) throw cause;
    throw new AssetError('decode-failed', path, `${path} cannot be decoded: ${describe(cause)}`, { cause });
  }
}
