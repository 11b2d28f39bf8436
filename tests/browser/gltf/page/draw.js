// The least that draws an uploaded primitive: unlit, in its vertex colours or white, on black. Bottom row first.
// With `morphs`, target t has the weight 1 / (t + 1).
import { glsl, wgsl } from 'splatpack/shaders';
import { uploadPrimitive as uploadToGl } from 'splatpack/webgl2';
import { uploadPrimitive as uploadToGpu } from 'splatpack/webgpu';

const SIZE = 128;
const locations = { POSITION: 0, COLOR_0: 1 };

const gl = new OffscreenCanvas(SIZE, SIZE).getContext('webgl2', { antialias: false });
const program = gl.createProgram();
for (const [type, source] of [
  [
    gl.VERTEX_SHADER,
    `${glsl.morph} uniform bool isMorphed; float spMorphWeight(int target) { return 1.0 / float(target + 1); }
     uniform mat4 camera; layout(location = 0) in vec3 position; layout(location = 1) in vec4 color; out vec4 tint;
     void main() {
       gl_Position = camera * vec4(isMorphed ? position + spMorphDelta(gl_VertexID, 0) : position, 1.0);
       gl_PointSize = 1.0;
       tint = color;
     }`,
  ],
  [gl.FRAGMENT_SHADER, 'precision highp float; in vec4 tint; out vec4 result; void main() { result = tint; }'],
]) {
  const shader = gl.createShader(type);
  gl.shaderSource(shader, `#version 300 es\n${source}`);
  gl.compileShader(shader);
  gl.attachShader(program, shader);
}
gl.linkProgram(program);

function webgl2(primitive, camera, morphs) {
  const mesh = uploadToGl(gl, primitive, { locations, morphs });
  gl.bindTexture(gl.TEXTURE_2D, mesh.morphs);
  gl.clearColor(0, 0, 0, 1);
  gl.clear(gl.COLOR_BUFFER_BIT);
  gl.useProgram(program);
  gl.uniformMatrix4fv(gl.getUniformLocation(program, 'camera'), false, camera);
  gl.uniform1i(gl.getUniformLocation(program, 'isMorphed'), Number(Boolean(morphs)));
  gl.vertexAttrib4f(1, 1, 1, 1, 1);
  mesh.draw();
  const pixels = new Uint8Array(4 * SIZE * SIZE);
  gl.readPixels(0, 0, SIZE, SIZE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  mesh.dispose();
  if (gl.getError()) throw new Error('WebGL reported an error.');
  return { pixels, formats: Object.values(mesh.attributes).map(({ type }) => type) };
}

const device = await (await navigator.gpu.requestAdapter()).requestDevice();

async function webgpu(primitive, camera, morphs) {
  device.pushErrorScope('validation');
  const mesh = uploadToGpu(device, primitive, { locations, morphs });
  const { POSITION, COLOR_0 } = mesh.attributes;
  // Y is turned over, so that rows come in WebGL's order, and depth is moved to WebGPU's range.
  const code = `
    ${wgsl.morph()}
    fn spMorphWeight(index: u32) -> f32 { return 1 / f32(index + 1); }
    struct Out { @builtin(position) clip: vec4f, @location(0) tint: vec4f }
    @vertex fn place(@builtin(vertex_index) index: u32, @location(0) position: vec3<${POSITION.scalar}>, ${COLOR_0 ? '@location(1) color: vec4f' : ''}) -> Out {
      let clip = mat4x4f(${camera}) * vec4f(vec3f(position) ${morphs ? '+ spMorphDelta(index, 0)' : ''}, 1);
      return Out(vec4f(clip.x, -clip.y, (clip.z + clip.w) / 2, clip.w), ${COLOR_0 ? 'color' : 'vec4f(1)'});
    }
    @fragment fn shade(in: Out) -> @location(0) vec4f { return in.tint; }`;
  const module = device.createShaderModule({ code });
  const format = 'rgba8unorm';
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const texture = device.createTexture({ size: [SIZE, SIZE], format, usage });
  const encoder = device.createCommandEncoder();
  const colorAttachments = [
    { view: texture.createView(), loadOp: 'clear', storeOp: 'store', clearValue: [0, 0, 0, 1] },
  ];
  const pass = encoder.beginRenderPass({ colorAttachments });
  const stages = { vertex: { module, buffers: mesh.layouts }, fragment: { module, targets: [{ format }] } };
  const pipeline = device.createRenderPipeline({ layout: 'auto', ...stages, primitive: mesh.primitive });
  pass.setPipeline(pipeline);
  if (morphs) {
    const entries = [{ binding: 0, resource: { buffer: mesh.morphs } }];
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  }
  mesh.draw(pass);
  pass.end();
  const buffer = device.createBuffer({
    size: 4 * SIZE * SIZE,
    usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ,
  });
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: 4 * SIZE }, [SIZE, SIZE]);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  mesh.dispose();
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  return {
    pixels: new Uint8Array(buffer.getMappedRange()),
    formats: Object.values(mesh.attributes).map((a) => a.format),
  };
}

export const draw = { webgl2, webgpu };

/** How many pixels differ by more than `tolerance` in some channel. Without `b`: how many are not black. */
export function countDifferent(a, b = a.map((_, i) => (i % 4 === 3 ? 255 : 0)), tolerance = 0) {
  let count = 0;
  for (let at = 0; at < a.length; at += 4)
    if ([0, 1, 2, 3].some((c) => Math.abs(a[at + c] - b[at + c]) > tolerance)) count++;
  return count;
}
