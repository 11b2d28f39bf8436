/**
 * A sampler, and `uvec4 <name>At(uint texel)`. A plane's width is a power of two, so its logarithm is the exponent of
 * its float, and no integer division is needed.
 */
export const planeReader = (name: string): string => `
uniform highp usampler2D ${name};
uvec4 ${name}At(uint i) {
  uint width = uint(textureSize(${name}, 0).x);
  return texelFetch(${name}, ivec2(i & width - 1u, i >> (floatBitsToUint(float(width)) >> 23) - 127u), 0);
}`;
