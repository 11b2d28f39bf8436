// Shared code of the optional passes: filling a plane, binding extra textures, and reading without blocking.
import type { Range } from '../../math/range.js';
import { AssetError } from '../../runtime/errors.js';
import { pause } from '../../runtime/waiting.js';
import type { GlBackend, Samplers } from './backend.js';
import { type Program, UNITS } from './link.js';
import { WHOLE_VIEWPORT } from './programs/whole-viewport.js';
import type { StateChanges } from './state.js';
import type { TexturePlane } from './textures.js';

export function drawWhole(backend: GlBackend, state: StateChanges): void {
  backend.bindQuads(state);
  backend.gl.drawArrays(backend.gl.TRIANGLES, 0, 3);
}

/** Gives the program in use samplers that `UNITS` does not name. */
export function bindTextures(
  { gl }: GlBackend,
  state: StateChanges,
  program: Program,
  named: [string, WebGLTexture][],
) {
  const firstFree = Math.max(...Object.values(UNITS)) + 1;
  for (const [i, [name, texture]] of named.entries()) {
    state.texture(firstFree + i, texture);
    gl.uniform1i(gl.getUniformLocation(program.handle, name), firstFree + i);
  }
}

/** A texture of pixels, which the back end counts and destroys as it does a plane. */
export function createImage(backend: GlBackend, format: number, pixelBytes: number, width: number, height: number) {
  const { gl } = backend;
  const image: TexturePlane = {
    texture: gl.createTexture(),
    words: 1,
    width,
    height,
    bytes: pixelBytes * width * height,
  };
  backend.keepingState((state) => {
    state.texture(0, image.texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, format, width, height);
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
      gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
    backend.planes.add(image);
  });
  return image;
}

/** `code` has uniforms with the `width` of the target, and defines `uvec4 texelAt(uint index, Uniforms u)`. */
const eachTexel = (code: string): string => /* glsl */ `${code}
out uvec4 result;
void main() {
  Uniforms u = readUniforms();
  result = texelAt(uint(gl_FragCoord.y) * u.width + uint(gl_FragCoord.x), u);
}`;

interface PassProgram {
  label: string;
  code(): string;
  uniforms: Uint32Array;
  samplers: Samplers;
  textures?: [string, WebGLTexture][];
}

/** Fills a plane of four words an item. */
export function fill(
  backend: GlBackend,
  target: TexturePlane,
  { label, code, uniforms, samplers, textures }: PassProgram,
): void {
  backend.keepingState((state) => {
    const program = backend.program(label, () => [WHOLE_VIEWPORT, eachTexel(code())]);
    backend.use(state, program, uniforms, samplers);
    bindTextures(backend, state, program, textures ?? []);
    backend.drawInto(state, [target], () => drawWhole(backend, state));
  });
}

/** Resolves when the GPU has done all that it has been given. */
async function finished(gl: WebGL2RenderingContext): Promise<void> {
  const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  gl.flush();
  for (;;) {
    await pause(1);
    const status = fence && !gl.isContextLost() ? gl.clientWaitSync(fence, 0, 0) : gl.WAIT_FAILED;
    if (status === gl.WAIT_FAILED)
      throw new AssetError('device-lost', '', 'The WebGL context was lost while it was being read.');
    if (status !== gl.TIMEOUT_EXPIRED) return gl.deleteSync(fence);
  }
}

const TEXEL_BYTES = 16;

/** Reads spans of a plane that has four words an item, by default all of it, without blocking the thread. */
export async function readSoon(
  backend: GlBackend,
  plane: TexturePlane,
  spans: readonly Range[] = [{ first: 0, count: plane.bytes / TEXEL_BYTES }],
): Promise<Uint32Array[]> {
  const { gl } = backend;
  const { width } = plane;
  let bytes = 0;
  const bands = spans.map(({ first: slot, count }) => {
    const top = Math.floor(slot / width);
    const band = { top, rows: Math.ceil((slot + count) / width) - top, at: bytes, skip: slot % width, count };
    bytes += band.rows * width * TEXEL_BYTES;
    return band;
  });
  const buffer = gl.createBuffer();
  backend.reading(plane, buffer, () => {
    gl.bufferData(gl.PIXEL_PACK_BUFFER, bytes, gl.STREAM_READ);
    for (const { top, rows, at } of bands) gl.readPixels(0, top, width, rows, gl.RGBA_INTEGER, gl.UNSIGNED_INT, at);
  });
  await finished(gl);
  const arrays = bands.map(({ count }) => new Uint32Array(4 * count));
  backend.keepingState((state) => {
    state.bind(gl.PIXEL_PACK_BUFFER_BINDING, gl.bindBuffer, gl.PIXEL_PACK_BUFFER, buffer);
    for (const [i, { at, skip }] of bands.entries()) {
      gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, at + skip * TEXEL_BYTES, arrays[i]);
    }
  });
  gl.deleteBuffer(buffer);
  return arrays;
}
