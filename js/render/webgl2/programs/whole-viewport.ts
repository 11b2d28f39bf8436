/** The vertex shader of `drawWhole` in ../passes.ts. */
export const WHOLE_VIEWPORT = /* glsl */ `
void main() { gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID & 2) * 2 - 1, 0, 1); }`;
