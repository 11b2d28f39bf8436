// Shared code of the optional render passes.
import type { Bindings, Draw, GpuBackend } from './backend.js';

/** A texture of pixels, which the back end counts until it is destroyed. */
export class ImageTexture {
  readonly texture: GPUTexture;
  readonly view: GPUTextureView;
  readonly #backend: GpuBackend;
  readonly #bytes: number;

  constructor(backend: GpuBackend, format: GPUTextureFormat, pixelBytes: number, width: number, height: number) {
    const { RENDER_ATTACHMENT, TEXTURE_BINDING, COPY_DST } = GPUTextureUsage;
    const usage = RENDER_ATTACHMENT | TEXTURE_BINDING | COPY_DST;
    this.texture = backend.device.createTexture({ label: 'splatpack', size: [width, height], format, usage });
    this.view = this.texture.createView();
    this.#backend = backend;
    this.#bytes = pixelBytes * width * height;
    backend.bytes += this.#bytes;
  }

  destroy(): void {
    this.#backend.bytes -= this.#bytes;
    this.#backend.release(this.texture);
  }
}

export function drawWhole(backend: GpuBackend, pipeline: GPURenderPipeline, bindings: Bindings[]): Draw {
  const ready = backend.quadsWith(pipeline, bindings);
  return (pass) => {
    ready(pass);
    pass.draw(3);
  };
}
