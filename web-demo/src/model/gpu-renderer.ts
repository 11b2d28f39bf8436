import { wgsl } from 'splatpack/shaders';
import type { GpuSurface } from 'splatpack/viewer';
import { uploadPrimitive, type WebGpuPrimitive } from 'splatpack/webgpu';
import type { Picture } from './materials.js';
import { cached, LOCATIONS, type MeshPart, type MeshRenderer, type Preview, UNIFORM_VECTORS } from './preview.js';

/** What every device allows as the alignment of a uniform binding. */
const UNIFORM_STRIDE = 256;

const ADDRESS_MODES: Record<number, GPUAddressMode | undefined> = { 33071: 'clamp-to-edge', 33648: 'mirror-repeat' };

/** gl-renderer.ts has the same shaders in GLSL. Quantized attributes arrive as integers, and are converted here. */
function shaderFor({ attributes, morphs }: WebGpuPrimitive): string {
  const inputs = Object.entries(attributes).map(
    ([name, { location, scalar }]) => `@location(${location}) ${name}: vec4<${scalar}>,`,
  );
  const read = (name: string, fallback: string): string => `vec4f(${name in attributes ? `v.${name}` : fallback})`;
  const morphed = (name: string, fallback: string, which: number): string =>
    morphs && name in attributes
      ? `(${read(name, fallback)} + vec4f(spMorphDelta(v.index, ${which}), 0))`
      : read(name, fallback);
  const blends = [0, 1]
    .filter((set) => `JOINTS_${set}` in attributes)
    .map((set) => `blend(vec4u(v.JOINTS_${set}), ${read(`WEIGHTS_${set}`, '0')})`);
  return `
@group(0) @binding(0) var<uniform> draw: array<vec4f, ${UNIFORM_VECTORS}>;
@group(0) @binding(1) var<storage> matrices: array<mat4x4f>;
${'TEXCOORD' in attributes ? '@group(1) @binding(0) var picture: texture_2d<f32>;' : ''}
${'TEXCOORD' in attributes ? '@group(1) @binding(1) var smoothing: sampler;' : ''}
${wgsl.morph(0, 2)}
struct Vertex { ${inputs.join(' ')} @builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32 }
struct Fragment {
  @builtin(position) clip: vec4f,
  @location(0) position: vec3f,
  @location(1) normal: vec3f,
  @location(2) uv: vec2f,
  @location(3) color: vec4f,
}

fn matrixAt(offset: u32) -> mat4x4f { return matrices[u32(draw[8].x) + offset]; }

fn spMorphWeight(index: u32) -> f32 {
  let at = u32(draw[8].w) + index;
  return matrices[at / 16][at / 4 % 4][at % 4];
}

fn blend(j: vec4u, w: vec4f) -> mat4x4f {
  return w.x * matrixAt(j.x) + w.y * matrixAt(j.y) + w.z * matrixAt(j.z) + w.w * matrixAt(j.w);
}

@vertex fn place(v: Vertex) -> Fragment {
  let m = ${blends.join(' + ') || 'matrixAt(v.instance)'};
  let world = m * vec4f(${morphed('POSITION', '0', 0)}.xyz, 1);
  let position = world.xyz / world.w;
  let cofactors = mat3x3f(cross(m[1].xyz, m[2].xyz), cross(m[2].xyz, m[0].xyz), cross(m[0].xyz, m[1].xyz));
  let uv = vec3f(${read('TEXCOORD', '0')}.xy, 1);
  return Fragment(
    mat4x4f(draw[0], draw[1], draw[2], draw[3]) * vec4f(position, 1),
    position,
    cofactors * ${morphed('NORMAL', '0', 1)}.xyz,
    vec2f(dot(draw[5].xyz, uv), dot(draw[6].xyz, uv)),
    draw[4] * ${morphed('COLOR_0', '1', 2)},
  );
}

@fragment fn shade(f: Fragment) -> @location(0) vec4f {
  let color = f.color ${'TEXCOORD' in attributes ? '* textureSample(picture, smoothing, f.uv)' : ''};
  let facet = cross(dpdx(f.position), dpdy(f.position));
  if (color.a < draw[8].y) { discard; }
  let toEye = normalize(draw[7].xyz - f.position);
  var n = normalize(select(f.normal, facet, all(f.normal == vec3f(0))));
  if (dot(n, toEye) < 0) { n = -n; }
  let light = 0.16 + 0.1 * n.y + 0.8 * max(dot(n, normalize(toEye + vec3f(0.4, 0.9, 0.2))), 0);
  return vec4f(pow(max(color.rgb * select(1, light, draw[8].z > 0), vec3f(0)), vec3f(1 / 2.2)), 1);
}`;
}

export function gpuRenderer({ device, colorFormat, depthFormat }: GpuSurface, preview: Preview): MeshRenderer {
  const { COPY_DST, STORAGE, UNIFORM } = GPUBufferUsage;
  const { FRAGMENT, VERTEX } = GPUShaderStage;
  const staging = new Float32Array((Math.max(1, preview.draws.length) * UNIFORM_STRIDE) / 4);
  const uniforms = device.createBuffer({ size: staging.byteLength, usage: UNIFORM | COPY_DST });
  const matrices = device.createBuffer({ size: preview.matrices.byteLength, usage: STORAGE | COPY_DST });
  const drawLayout = device.createBindGroupLayout({
    entries: [
      { binding: 0, visibility: VERTEX | FRAGMENT, buffer: { hasDynamicOffset: true } },
      { binding: 1, visibility: VERTEX, buffer: { type: 'read-only-storage' } },
      { binding: 2, visibility: VERTEX, buffer: { type: 'read-only-storage' } },
    ],
  });
  const pictureLayout = device.createBindGroupLayout({
    entries: [
      { binding: 0, visibility: FRAGMENT, texture: {} },
      { binding: 1, visibility: FRAGMENT, sampler: {} },
    ],
  });
  const group = (layout: GPUBindGroupLayout, ...resources: GPUBindingResource[]): GPUBindGroup =>
    device.createBindGroup({ layout, entries: resources.map((resource, binding) => ({ binding, resource })) });
  // A shader without morphs reads no third buffer, so any will do.
  const drawGroups = cached((morphs: GPUBuffer | null) =>
    group(
      drawLayout,
      { buffer: uniforms, size: 16 * UNIFORM_VECTORS },
      { buffer: matrices },
      { buffer: morphs ?? matrices },
    ),
  );

  const pipelines = new Map<string, GPURenderPipeline>();
  const meshes = cached((part: MeshPart) => {
    const mesh = uploadPrimitive(device, part.mesh, { locations: LOCATIONS, morphs: part.morphs });
    const key = JSON.stringify([mesh.layouts, mesh.primitive, Boolean(mesh.morphs)]);
    let pipeline = pipelines.get(key);
    if (!pipeline) {
      const module = device.createShaderModule({ code: shaderFor(mesh) });
      const bindGroupLayouts = 'TEXCOORD' in mesh.attributes ? [drawLayout, pictureLayout] : [drawLayout];
      pipeline = device.createRenderPipeline({
        layout: device.createPipelineLayout({ bindGroupLayouts }),
        vertex: { module, buffers: mesh.layouts },
        fragment: { module, targets: [{ format: colorFormat }] },
        primitive: mesh.primitive,
        depthStencil: depthFormat && { format: depthFormat, depthWriteEnabled: true, depthCompare: 'less' },
      });
      pipelines.set(key, pipeline);
    }
    return { mesh, pipeline };
  });

  const textures = cached(({ levels, wrap, nearest }: Picture) => {
    const texture = device.createTexture({
      size: [levels[0].width, levels[0].height],
      mipLevelCount: levels.length,
      format: 'rgba8unorm-srgb',
      usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT,
    });
    for (const [mipLevel, source] of levels.entries()) {
      device.queue.copyExternalImageToTexture({ source }, { texture, mipLevel }, [source.width, source.height]);
    }
    const sampler = device.createSampler({
      addressModeU: ADDRESS_MODES[wrap[0]] ?? 'repeat',
      addressModeV: ADDRESS_MODES[wrap[1]] ?? 'repeat',
      magFilter: nearest ? 'nearest' : 'linear',
      minFilter: 'linear',
      mipmapFilter: 'linear',
    });
    return { texture, group: group(pictureLayout, texture.createView(), sampler) };
  });

  return {
    render(pass) {
      if (!pass) return;
      preview.draws.forEach(({ part, instances, uniforms: values }, index) => {
        const { mesh, pipeline } = meshes.get(part);
        staging.set(values, (index * UNIFORM_STRIDE) / 4);
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, drawGroups.get(mesh.morphs), [index * UNIFORM_STRIDE]);
        if (part.material.picture) pass.setBindGroup(1, textures.get(part.material.picture).group);
        mesh.draw(pass, instances);
      });
      device.queue.writeBuffer(uniforms, 0, staging);
      device.queue.writeBuffer(matrices, 0, preview.matrices);
    },
    dispose() {
      for (const { mesh } of meshes.all.values()) mesh.dispose();
      for (const { texture } of textures.all.values()) texture.destroy();
      uniforms.destroy();
      matrices.destroy();
    },
  };
}
