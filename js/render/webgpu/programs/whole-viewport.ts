/** The vertex shader of `drawWhole` in ../passes.ts. */
export const WHOLE_VIEWPORT = /* wgsl */ `
@vertex fn vertex(@builtin(vertex_index) id: u32) -> @builtin(position) vec4f {
  return vec4f(f32(id & 1) * 4.0 - 1.0, f32(id & 2) * 2.0 - 1.0, 0, 1);
}`;
