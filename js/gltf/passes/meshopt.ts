import { decodeMeshopt, MAX_MESHOPT_BYTES } from '../../codecs/meshopt.js';
import { AssetError, allocate, describe, quote } from '../../runtime/errors.js';
import { AlreadyReported, type Asset } from '../asset.js';
import { MESHOPT } from '../extensions.js';
import type { Pass } from '../resources.js';
import { type BufferLoader, forEachPooled, sliceBuffer } from '../resources.js';

interface MeshoptJson {
  buffer: number;
  byteOffset?: number;
  byteLength: number;
  byteStride: number;
  count: number;
  mode: string;
  filter?: string;
}

/** The strides that each mode and filter can decode. The decoder does not check them itself. */
const STRIDES: Record<string, (stride: number) => boolean> = {
  'ATTRIBUTES NONE': (stride) => stride > 0 && stride % 4 === 0 && stride <= 256,
  'ATTRIBUTES EXPONENTIAL': (stride) => STRIDES['ATTRIBUTES NONE'](stride),
  'ATTRIBUTES OCTAHEDRAL': (stride) => stride === 4 || stride === 8,
  'ATTRIBUTES COLOR': (stride) => stride === 4 || stride === 8,
  'ATTRIBUTES QUATERNION': (stride) => stride === 8,
  'TRIANGLES NONE': (stride) => stride === 2 || stride === 4,
  'INDICES NONE': (stride) => stride === 2 || stride === 4,
};

/** The densest stream, all zeros in bitstream v1, decodes each byte to 4 × 256 bytes. */
const MAX_RATIO = 1024;

async function decodeView(asset: Asset, loadBuffer: BufferLoader, index: number): Promise<void> {
  const view = asset.tables.views[index];
  const extensions = asset.json.bufferViews?.[index].extensions ?? {};
  const name = MESHOPT.find((candidate) => extensions[candidate]);
  if (!name) throw new AlreadyReported();
  const { buffer, byteOffset, byteLength, byteStride, count, mode, filter } = extensions[name] as MeshoptJson;
  const path = `/bufferViews/${index}/extensions/${name}`;
  const kind = `${mode} ${filter ?? 'NONE'}`;
  if (!STRIDES[kind]?.(byteStride) || (mode === 'TRIANGLES' && count % 3 !== 0)) {
    const message = `${path} has ${count} elements of ${byteStride} bytes as ${quote(kind)}, which meshopt does not allow.`;
    throw new AssetError('invalid-property', path, message);
  }
  const size = count * byteStride;
  if (size < view.length) {
    throw new AssetError('view-too-short', path, `${path} decodes to ${size} bytes, but its view has ${view.length}.`);
  }
  const malformed = (reason: string): AssetError =>
    new AssetError('decode-failed', path, `${path} cannot be decoded: ${reason}`);
  if (size > byteLength * MAX_RATIO) throw malformed(`${byteLength} bytes cannot hold ${size}.`);
  if (size + byteLength > MAX_MESHOPT_BYTES) {
    throw new AssetError('out-of-memory', path, `${path} decodes to ${size} bytes, and meshopt works within 2 GiB.`);
  }
  // The views' own lengths have been checked; a stream may decode to more.
  asset.reserve(size - view.length, path);

  const source = sliceBuffer(
    asset,
    await loadBuffer(buffer),
    { buffer, offset: byteOffset ?? 0, length: byteLength },
    path,
  );
  const bytes = allocate(Uint8Array, size);
  await decodeMeshopt(bytes, count, byteStride, source, mode, filter ?? 'NONE').catch((cause) => {
    throw cause instanceof AssetError ? cause : malformed(describe(cause));
  });
  asset.views[index] = bytes.subarray(0, view.length);
}

export const run: Pass = async (asset, loadBuffer) => {
  const { views } = asset.tables;
  const compressed = [...views.keys()].filter((index) => views[index].valid && views[index].compressed);
  const total = compressed.reduce((sum, index) => sum + views[index].length, 0);
  asset.context.limit('outputBytes', total, 'The size of the decoded views in bytes', '/bufferViews');
  await forEachPooled(compressed, (index) => decodeView(asset, loadBuffer, index).catch(asset.fail));
};
