// Splats are trained to blend as sRGB. If a host's picture is linear, it is encoded before their draw and decoded after
// it.

import type { Viewpoint } from '../base/camera.js';
import type { GlBackend } from './backend.js';
import { bindTextures, createImage, drawWhole } from './passes.js';
import { CONVERT } from './programs/draw.js';
import { WHOLE_VIEWPORT } from './programs/whole-viewport.js';
import type { TexturePlane } from './textures.js';

const recoding = (toSrgb: boolean): string => /* glsl */ `${CONVERT}
uniform highp sampler2D picture;
out vec4 result;

void main() {
  vec4 pixel = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
  float alpha = min(pixel.a, 1.0);
  vec3 c = alpha > 0.0 ? pixel.rgb / alpha : vec3(0);
  result = vec4(convert(c, ${toSrgb}, ${!toSrgb}) * alpha, alpha);
}`;

export class GlRecoder {
  readonly #backend: GlBackend;
  #copy: TexturePlane | undefined;

  constructor(backend: GlBackend) {
    this.#backend = backend;
  }

  /** Rewrites a viewport of the bound target, which is of half floats. */
  recode({ x, y, width, height }: Viewpoint, toSrgb: boolean): void {
    const backend = this.#backend;
    const { gl } = backend;
    const corners = [x, y, x + width, y + height] as const;
    const copy = this.#copyReaching(corners[2], corners[3]);
    backend.keepingState((state) => {
      const target = gl.getParameter(gl.DRAW_FRAMEBUFFER_BINDING);
      state.bind(gl.READ_FRAMEBUFFER_BINDING, gl.bindFramebuffer, gl.READ_FRAMEBUFFER, target);
      backend.drawInto(state, [copy], () =>
        gl.blitFramebuffer(...corners, ...corners, gl.COLOR_BUFFER_BIT, gl.NEAREST),
      );
    });
    backend.keepingState((state) => {
      const program = backend.program(`recode ${toSrgb}`, () => [WHOLE_VIEWPORT, recoding(toSrgb)]);
      backend.use(state, program, new Uint32Array(4), {});
      bindTextures(backend, state, program, [['picture', copy.texture]]);
      backend.rasterize(state, x, y, width, height);
      state.enable(false, gl.BLEND, gl.DEPTH_TEST, gl.STENCIL_TEST);
      drawWhole(backend, state);
    });
  }

  #copyReaching(right: number, top: number): TexturePlane {
    const backend = this.#backend;
    const old = this.#copy;
    if (old && old.width >= right && old.height >= top && backend.planes.has(old)) return old;
    this.free();
    this.#copy = createImage(
      backend,
      backend.gl.RGBA16F,
      8,
      Math.max(right, old?.width ?? 0),
      Math.max(top, old?.height ?? 0),
    );
    return this.#copy;
  }

  free(): void {
    if (this.#copy) this.#backend.destroy(this.#copy);
    this.#copy = undefined;
  }
}
