#include "engines/babylon_rows.hpp"

#include <algorithm>

#include "core/simd_math.hpp"
#include "splat/rows.hpp"

namespace splatpack {
namespace {

/// Babylon reads a byte `v` of a quaternion or of SH as `v / 127.5 - 1`.
constexpr float kHalfRange = 127.5F;
constexpr size_t kTripleBytes = 3 * sizeof(float);

Int4 unitByte(Float4 value) { return toCode(value, 8); }
Int4 signedByte(Float4 value) { return roundToInt(clamp(value * kHalfRange + kHalfRange, 0.0F, 255.0F)); }

/// Four bytes in each lane, `a` first in memory.
Float4 wordOf(Int4 a, Int4 b, Int4 c, Int4 d) { return fromBits(a | b << 8 | c << 16 | d << 24); }

/// Packs the sixteen lanes into bytes, in order.
Int4 narrow(const std::array<Int4, 4>& lanes) {
  return Int4(wasm_u8x16_narrow_i16x8(wasm_i16x8_narrow_i32x4(lanes[0].v, lanes[1].v),
                                      wasm_i16x8_narrow_i32x4(lanes[2].v, lanes[3].v)));
}

Float4 toSrgb(Float4 linear) {
  return select(linear <= 0.0031308F, linear * 12.92F, exp(log(linear) * (1 / 2.4F)) * 1.055F - 0.055F);
}

/// Babylon normalises quaternions, so the largest component is scaled to the full range. That gives finer steps.
Float4 rotationWord(const Lanes<4>& rotation) {
  const auto [x, y, z, w] = rotation;
  const Float4 largest = max(max(abs(x), abs(y)), max(abs(z), abs(w)));
  return wordOf(signedByte(w / largest), signedByte(x / largest), signedByte(y / largest), signedByte(z / largest));
}

}  // namespace

Status BabylonRows::open(int sh_degree, bool is_linear) {
  sh_values_ = shValues(sh_degree);
  is_linear_ = is_linear;
  SPLATPACK_TRY(window_.allocate(Layout::kFloats, sh_degree));
  SPLATPACK_TRY(rows_.allocate(PlaneWindow::kCapacity * kRowBytes));
  return texels_.allocate(textureCount() * kTextureBytes);
}

/// Converts base colours to sRGB, and multiplies SH by the slope of the sRGB curve.
void BabylonRows::encodeColors(size_t count) {
  constexpr float kStep = 0.05F;
  const Int4 is_channel(-1, -1, -1, 0);
  const PlanePointers planes = window_.at(0);
  uint8_t* sh = planes[kShPlane];
  for (size_t i = 0; i < count; ++i) {
    uint8_t* color = planes[kColorsPlane] + i * kTripleBytes;
    const Float4 linear = Float4::load(color);
    select(is_channel, toSrgb(linear), linear).store(color);
    const Float4 slope = select(is_channel, (toSrgb(linear + kStep) - toSrgb(linear - kStep)) / (2 * kStep), 1.0F);
    for (size_t k = 0; k < sh_values_; k += 3, sh += kTripleBytes) (Float4::load(sh) * slope).store(sh);
  }
}

void BabylonRows::writeRows(size_t count) {
  const PlanePointers planes = window_.at(0);
  for (size_t i = 0; i < count; i += 4) {
    const auto [x, y, z] = loadTriples(planes[kPositionsPlane] + i * kTripleBytes);
    const auto [sx, sy, sz] = loadTriples(planes[kScalesPlane] + i * kTripleBytes);
    const auto [r, g, b] = loadTriples(planes[kColorsPlane] + i * kTripleBytes);
    const Float4 opacity = Float4::load(planes[kOpacitiesPlane] + i * sizeof(float));
    const Float4 color = wordOf(unitByte(r), unitByte(g), unitByte(b), unitByte(opacity));
    const Float4 rotation = rotationWord(loadRows<Float4>(planes[kRotationsPlane] + 16 * i, 16));
    uint8_t* rows = &rows_[i * kRowBytes];
    storeRows<Float4>(rows, kRowBytes, {x, y, z, sx});
    storeRows<Float4>(rows + 16, kRowBytes, {sy, sz, color, rotation});
  }
}

void BabylonRows::writeTexels(size_t count) {
  for (size_t texture = 0; texture < textureCount(); ++texture) {
    const size_t first = texture * kTexelBytes;
    // A splat's last texel may not be full, so mask out the values that were loaded from the next splat.
    std::array<uint8_t, kTexelBytes> used{};
    std::fill_n(used.begin(), std::min(kTexelBytes, sh_values_ - first), 0xFF);
    const uint8_t* values = window_.at(0)[kShPlane] + first * sizeof(float);
    for (size_t i = 0; i < count; ++i, values += sh_values_ * sizeof(float)) {
      std::array<Int4, 4> bytes;
      for (size_t quad = 0; quad < 4; ++quad) bytes[quad] = signedByte(Float4::load(values + 16 * quad));
      (narrow(bytes) & Int4::load(used.data())).store(&texels_[texture * kTextureBytes + i * kTexelBytes]);
    }
  }
}

void BabylonRows::convert(size_t count) {
  if (is_linear_) encodeColors(count);
  writeRows(count);
  writeTexels(count);
}

}  // namespace splatpack
