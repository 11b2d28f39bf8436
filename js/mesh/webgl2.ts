import type { PackedMorphs } from '../gltf/types.js';
import { AssetError } from '../runtime/errors.js';
import { type MeshData, type PrimitiveUploadOptions, planAttributes, planIndices } from './plan.js';

export type { MeshData, PrimitiveUploadOptions };

/** A buffer, and the arguments of `vertexAttribPointer` for it. */
export interface WebGlAttribute {
  buffer: WebGLBuffer;
  location: number;
  size: number;
  type: GLenum;
  normalized: boolean;
  stride: number;
  /** Whether the shader must declare it as `uvec4` or the like, as it must for joints. Others arrive as floats. */
  integer: boolean;
}

export interface WebGlPrimitive {
  /** Has every attribute and the indices bound. */
  vertexArray: WebGLVertexArrayObject;
  attributes: Record<string, WebGlAttribute>;
  indices: { buffer: WebGLBuffer; type: GLenum } | null;
  /** The texture for `glsl.morph`, if the options had `morphs`. */
  morphs: WebGLTexture | null;
  mode: GLenum;
  /** Indices to draw, or vertices where there are none. */
  count: number;
  /** Draws with the current program. Leaves `vertexArray` bound. */
  draw(instances?: number): void;
  dispose(): void;
}

/** The pixel-store parameters that affect a texture upload unless they are 0. */
const UNPACKING = [
  'UNPACK_FLIP_Y_WEBGL',
  'UNPACK_PREMULTIPLY_ALPHA_WEBGL',
  'UNPACK_ROW_LENGTH',
  'UNPACK_SKIP_ROWS',
  'UNPACK_SKIP_PIXELS',
] as const;

function uploadMorphs(gl: WebGL2RenderingContext, { data, width, height }: PackedMorphs): WebGLTexture {
  const max: number = gl.getParameter(gl.MAX_TEXTURE_SIZE);
  if (height > max)
    throw new AssetError('device-limit', '', `The morph targets need ${height} rows of a texture, past ${max}.`);
  const bound = gl.getParameter(gl.TEXTURE_BINDING_2D);
  const unpacking = UNPACKING.map((name) => [gl[name], gl.getParameter(gl[name])]);
  const texture = gl.createTexture();
  for (const [name] of unpacking) gl.pixelStorei(name, 0);
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, width, height, 0, gl.RGBA, gl.FLOAT, data);
  for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
    gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
  gl.bindTexture(gl.TEXTURE_2D, bound);
  for (const [name, value] of unpacking) gl.pixelStorei(name, value);
  return texture;
}

/**
 * Puts a primitive's attributes and indices in buffers, in the types that the file has. Bindings are left as they were.
 *
 * @example
 * const mesh = uploadPrimitive(gl, gltf.meshes[0].primitives[0], { locations: { POSITION: 0, NORMAL: 1 } });
 * gl.useProgram(program);
 * mesh.draw();
 */
export function uploadPrimitive(
  gl: WebGL2RenderingContext,
  primitive: MeshData,
  options: PrimitiveUploadOptions = {},
): WebGlPrimitive {
  const { attributes: planned, vertexCount } = planAttributes(primitive, options);
  const indexData = planIndices(primitive, vertexCount, 1);
  if (gl.isContextLost()) throw new AssetError('device-lost', '', 'The WebGL context is lost.');
  const slots: number = gl.getParameter(gl.MAX_VERTEX_ATTRIBS);
  if (planned.some(({ location }) => location >= slots)) {
    throw new AssetError('device-limit', '', `This device has ${slots} attribute locations. Choose with locations.`);
  }

  const morphs = options.morphs ? uploadMorphs(gl, options.morphs) : null;
  const boundArray = gl.getParameter(gl.VERTEX_ARRAY_BINDING);
  const boundBuffer = gl.getParameter(gl.ARRAY_BUFFER_BINDING);
  const buffers: WebGLBuffer[] = [];
  const upload = (target: GLenum, data: ArrayBufferView): WebGLBuffer => {
    const buffer = gl.createBuffer();
    buffers.push(buffer);
    gl.bindBuffer(target, buffer);
    gl.bufferData(target, data, gl.STATIC_DRAW);
    return buffer;
  };
  const vertexArray = gl.createVertexArray();
  gl.bindVertexArray(vertexArray);
  // glTF's component types and modes are GL's own constants.
  const attributes = planned.map(({ name, location, size, stride, componentType: type, normalized, data }) => {
    const buffer = upload(gl.ARRAY_BUFFER, data);
    const integer = name.startsWith('JOINTS_') && type !== gl.FLOAT;
    gl.enableVertexAttribArray(location);
    if (integer) gl.vertexAttribIPointer(location, size, type, stride, 0);
    else gl.vertexAttribPointer(location, size, type, normalized, stride, 0);
    return [name, { buffer, location, size, type, normalized, stride, integer }] as const;
  });
  const indices = indexData && {
    buffer: upload(gl.ELEMENT_ARRAY_BUFFER, indexData),
    type: [gl.UNSIGNED_BYTE, gl.UNSIGNED_SHORT, gl.UNSIGNED_INT][indexData.BYTES_PER_ELEMENT >> 1],
  };
  gl.bindVertexArray(boundArray);
  gl.bindBuffer(gl.ARRAY_BUFFER, boundBuffer);

  const mode = primitive.mode ?? gl.TRIANGLES;
  const count = indexData?.length ?? vertexCount;
  return {
    vertexArray,
    attributes: Object.fromEntries(attributes),
    indices,
    morphs,
    mode,
    count,
    draw(instances = 1) {
      gl.bindVertexArray(vertexArray);
      if (indices) gl.drawElementsInstanced(mode, count, indices.type, 0, instances);
      else gl.drawArraysInstanced(mode, 0, count, instances);
    },
    dispose() {
      gl.deleteVertexArray(vertexArray);
      gl.deleteTexture(morphs);
      for (const buffer of buffers) gl.deleteBuffer(buffer);
    },
  };
}
