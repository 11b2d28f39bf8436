// Runs in the page before any engine, and measures at the WebGL2 context, so that every engine is measured alike.
import { countGpuBytes } from '../../browser/render/page/gpu-bytes.js';

/** The context of the page's first canvas that draws splats, its `memory`, and the `splats` of its last such draw. */
export const probe = { gl: null, memory: null, splats: 0, draws: 0, afterDraw: null };

const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (type, attributes) {
  if (type !== 'webgl2') return getContext.call(this, type, attributes);
  const gl = getContext.call(this, type, { ...attributes, preserveDrawingBuffer: true });
  if (gl && !Object.hasOwn(gl, 'drawElementsInstanced')) watch(gl);
  return gl;
};

/** Every engine here draws its splats, and nothing else, as instances of many quads. */
function watch(gl) {
  const memory = countGpuBytes(gl);
  const draw = gl.drawElementsInstanced.bind(gl);
  gl.drawElementsInstanced = (mode, indices, type, offset, instances) => {
    const again = () => draw(mode, indices, type, offset, instances);
    again();
    Object.assign(probe, { gl, memory, splats: (indices / 6) * instances, draws: probe.draws + 1 });
    probe.afterDraw?.(again);
  };
}

/** The canvas as RGBA bytes, from the bottom row up. */
export function readCanvas() {
  const { gl } = probe;
  const { width, height } = gl.canvas;
  const pixels = new Uint8Array(4 * width * height);
  const bound = gl.getParameter(gl.READ_FRAMEBUFFER_BINDING);
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, null);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, bound);
  return pixels;
}

/** The mean squared error of the colours, and the share of pixels that are opaque in `reference` and now under half so. */
export function score(pixels, reference) {
  if (pixels.length !== reference.length) throw new Error('The picture has another size than its reference.');
  let [squares, holes] = [0, 0];
  for (let i = 0; i < pixels.length; i += 4) {
    for (let c = i; c < i + 3; c++) squares += (pixels[c] - reference[c]) ** 2;
    if (reference[i + 3] >= 230 && pixels[i + 3] < 128) holes++;
  }
  const count = pixels.length / 4;
  return { error: squares / (3 * count * 255 ** 2), holes: holes / count };
}

/** Each fragment multiplies its pixel by this, which a float holds exactly. */
const DECAY = 255 / 256;

/** Repeats a draw into a target of floats, with a blend that ignores the shader's colour and so counts its fragments. */
function fragmentsOf(gl, draw) {
  const { width, height } = gl.canvas;
  if (!gl.getExtension('EXT_color_buffer_float') || !gl.getExtension('EXT_float_blend'))
    throw new Error('Counting fragments needs a GPU that blends floats.');
  const framebuffer = gl.getParameter(gl.FRAMEBUFFER_BINDING);
  const factors = ['SRC_RGB', 'DST_RGB', 'SRC_ALPHA', 'DST_ALPHA'].map((name) => gl.getParameter(gl[`BLEND_${name}`]));
  gl.bindRenderbuffer(gl.RENDERBUFFER, gl.createRenderbuffer());
  gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGBA32F, width, height);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  const target = gl.getParameter(gl.RENDERBUFFER_BINDING);
  gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, target);
  gl.clearBufferfv(gl.COLOR, 0, [1, 1, 1, 1]);
  gl.blendColor(DECAY, DECAY, DECAY, DECAY);
  gl.blendFunc(gl.ZERO, gl.CONSTANT_COLOR);
  draw();
  const values = new Float32Array(4 * width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, values);
  gl.blendFuncSeparate(...factors);
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.deleteRenderbuffer(target);
  let fragments = 0;
  for (let i = 0; i < values.length; i += 4) fragments += Math.round(Math.log(values[i]) / Math.log(DECAY));
  return fragments;
}

/** The splats that `frame` sends to be drawn, and the fragments that they blend. */
export function countWork(frame) {
  const work = { splats: 0, fragments: 0 };
  probe.afterDraw = (draw) => {
    work.splats += probe.splats;
    work.fragments += fragmentsOf(probe.gl, draw);
  };
  frame();
  probe.afterDraw = null;
  return work;
}
