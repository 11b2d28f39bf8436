import { asBytes } from '../runtime/channel.js';
import { AssetError } from '../runtime/errors.js';
import {
  type MeshData,
  Mode,
  type PlannedAttribute,
  type PrimitiveUploadOptions,
  planAttributes,
  planIndices,
  unrollIndices,
} from './plan.js';

export type { MeshData, PrimitiveUploadOptions };

export interface WebGpuAttribute {
  buffer: GPUBuffer;
  /** Its place in `layouts`, for `setVertexBuffer`. */
  slot: number;
  location: number;
  format: GPUVertexFormat;
  /**
   * The scalar type of the shader's vector. WebGPU does not convert unnormalised integers, such as quantized positions.
   */
  scalar: 'f32' | 'u32' | 'i32';
}

export interface WebGpuPrimitive {
  attributes: Record<string, WebGpuAttribute>;
  indices: { buffer: GPUBuffer; format: GPUIndexFormat } | null;
  /** The storage buffer for `wgsl.morph`, if the options had `morphs`. */
  morphs: GPUBuffer | null;
  /** For a pipeline's `vertex.buffers`. */
  layouts: GPUVertexBufferLayout[];
  /** For a pipeline's `primitive`. */
  primitive: GPUPrimitiveState;
  /** Indices to draw, or vertices where there are none. */
  count: number;
  /** Sets the buffers, and draws with the pass's current pipeline. */
  draw(pass: GPURenderPassEncoder | GPURenderBundleEncoder, instances?: number): void;
  dispose(): void;
}

// These are literals, because Node has no GPUBufferUsage unless a program defines it.
const COPY_DST = 0x08;
const INDEX = 0x10;
const VERTEX = 0x20;
const STORAGE = 0x80;

/** By glTF's mode. A loop becomes a strip, and a fan a list. */
const TOPOLOGIES: readonly GPUPrimitiveTopology[] = [
  'point-list',
  'line-list',
  'line-strip',
  'line-strip',
  'triangle-list',
  'triangle-strip',
  'triangle-list',
];

function formatOf({ data, stride, normalized }: PlannedAttribute): Pick<WebGpuAttribute, 'format' | 'scalar'> {
  const width = stride / data.BYTES_PER_ELEMENT;
  const shape = `${8 * data.BYTES_PER_ELEMENT}${width > 1 ? `x${width}` : ''}`;
  if (data instanceof Float32Array) return { format: `float${shape}` as GPUVertexFormat, scalar: 'f32' };
  const signed = data instanceof Int8Array || data instanceof Int16Array;
  const format = `${signed ? 's' : 'u'}${normalized ? 'norm' : 'int'}${shape}` as GPUVertexFormat;
  return { format, scalar: normalized ? 'f32' : signed ? 'i32' : 'u32' };
}

function upload(device: GPUDevice, label: string, data: ArrayBufferView, usage: number): GPUBuffer {
  const size = Math.ceil(data.byteLength / 4) * 4;
  const buffer = device.createBuffer({ label, size, usage: usage | COPY_DST, mappedAtCreation: true });
  new Uint8Array(buffer.getMappedRange()).set(asBytes(data));
  buffer.unmap();
  return buffer;
}

function checkLimits(
  { limits }: GPUDevice,
  attributes: readonly PlannedAttribute[],
  indexBytes: number,
  morphBytes: number,
): void {
  const needs = {
    maxVertexBuffers: attributes.length,
    maxVertexAttributes: Math.max(0, ...attributes.map(({ location }) => location + 1)),
    maxStorageBufferBindingSize: morphBytes,
    maxBufferSize: Math.max(indexBytes, morphBytes, ...attributes.map(({ data }) => data.byteLength)),
  };
  for (const [name, needed] of Object.entries(needs)) {
    const limit = limits[name as keyof typeof needs];
    if (needed <= limit) continue;
    const hint = 'Raise it in requestDevice, or upload fewer attributes with locations.';
    throw new AssetError('device-limit', '', `The primitive needs a ${name} of ${needed}, past ${limit}. ${hint}`);
  }
}

/**
 * Puts a primitive's attributes and indices in buffers, in the types that the file has. It supplies what WebGPU lacks:
 * 8-bit indices are widened, 8- and 16-bit vectors padded, and loops and fans unrolled.
 *
 * @example
 * const mesh = uploadPrimitive(device, gltf.meshes[0].primitives[0], { locations: { POSITION: 0 } });
 * const vertex = { module, buffers: mesh.layouts };
 * pass.setPipeline(device.createRenderPipeline({ layout: 'auto', vertex, fragment, primitive: mesh.primitive }));
 * mesh.draw(pass);
 */
export function uploadPrimitive(
  device: GPUDevice,
  primitive: MeshData,
  options: PrimitiveUploadOptions = {},
): WebGpuPrimitive {
  const { attributes: planned, vertexCount } = planAttributes(primitive, options);
  const mode = primitive.mode ?? Mode.triangles;
  let indexData = planIndices(primitive, vertexCount, 2);
  if (mode === Mode.lineLoop || mode === Mode.triangleFan) indexData = unrollIndices(mode, indexData, vertexCount);
  checkLimits(device, planned, indexData?.byteLength ?? 0, options.morphs?.data.byteLength ?? 0);

  const attributes = planned.map((attribute, slot): WebGpuAttribute => {
    const { name, data, location } = attribute;
    return { buffer: upload(device, name, data, VERTEX), slot, location, ...formatOf(attribute) };
  });
  const indices = indexData && {
    buffer: upload(device, 'indices', indexData, INDEX),
    format: `uint${8 * indexData.BYTES_PER_ELEMENT}` as GPUIndexFormat,
  };
  const morphs = options.morphs ? upload(device, 'morphs', options.morphs.data, STORAGE) : null;
  const topology = TOPOLOGIES[mode];
  const count = indexData?.length ?? vertexCount;
  return {
    attributes: Object.fromEntries(planned.map(({ name }, slot) => [name, attributes[slot]])),
    indices,
    morphs,
    layouts: attributes.map(({ location, format, slot }) => ({
      arrayStride: planned[slot].stride,
      attributes: [{ shaderLocation: location, offset: 0, format }],
    })),
    primitive: { topology, ...(indices && topology.endsWith('strip') && { stripIndexFormat: indices.format }) },
    count,
    draw(pass, instances = 1) {
      for (const { slot, buffer } of attributes) pass.setVertexBuffer(slot, buffer);
      if (!indices) return pass.draw(count, instances);
      pass.setIndexBuffer(indices.buffer, indices.format);
      pass.drawIndexed(count, instances);
    },
    dispose() {
      for (const { buffer } of attributes) buffer.destroy();
      indices?.buffer.destroy();
      morphs?.destroy();
    },
  };
}
