// A splat renderer of your own in WebGL2, from splatpack's public parts: its loader, its upload and its shader code.
import { decodeSplats } from 'splatpack';
import { glsl } from 'splatpack/shaders';
import { uploadSplats } from 'splatpack/webgl2';

const vertexShader = (splats) => `
${glsl.read(splats.format)}
${glsl.readSh(splats)}
${glsl.project}
uniform mat4 toClip;
uniform vec2 size;
uniform vec3 eye;
layout(location = 0) in uint index;
out vec2 offset;
out vec4 color;
void main() {
  SpSplat splat = readSplat(index);
  SpEllipse ellipse = spProject(splat, toClip, size, 0.3);
  // Three standard deviations each way.
  offset = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 6.0 - 3.0;
  vec2 pixels = offset.x * ellipse.major + offset.y * ellipse.minor;
  gl_Position = ellipse.clip + vec4(pixels * 2.0 / size * ellipse.clip.w, 0, 0);
  color = vec4(max(splat.color.rgb + readSh(index, normalize(splat.center - eye), 3), 0.0), splat.color.a);
}`;

const fragmentShader = `
in vec2 offset;
in vec4 color;
out vec4 result;
void main() {
  float r2 = dot(offset, offset);
  if (r2 > 9.0) discard;
  result = vec4(color.rgb, 1) * min(1.0, color.a * exp(-0.5 * r2));
}`;

/** Draws one picture. `view` and `projection` are DOMMatrix objects. */
export async function drawSplats(gl, splats, view, projection) {
  // The plainest sort there is. For a camera that moves, yours would be a radix sort in a worker.
  const { positions: p } = await decodeSplats(splats);
  const z = (i) => view.m13 * p[i * 3] + view.m23 * p[i * 3 + 1] + view.m33 * p[i * 3 + 2];
  const order = Uint32Array.from({ length: splats.count }, (_, i) => i).sort((a, b) => z(a) - z(b));
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, order, gl.STATIC_DRAW);
  gl.enableVertexAttribArray(0);
  gl.vertexAttribIPointer(0, 1, gl.UNSIGNED_INT, 0, 0);
  gl.vertexAttribDivisor(0, 1);

  const program = gl.createProgram();
  for (const [i, source] of [vertexShader(splats), fragmentShader].entries()) {
    const shader = gl.createShader(i === 0 ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER);
    gl.shaderSource(shader, `#version 300 es\nprecision highp float;\nprecision highp int;\n${source}`);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  const uniform = (name) => gl.getUniformLocation(program, name);

  const { color, transformA, transformB, sh } = uploadSplats(gl, splats);
  const samplers = { splatColor: color, splatTransformA: transformA, splatTransformB: transformB, splatSh: sh };
  for (const [unit, [name, texture]] of Object.entries(samplers).entries()) {
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.uniform1i(uniform(name), unit);
  }
  const eye = view.inverse().transformPoint();
  gl.uniform3f(uniform('eye'), eye.x, eye.y, eye.z);
  gl.uniform2f(uniform('size'), gl.drawingBufferWidth, gl.drawingBufferHeight);
  gl.uniformMatrix4fv(uniform('toClip'), false, projection.multiply(view).toFloat32Array());

  gl.enable(gl.BLEND);
  gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, splats.count);
}
