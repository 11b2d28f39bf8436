// Splats are trained to blend as sRGB. If a host's picture is linear, it is encoded before their draw and decoded after
// it.

import type { Draw, GpuBackend, PassFormats } from './backend.js';
import { drawWhole, ImageTexture } from './passes.js';
import { CONVERT } from './programs/draw.js';
import { WHOLE_VIEWPORT } from './programs/whole-viewport.js';

const recoding = (toSrgb: boolean): string => /* wgsl */ `${WHOLE_VIEWPORT}${CONVERT}
@group(0) @binding(0) var picture: texture_2d<f32>;

@fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let pixel = textureLoad(picture, vec2u(at.xy), 0);
  let alpha = min(pixel.a, 1.0);
  let c = select(vec3f(), pixel.rgb / alpha, alpha > 0.0);
  return vec4f(convert(c, ${toSrgb}, ${!toSrgb}) * alpha, alpha);
}`;

export class GpuRecoder {
  readonly #backend: GpuBackend;
  #copy: ImageTexture | undefined;

  constructor(backend: GpuBackend) {
    this.#backend = backend;
  }

  /** Records a copy of a half-float picture, and returns a function that rewrites the picture in the next pass. */
  record(encoder: GPUCommandEncoder, picture: GPUTexture, formats: PassFormats, toSrgb: boolean): Draw {
    const backend = this.#backend;
    const { width, height, format } = picture;
    if (this.#copy?.texture.width !== width || this.#copy.texture.height !== height) this.free();
    this.#copy ??= new ImageTexture(backend, format, 8, width, height);
    encoder.copyTextureToTexture({ texture: picture }, { texture: this.#copy.texture }, [width, height]);
    const { depthFormat, sampleCount } = formats;
    const pipeline = backend.renderPipeline(`recode ${toSrgb}`, () => recoding(toSrgb), {
      targets: [{ format }],
      multisample: { count: sampleCount },
      depthStencil: depthFormat && { format: depthFormat, depthCompare: 'always', depthWriteEnabled: false },
    });
    return drawWhole(backend, pipeline, [[this.#copy.view]]);
  }

  free(): void {
    this.#copy?.destroy();
    this.#copy = undefined;
  }
}
