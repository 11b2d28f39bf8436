import { AssetError, expectArgument } from '../../runtime/errors.js';
import type { Splats } from '../../splat/types.js';
import { outOfMemory, type Plane, type PlaneStore, texelWords } from '../gpu/planes.js';
import type { Run } from '../gpu/slots.js';
import { type UploadedSplats, uploadTo } from '../gpu/upload.js';
import type { SlowState } from './slow-state.js';
import { keepingState, type StateChanges } from './state.js';

export interface TexturePlane extends Plane {
  readonly texture: WebGLTexture;
  readonly width: number;
  readonly height: number;
}

const NARROWEST = 1024;

const texelAt = ({ width }: TexturePlane, index: number): [x: number, y: number] => [
  index % width,
  Math.floor(index / width),
];

/** Planes as integer textures, filled row by row. Widths are powers of two, which the shaders rely on. */
export class TextureStore implements PlaneStore<TexturePlane> {
  readonly gl: WebGL2RenderingContext;
  readonly limit: string;
  protected slowState: SlowState | undefined;
  readonly #side: number;
  readonly #fail: (error: Error) => void;
  /** The planes of the current context. A restored context refuses to delete textures from before the loss. */
  readonly planes = new Set<TexturePlane>();

  /** `fail` is called when the GPU has no memory for a plane. */
  constructor(gl: WebGL2RenderingContext, fail: (error: Error) => void) {
    expectArgument(typeof gl?.texStorage2D === 'function', "Expected a WebGL2 context: canvas.getContext('webgl2').");
    this.gl = gl;
    this.#fail = fail;
    // A lost context reports nothing, so fall back to the minimum that WebGL2 allows.
    const size = gl.getParameter(gl.MAX_TEXTURE_SIZE) ?? 2048;
    this.#side = 2 ** Math.floor(Math.log2(size));
    this.limit = `this device's MAX_TEXTURE_SIZE is ${size}.`;
  }

  get bytes(): number {
    return [...this.planes].reduce((sum, { bytes }) => sum + bytes, 0);
  }

  keepingState(work: (state: StateChanges) => void): void {
    keepingState(this.gl, this.slowState, work);
  }

  capacity(words: number): number {
    return Math.floor((this.#side ** 2 * texelWords(words)) / words);
  }

  #formats(words: number): [internal: number, external: number] {
    const { gl } = this;
    if (texelWords(words) === 4) return [gl.RGBA32UI, gl.RGBA_INTEGER];
    return words === 2 ? [gl.RG32UI, gl.RG_INTEGER] : [gl.R32UI, gl.RED_INTEGER];
  }

  create(count: number, words: number): TexturePlane {
    return this.#allocate(count, words, true);
  }

  createUnchecked(count: number, words: number): TexturePlane {
    return this.#allocate(count, words, false);
  }

  #allocate(count: number, words: number, isChecked: boolean): TexturePlane {
    const { gl } = this;
    const texels = Math.max(1, (count * words) / texelWords(words));
    let width = Math.min(NARROWEST, this.#side);
    while (texels > width * this.#side) width *= 2;
    const height = Math.ceil(texels / width);
    const plane = { texture: gl.createTexture(), words, width, height, bytes: width * height * texelWords(words) * 4 };
    this.keepingState((state) => {
      state.texture(0, plane.texture);
      gl.texStorage2D(gl.TEXTURE_2D, 1, this.#formats(words)[0], width, height);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
      this.planes.add(plane);
      if (!isChecked) return;
      // `getError` would report this too, but would also consume the caller's own errors.
      if (gl.getTexParameter(gl.TEXTURE_2D, gl.TEXTURE_IMMUTABLE_FORMAT) === false) this.#fail(outOfMemory(plane));
    });
    return plane;
  }

  write(plane: TexturePlane, first: number, data: Uint32Array): void {
    const { gl } = this;
    const { words, width } = plane;
    if (!this.planes.has(plane)) return;
    this.keepingState((state) => {
      state.texture(0, plane.texture);
      state.bind(gl.PIXEL_UNPACK_BUFFER_BINDING, gl.bindBuffer, gl.PIXEL_UNPACK_BUFFER, null);
      state.pixelStore(0, gl.UNPACK_FLIP_Y_WEBGL, gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL);
      state.pixelStore(0, gl.UNPACK_ROW_LENGTH, gl.UNPACK_SKIP_ROWS, gl.UNPACK_SKIP_PIXELS);
      state.pixelStore(4, gl.UNPACK_ALIGNMENT);
      const lanes = texelWords(words);
      // At most three rectangles: the rest of a row, whole rows, and the start of a row.
      for (let done = 0; done < data.length; ) {
        const [x, y] = texelAt(plane, (first * words + done) / lanes);
        const left = (data.length - done) / lanes;
        const across = Math.min(left, width - x);
        const down = across === width ? Math.floor(left / width) : 1;
        gl.texSubImage2D(gl.TEXTURE_2D, 0, x, y, across, down, this.#formats(words)[1], gl.UNSIGNED_INT, data, done);
        done += across * down * lanes;
      }
    });
  }

  copyItems(from: TexturePlane, to: TexturePlane, { first, count, slot }: Run): void {
    const { gl } = this;
    if (!this.planes.has(from)) return;
    this.keepingState((state) => {
      const framebuffer = gl.createFramebuffer();
      state.bind(gl.READ_FRAMEBUFFER_BINDING, gl.bindFramebuffer, gl.READ_FRAMEBUFFER, framebuffer);
      gl.framebufferTexture2D(gl.READ_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, from.texture, 0);
      state.texture(0, to.texture);
      const each = from.words / texelWords(from.words);
      // Whole rows go together where they line up. Otherwise a piece ends where a row of either texture does.
      for (let done = 0; done < count * each; ) {
        const [source, target] = [texelAt(from, first * each + done), texelAt(to, slot * each + done)];
        const left = count * each - done;
        const across = Math.min(left, from.width - source[0], to.width - target[0]);
        const down = across === Math.max(from.width, to.width) ? Math.floor(left / across) : 1;
        gl.copyTexSubImage2D(gl.TEXTURE_2D, 0, ...target, ...source, across, down);
        done += across * down;
      }
      gl.deleteFramebuffer(framebuffer);
    });
  }

  destroy(plane: TexturePlane): void {
    if (this.planes.delete(plane)) this.gl.deleteTexture(plane.texture);
  }
}

/**
 * Puts each plane in an integer texture, as `glsl.read` and `glsl.readSh` expect it.
 *
 * @example
 * const { color, transformA, transformB, sh } = uploadSplats(gl, await loadSplats('scene.ply'));
 */
export function uploadSplats(gl: WebGL2RenderingContext, splats: Splats): UploadedSplats<WebGLTexture> {
  let failure: Error | undefined;
  const store = new TextureStore(gl, (error) => {
    failure = error;
  });
  if (gl.isContextLost()) throw new AssetError('device-lost', '', 'The WebGL context is lost.');
  const uploaded = uploadTo(store, splats, (plane) => plane.texture);
  if (!failure) return uploaded;
  uploaded.dispose();
  throw failure;
}
