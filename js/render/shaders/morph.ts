// What a vertex shader needs to read `PackedMorphs`, in both languages. A row of the texture has 2,048 texels.

export const MORPH_GLSL = /* glsl */ `
uniform highp sampler2D spMorphs;
float spMorphWeight(int target);
highp vec4 spMorphTexel(highp int i) {
  return texelFetch(spMorphs, ivec2(i & 2047, i >> 11), 0);
}
highp vec3 spMorphDelta(highp int vertex, int which) {
  highp ivec4 header = ivec4(spMorphTexel(vertex));
  highp vec3 sum = vec3(0.0);
  for (highp int i = header[which]; i < header[which + 1]; i++) {
    highp vec4 delta = spMorphTexel(i);
    sum += spMorphWeight(int(delta.w)) * delta.xyz;
  }
  return sum;
}
`;

export const morphWgsl = (group: number, binding: number): string => /* wgsl */ `
@group(${group}) @binding(${binding}) var<storage, read> spMorphs: array<vec4f>;
fn spMorphDelta(vertex: u32, which: u32) -> vec3f {
  let header = vec4u(spMorphs[vertex]);
  var sum = vec3f(0);
  for (var i = header[which]; i < header[which + 1]; i++) {
    let delta = spMorphs[i];
    sum += spMorphWeight(u32(delta.w)) * delta.xyz;
  }
  return sum;
}
`;
