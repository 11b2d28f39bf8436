import { glsl } from 'splatpack/shaders';
import type { GlSurface } from 'splatpack/viewer';
import { uploadPrimitive } from 'splatpack/webgl2';
import type { Picture } from './materials.js';
import { cached, LOCATIONS, type MeshPart, type MeshRenderer, type Preview, UNIFORM_VECTORS } from './preview.js';

/** The matrices in one row of the texture that holds them. Each takes four texels. */
const MATRICES_A_ROW = 256;

const COMMON = `precision highp float;
uniform vec4 draw[${UNIFORM_VECTORS}];
`;

// gpu-renderer.ts has the same shaders in WGSL.
const VERTEX = `${COMMON}
uniform highp sampler2D matrices;
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 normal;
layout(location = 2) in vec4 texcoord;
layout(location = 3) in vec4 color;
#ifdef JOINTS_0
layout(location = 4) in uvec4 joints0;
layout(location = 5) in vec4 weights0;
#endif
#ifdef JOINTS_1
layout(location = 6) in uvec4 joints1;
layout(location = 7) in vec4 weights1;
#endif
out vec3 vPosition, vNormal;
out vec2 vUv;
out vec4 vColor;

vec4 columnAt(int index) {
  return texelFetch(matrices, ivec2(index % ${4 * MATRICES_A_ROW}, index / ${4 * MATRICES_A_ROW}), 0);
}

mat4 matrixAt(uint offset) {
  int first = 4 * (int(draw[8].x) + int(offset));
  return mat4(columnAt(first), columnAt(first + 1), columnAt(first + 2), columnAt(first + 3));
}

#ifdef MORPHS
${glsl.morph}
float spMorphWeight(int target) {
  int index = int(draw[8].w) + target;
  return columnAt(index / 4)[index % 4];
}
vec4 morphed(vec4 base, int which) { return base + vec4(spMorphDelta(gl_VertexID, which), 0.0); }
#else
vec4 morphed(vec4 base, int which) { return base; }
#endif

mat4 blend(uvec4 j, vec4 w) {
  return w.x * matrixAt(j.x) + w.y * matrixAt(j.y) + w.z * matrixAt(j.z) + w.w * matrixAt(j.w);
}

void main() {
#ifdef JOINTS_0
  mat4 m = blend(joints0, weights0);
#else
  mat4 m = matrixAt(uint(gl_InstanceID));
#endif
#ifdef JOINTS_1
  m += blend(joints1, weights1);
#endif
  vec4 world = m * vec4(morphed(position, 0).xyz, 1.0);
  vPosition = world.xyz / world.w;
  vNormal = vec3(0.0);
  vUv = vec2(dot(draw[5].xyz, vec3(texcoord.xy, 1.0)), dot(draw[6].xyz, vec3(texcoord.xy, 1.0)));
  vColor = draw[4];
#ifdef NORMAL
  vNormal = mat3(cross(m[1].xyz, m[2].xyz), cross(m[2].xyz, m[0].xyz), cross(m[0].xyz, m[1].xyz)) * morphed(normal, 1).xyz;
#endif
#ifdef COLOR_0
  vColor *= morphed(color, 2);
#endif
  gl_Position = mat4(draw[0], draw[1], draw[2], draw[3]) * vec4(vPosition, 1.0);
  gl_PointSize = 1.0;
}`;

const FRAGMENT = `${COMMON}
uniform sampler2D picture;
in vec3 vPosition, vNormal;
in vec2 vUv;
in vec4 vColor;
out vec4 result;

void main() {
  vec4 color = vColor;
#ifdef TEXCOORD
  color *= texture(picture, vUv);
#endif
  vec3 facet = cross(dFdx(vPosition), dFdy(vPosition));
  if (color.a < draw[8].y) discard;
  vec3 toEye = normalize(draw[7].xyz - vPosition);
  vec3 n = normalize(vNormal == vec3(0.0) ? facet : vNormal);
  if (dot(n, toEye) < 0.0) n = -n;
  float light = 0.16 + 0.1 * n.y + 0.8 * max(dot(n, normalize(toEye + vec3(0.4, 0.9, 0.2))), 0.0);
  result = vec4(pow(max(color.rgb * (draw[8].z > 0.0 ? light : 1.0), 0.0), vec3(1.0 / 2.2)), 1.0);
}`;

export function glRenderer({ gl }: GlSurface, preview: Preview): MeshRenderer {
  const meshes = cached((part: MeshPart) =>
    uploadPrimitive(gl, part.mesh, { locations: LOCATIONS, morphs: part.morphs }),
  );

  const programs = cached((defines: string) => {
    const program = gl.createProgram();
    for (const [type, source] of [
      [gl.VERTEX_SHADER, VERTEX],
      [gl.FRAGMENT_SHADER, FRAGMENT],
    ] as const) {
      const shader = gl.createShader(type) as WebGLShader;
      gl.shaderSource(shader, `#version 300 es\n${defines}${source}`);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      gl.deleteShader(shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost())
      throw new Error(`${gl.getProgramInfoLog(program)}`);
    gl.useProgram(program);
    gl.uniform1i(gl.getUniformLocation(program, 'matrices'), 1);
    gl.uniform1i(gl.getUniformLocation(program, 'spMorphs'), 2);
    return { program, uniforms: gl.getUniformLocation(program, 'draw') };
  });

  const textures = cached(({ levels, wrap, nearest }: Picture) => {
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    for (const [level, image] of levels.entries()) {
      gl.texImage2D(gl.TEXTURE_2D, level, gl.SRGB8_ALPHA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
    }
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, nearest ? gl.NEAREST : gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, wrap[0]);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, wrap[1]);
    return texture;
  });

  const rows = Math.ceil(preview.matrices.length / 16 / MATRICES_A_ROW);
  const texels = new Float32Array(rows * MATRICES_A_ROW * 16);
  const matrices = gl.createTexture();

  return {
    render() {
      gl.enable(gl.DEPTH_TEST);
      texels.set(preview.matrices);
      gl.activeTexture(gl.TEXTURE1);
      gl.bindTexture(gl.TEXTURE_2D, matrices);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, 4 * MATRICES_A_ROW, rows, 0, gl.RGBA, gl.FLOAT, texels);
      for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) {
        gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
      }
      for (const { part, instances, uniforms } of preview.draws) {
        const mesh = meshes.get(part);
        const defines = [...Object.keys(mesh.attributes), ...(mesh.morphs ? ['MORPHS'] : [])].map(
          (name) => `#define ${name}\n`,
        );
        const shader = programs.get(defines.join(''));
        gl.useProgram(shader.program);
        gl.uniform4fv(shader.uniforms, uniforms);
        gl.activeTexture(gl.TEXTURE2);
        gl.bindTexture(gl.TEXTURE_2D, mesh.morphs);
        gl.activeTexture(gl.TEXTURE0);
        if (part.material.picture) gl.bindTexture(gl.TEXTURE_2D, textures.get(part.material.picture));
        mesh.draw(instances);
      }
    },
    dispose() {
      for (const mesh of meshes.all.values()) mesh.dispose();
      for (const { program } of programs.all.values()) gl.deleteProgram(program);
      for (const texture of [matrices, ...textures.all.values()]) gl.deleteTexture(texture);
    },
  };
}
