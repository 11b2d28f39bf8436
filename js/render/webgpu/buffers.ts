import { expectArgument } from '../../runtime/errors.js';
import type { Splats } from '../../splat/types.js';
import type { Plane, PlaneStore } from '../gpu/planes.js';
import type { Run } from '../gpu/slots.js';
import { type UploadedSplats, uploadTo } from '../gpu/upload.js';

export interface BufferPlane extends Plane {
  readonly buffer: GPUBuffer;
}

/** Planes as storage buffers. */
export class BufferStore implements PlaneStore<BufferPlane> {
  readonly device: GPUDevice;
  readonly limit: string;
  bytes = 0;
  readonly #maxBytes: number;

  constructor(device: GPUDevice) {
    expectArgument(typeof device?.createBuffer === 'function', 'Expected a GPUDevice: await adapter.requestDevice().');
    this.device = device;
    const { maxStorageBufferBindingSize, maxBufferSize } = device.limits;
    this.#maxBytes = Math.min(maxStorageBufferBindingSize, maxBufferSize);
    this.limit = `this device's maxStorageBufferBindingSize is ${maxStorageBufferBindingSize} and its maxBufferSize ${maxBufferSize}. Ask for the adapter's own in requestDevice({ requiredLimits }).`;
  }

  capacity(words: number): number {
    return Math.floor(this.#maxBytes / 4 / words);
  }

  /** `usage` adds to that of a storage buffer. */
  create(count: number, words: number, usage = 0): BufferPlane {
    const bytes = Math.max(1, count) * words * 4;
    this.bytes += bytes;
    const { STORAGE, COPY_DST, COPY_SRC } = GPUBufferUsage;
    return {
      bytes,
      words,
      buffer: this.device.createBuffer({
        label: 'splatpack',
        size: bytes,
        usage: STORAGE | COPY_DST | COPY_SRC | usage,
      }),
    };
  }

  write({ buffer, words }: BufferPlane, first: number, data: Uint32Array): void {
    this.device.queue.writeBuffer(buffer, first * words * 4, data as Uint32Array<ArrayBuffer>);
  }

  /** Records commands of our own, and submits them at once. */
  submit(record: (encoder: GPUCommandEncoder) => void): void {
    const encoder = this.device.createCommandEncoder({ label: 'splatpack' });
    record(encoder);
    this.device.queue.submit([encoder.finish()]);
  }

  copyItems(from: BufferPlane, to: BufferPlane, { first, count, slot }: Run): void {
    const each = 4 * from.words;
    this.submit((encoder) =>
      encoder.copyBufferToBuffer(from.buffer, first * each, to.buffer, slot * each, count * each),
    );
  }

  destroy({ buffer, bytes }: BufferPlane): void {
    this.bytes -= bytes;
    this.release(buffer);
  }

  protected release(buffer: GPUBuffer): void {
    buffer.destroy();
  }
}

/**
 * Puts each plane in a storage buffer, as `wgsl.read` and `wgsl.readSh` expect it.
 *
 * @example
 * const { color, transformA, transformB, sh } = uploadSplats(device, await loadSplats('scene.ply'));
 */
export function uploadSplats(device: GPUDevice, splats: Splats): UploadedSplats<GPUBuffer> {
  return uploadTo(new BufferStore(device), splats, (plane) => plane.buffer);
}
