import type { Splats } from '../../splat/types.js';
import { type UploadedSplats, uploadTo } from '../gpu/upload.js';
import { BufferStore } from './buffers.js';

/**
 * Puts each plane in a storage buffer, as `wgsl.read` and `wgsl.readSh` expect it.
 *
 * @example
 * const { color, transformA, transformB, sh } = uploadSplats(device, await loadSplats('scene.ply'));
 */
export function uploadSplats(device: GPUDevice, splats: Splats): UploadedSplats<GPUBuffer> {
  return uploadTo(new BufferStore(device), splats, (plane) => plane.buffer);
}
