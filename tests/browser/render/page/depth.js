// Runs in the page: reads the depth that a renderer has written, by means that share no code with it.
import { beginClearedPass, readFromDevice } from './stage.js';

function readWebGL2({ gl, renderer }, camera) {
  const { width, height } = camera;
  const attach = (format, point) => {
    const texture = gl.createTexture();
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, format, width, height);
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
      gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, point, gl.TEXTURE_2D, texture, 0);
    return texture;
  };
  const depth = attach(gl.DEPTH_COMPONENT32F, gl.DEPTH_ATTACHMENT);
  gl.clearBufferfv(gl.DEPTH, 0, [1]);
  renderer.render(camera);

  attach(gl.RGBA32UI, gl.COLOR_ATTACHMENT0);
  const program = gl.createProgram();
  for (const [type, code] of [
    [
      gl.VERTEX_SHADER,
      'void main() { gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID & 2) * 2 - 1, 0, 1); }',
    ],
    [
      gl.FRAGMENT_SHADER,
      'uniform highp sampler2D d; out highp uvec4 o; void main() { o = floatBitsToUint(texelFetch(d, ivec2(gl_FragCoord.xy), 0)); }',
    ],
  ]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, `#version 300 es\n${code}`);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.bindTexture(gl.TEXTURE_2D, depth);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  const words = new Uint32Array(4 * width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA_INTEGER, gl.UNSIGNED_INT, words);
  const floats = new Float32Array(words.buffer);
  return Array.from(
    { length: width * height },
    (_, i) => 2 * floats[4 * ((height - 1 - Math.floor(i / width)) * width + (i % width))] - 1,
  );
}

/** The width is a multiple of 64, as a copy to a buffer needs. */
async function readWebGPU({ device, renderer }, camera) {
  const { width, height } = camera;
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const [color, depth] = ['rgba8unorm', 'depth32float'].map((format) =>
    device.createTexture({ size: [width, height], format, usage }),
  );
  const bytes = await readFromDevice(device, 4 * width * height, (encoder, buffer) => {
    renderer.prepare(camera, encoder);
    const pass = beginClearedPass(encoder, color, depth);
    renderer.draw(pass);
    pass.end();
    encoder.copyTextureToBuffer({ texture: depth }, { buffer, bytesPerRow: 4 * width }, [width, height]);
  });
  return [...new Float32Array(bytes)];
}

/** Each pixel's distance along the camera's axis, rows from the top. It is infinite where nothing was written. */
export async function readDistances(stage, camera) {
  await stage.renderer.settled(camera);
  const p = camera.projection;
  const depths = await (stage.gl ? readWebGL2 : readWebGPU)(stage, camera);
  return depths.map((depth) =>
    depth === 1 ? Number.POSITIVE_INFINITY : (p[14] - depth * p[15]) / (p[10] - depth * p[11]),
  );
}
