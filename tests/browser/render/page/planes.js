// Runs the public shader code on its own.
import { glsl, splatLayouts, wgsl } from 'splatpack/shaders';
import * as webgl2 from 'splatpack/webgl2';
import * as webgpu from 'splatpack/webgpu';
import { readFromDevice, requestDevice } from './stage.js';

const NAMES = ['color', 'transformA', 'transformB'];
const SAMPLERS = { color: 'splatColor', transformA: 'splatTransformA', transformB: 'splatTransformB', sh: 'splatSh' };
const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
const device = await requestDevice();

/** The first `words` words of each of the first `count` texels of a texture's first row. */
function readRow(texture, count, words) {
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferTexture2D(gl.READ_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  const texels = new Uint32Array(count * 4);
  gl.readPixels(0, 0, count, 1, gl.RGBA_INTEGER, gl.UNSIGNED_INT, texels);
  return texels.filter((_, i) => i % 4 < words);
}

async function readBuffer(buffer, count, words) {
  const size = count * words * 4;
  return new Uint32Array(
    await readFromDevice(device, size, (encoder, to) => encoder.copyBufferToBuffer(buffer, 0, to, 0, size)),
  );
}

function makeTexture(width, height, data = null) {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32UI, width, height, 0, gl.RGBA_INTEGER, gl.UNSIGNED_INT, data);
  for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
    gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
  return texture;
}

/** Runs a fragment shader on a row of `count` pixels, with one target for each of `outputs` words. */
function runGlsl(code, textures, count, outputs) {
  const program = gl.createProgram();
  const cover = 'void main() { gl_Position = vec4(gl_VertexID & 1, gl_VertexID >> 1, 0.25, 0.5) * 4.0 - 1.0; }';
  for (const [type, source] of [
    [gl.VERTEX_SHADER, cover],
    [gl.FRAGMENT_SHADER, code],
  ]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, `#version 300 es\nprecision highp float;\nprecision highp int;\n${source}`);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  const targets = outputs.map(() => makeTexture(count, 1));
  for (const [i, target] of targets.entries())
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0 + i, gl.TEXTURE_2D, target, 0);
  gl.drawBuffers(targets.map((_, i) => gl.COLOR_ATTACHMENT0 + i));
  for (const [unit, [name, texture]] of Object.entries(textures).entries()) {
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.uniform1i(gl.getUniformLocation(program, name), unit);
  }
  gl.viewport(0, 0, count, 1);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  return targets.map((target, i) => readRow(target, count, outputs[i]));
}

const makeBuffer = (size) =>
  device.createBuffer({ size, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST });

/** Runs `body` for each `i` under `count`, with `inputs` in group 0 and a buffer for each of `outputs` words in group 1. */
function runWgsl(code, body, inputs, count, outputs) {
  const main = `@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { let i = id.x; ${body} }`;
  const pipeline = device.createComputePipeline({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code: code + main }) },
  });
  const targets = outputs.map((words) => makeBuffer(count * words * 4));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  for (const [group, buffers] of [inputs, targets].entries()) {
    const entries = buffers.flatMap((buffer, binding) => (buffer ? { binding, resource: { buffer } } : []));
    pass.setBindGroup(group, device.createBindGroup({ layout: pipeline.getBindGroupLayout(group), entries }));
  }
  pass.dispatchWorkgroups(count);
  pass.end();
  device.queue.submit([encoder.finish()]);
  return Promise.all(targets.map((target, i) => readBuffer(target, count, outputs[i])));
}

const wordsOf = (format) => NAMES.map((name) => splatLayouts[format][name]).filter(Boolean);
const named = (planes) => Object.fromEntries(NAMES.map((name, i) => [name, planes[i] ?? null]));

/** The planes that `writeSplat` gives for a list of splats. */
export async function writeOnGpu(backEnd, format, list) {
  const floats = Float32Array.from(
    list.flatMap(({ at, rotation, scale, color, opacity }) => [...at, 0, ...rotation, ...scale, 0, ...color, opacity]),
  );
  const fields = 'field(i, 0).xyz, field(i, 1), field(i, 2).xyz, field(i, 3)';
  if (backEnd === 'webgl2') {
    const code = `${glsl.write(format)} uniform highp usampler2D given;
      vec4 field(int i, int k) { return uintBitsToFloat(texelFetch(given, ivec2(k, i), 0)); }
      void main() { int i = int(gl_FragCoord.x); writeSplat(${fields}); }`;
    return named(
      runGlsl(
        code,
        { given: makeTexture(4, list.length, new Uint32Array(floats.buffer)) },
        list.length,
        wordsOf(format),
      ),
    );
  }
  const given = makeBuffer(floats.byteLength);
  device.queue.writeBuffer(given, 0, floats);
  const code = `${wgsl.write(format)} @group(0) @binding(0) var<storage> given: array<vec4f>;
    fn field(i: u32, k: u32) -> vec4f { return given[i * 4 + k]; }`;
  return named(await runWgsl(code, `writeSplat(i, ${fields});`, [given], list.length, wordsOf(format)));
}

/** What `readSplat` and `readSh` give, four floats a splat in each: centre and opacity, rotation, scale, colour. */
export async function readOnGpu(backEnd, splats, direction) {
  const { count, format } = splats;
  const results = [
    'vec4(s.center, s.color.a)',
    's.rotation',
    'vec4(s.scale, 0)',
    `vec4(s.color.rgb + readSh(i, vec3(${direction}), 3), 0)`,
  ];
  const uploaded = backEnd === 'webgl2' ? webgl2.uploadSplats(gl, splats) : webgpu.uploadSplats(device, splats);
  let planes;
  if (backEnd === 'webgl2') {
    const code = `${glsl.read(format)}${glsl.readSh(splats)} layout(location = 0) out uvec4 result[4];
      void main() { uint i = uint(gl_FragCoord.x); SpSplat s = readSplat(i);
      ${results.map((value, k) => `result[${k}] = floatBitsToUint(${value});`).join('')} }`;
    const textures = Object.fromEntries(Object.entries(SAMPLERS).map(([plane, sampler]) => [sampler, uploaded[plane]]));
    planes = runGlsl(code, textures, count, [4, 4, 4, 4]);
  } else {
    const outputs = [0, 1, 2, 3].map(
      (k) => `@group(1) @binding(${k}) var<storage, read_write> result${k}: array<vec4f>;`,
    );
    const body = `let s = readSplat(i); ${results.map((value, k) => `result${k}[i] = ${value};`).join('')}`;
    const inputs = Object.keys(SAMPLERS).map((plane) => uploaded[plane]);
    planes = await runWgsl(
      wgsl.read(format) + wgsl.readSh(splats) + outputs.join(''),
      body,
      inputs,
      count,
      [4, 4, 4, 4],
    );
  }
  uploaded.dispose();
  return planes.map((plane) => new Float32Array(plane.buffer));
}
