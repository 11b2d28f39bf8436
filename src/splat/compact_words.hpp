#pragma once

#include "core/simd_math.hpp"
#include "splat/layouts.hpp"

// The three words that compact and tight share.
namespace splatpack::compact {

inline constexpr float kMinLogScale = -12;
inline constexpr float kLogScaleRange = 21;
/// ln 1e-10. A smaller scale is stored as exactly zero.
inline constexpr float kFlatLogScale = -23.02585093F;
/// The code of α = 1.
inline constexpr float kOpaqueCode = 204;

/// Three values from 0 to 1, in 11, 11 and 10 bits.
inline Int4 packTriple(Float4 a, Float4 b, Float4 c) {
  return toCode(a, 11) | toCode(b, 11) << 11 | toCode(c, 10) << 22;
}

inline Lanes<3> unpackTriple(Int4 word) {
  return {fromCode(word, 0, 11), fromCode(word, 11, 11), fromCode(word, 22, 10)};
}

inline Int4 encodeColor(const Lanes<3>& color) {
  constexpr float kInverse = 1 / kColorRange;
  return packTriple(color[0] * kInverse, color[1] * kInverse, color[2] * kInverse);
}

inline Lanes<3> decodeColor(Int4 word) {
  const auto [r, g, b] = unpackTriple(word);
  return {r * kColorRange, g * kColorRange, b * kColorRange};
}

/// The half-angle projection of a unit quaternion.
inline Int4 encodeRotation(const Lanes<4>& q) {
  const Float4 half_inverse = flipSign(0.5F / sqrt(1.0F + abs(q[3])), (q[3] < 0.0F) << 31);
  return packTriple(q[0] * half_inverse + 0.5F, q[1] * half_inverse + 0.5F, q[2] * half_inverse + 0.5F);
}

inline Lanes<4> decodeRotation(Int4 word) {
  Lanes<3> p = unpackTriple(word);
  for (Float4& component : p) component = component * 2.0F - 1.0F;
  const Float4 d = p[0] * p[0] + p[1] * p[1] + p[2] * p[2];
  const Float4 factor = sqrt(max(2.0F - d, 0.0F));
  return {p[0] * factor, p[1] * factor, p[2] * factor, 1.0F - d};
}

inline Int4 encodeScale(Float4 log_scale) {
  const Float4 code = clamp((log_scale - kMinLogScale) * (255 / kLogScaleRange), 1.0F, 255.0F);
  return roundToInt(code) & (log_scale >= kFlatLogScale);
}

inline Float4 decodeScale(Int4 word, int shift) {
  const Float4 t = fromCode(word, shift, 8);
  return select(t == 0.0F, Float4(-kInfinity), t * kLogScaleRange + kMinLogScale);
}

inline Int4 encodeOpacity(Float4 opacity) { return roundToInt(min(255.0F, sqrt(max(0.0F, opacity)) * kOpaqueCode)); }

inline Float4 decodeOpacity(Int4 word) {
  const Float4 root = toFloat(word >> 24) / kOpaqueCode;
  return root * root;
}

inline Int4 encodeScaleAndOpacity(const Lanes<3>& log_scale, Float4 opacity) {
  return encodeScale(log_scale[0]) | encodeScale(log_scale[1]) << 8 | encodeScale(log_scale[2]) << 16 |
         encodeOpacity(opacity) << 24;
}

/// Decodes everything except the position of four splats, from their three words.
inline void decodeAttributes(Int4 color, Int4 rotation, Int4 scale, Block& block, size_t i) {
  block.color.store(i, decodeColor(color));
  block.rotation.store(i, decodeRotation(rotation));
  block.log_scale.store(i, {decodeScale(scale, 0), decodeScale(scale, 8), decodeScale(scale, 16)});
  block.opacity.store(i, decodeOpacity(scale));
}

}  // namespace splatpack::compact
