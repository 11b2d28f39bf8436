#include "formats/sog/reader.hpp"

#include <algorithm>
#include <numbers>

#include "core/simd_math.hpp"
#include "splat/dequantize.hpp"

namespace splatpack::sog {
namespace {

Int4 channel(Int4 pixels, int index) { return (pixels >> (8 * index)) & 255; }

/// Converts from log space: returns `sign(n)·(e^|n| - 1)`, where `n = coarse + fine`.
Float4 unwarp(Float4 coarse, Float4 fine) {
  const Float4 n = coarse + fine;
  const Int4 sign = signOf(n);
  const Float4 x = abs(n);
  // Far from the origin, the rounding error of n changes its exponential by several units in the last place, so correct
  // for it.
  const Float4 lost = flipSign((coarse - n) + fine, sign);
  const Float4 power = exp(x);
  // Near the origin, subtracting 1 from the exponential would cancel most digits, so use a series.
  const Float4 series = x + x * x * (0.5F + x * (1.0F / 6 + x * (1.0F / 24)));
  return flipSign(select(x < 1.0F / 32, series, (power - 1.0F) + power * lost), sign);
}

Lanes<4> smallestThreeRotation(Int4 pixels) {
  const Int4 largest = channel(pixels, 3) - kFirstRotationMode;
  // A pixel with any other alpha is taken as the identity.
  const Int4 valid = largest > -1;
  const auto component = [&](int index) {
    return fromBits(bitsOf((toFloat(channel(pixels, index)) - 127.5F) * (std::numbers::sqrt2_v<float> / 255)) & valid);
  };
  const auto [w, x, y, z] = expandSmallestThree(largest & valid, component(0), component(1), component(2));
  return {x, y, z, w};
}

/// Version 3 stores the axis times the angle over π. Both cos θ and sin θ / θ are series in θ², so no root is needed.
Lanes<4> axisAngleRotation(Int4 pixels) {
  const auto component = [&](int index) {
    return (toFloat(channel(pixels, index)) - 128.0F) * (std::numbers::pi_v<float> / 254);
  };
  const Float4 x = component(0), y = component(1), z = component(2);
  const Float4 squared = x * x + y * y + z * z;
  Float4 cosine = 1.0F, sine_ratio = 1.0F;
#pragma GCC unroll 8
  for (int n = 16; n > 0; n -= 2) {
    cosine = 1.0F - squared * (1.0F / static_cast<float>(n * (n - 1))) * cosine;
    sine_ratio = 1.0F - squared * (1.0F / static_cast<float>(n * (n + 1))) * sine_ratio;
  }
  return {x * sine_ratio, y * sine_ratio, z * sine_ratio, cosine};
}

/// Uses scalar loads and stores, because filling a vector lane by lane is several times slower. It may write up to 3
/// extra values.
template <size_t kStride>
void lookUp(const uint8_t* codes, size_t count, const Tables::Table& table, float* out) {
#pragma clang loop vectorize(disable) unroll(disable)
  for (const float* end = out + count; out < end; out += 4, codes += 4 * kStride) {
#pragma GCC unroll 4
    for (size_t k = 0; k < 4; ++k) out[k] = table[codes[k * kStride]];
  }
}

}  // namespace

Status Reader::open(int version, int sh_degree, size_t palette_entries) {
  if (sh_degree < 0 || sh_degree > kMaxDegree || palette_entries > kMaxPaletteEntries) {
    return Problem{code::kInvalidProperty, "/shN", "The SH palette is larger than SOG allows."};
  }
  version_ = version;
  sh_degree_ = sh_degree;
  palette_entries_ = 0;
  SPLATPACK_TRY(palette_.allocate(palette_entries * shValues(sh_degree)));
  SPLATPACK_TRY(palette_window_.allocate(kPaletteBatch * shCoefficients(sh_degree) * kPixelBytes));
  std::array<size_t, kLabels + 1> strides;
  strides.fill(kPixelBytes);
  return setWindows(std::span(strides).first(sh_degree > 0 ? kLabels + 1 : kLabels));
}

void Reader::addToPalette(size_t entries) {
  const size_t coefficients = shCoefficients(sh_degree_);
  if (coefficients == 0) return;
  entries = std::min({entries, kPaletteBatch, palette_.size() / (3 * coefficients) - palette_entries_});
  const uint8_t* pixel = palette_window_.data();
  uint8_t* row = palette_.data() + palette_entries_ * 3 * coefficients;
  for (size_t entry = 0; entry < entries; ++entry, row += 3 * coefficients) {
    for (size_t k = 0; k < coefficients; ++k, pixel += kPixelBytes) {
      for (size_t c = 0; c < 3; ++c) row[c * coefficients + k] = pixel[c];
    }
  }
  palette_entries_ += entries;
}

void Reader::decodePositions(size_t first, Block& block) const {
  const size_t count = block.count;
  const uint8_t* low = at(kMeansLow, first);
  const uint8_t* high = at(kMeansHigh, first);
  for (int axis = 0; axis < 3; ++axis) {
    const double min_value = tables_.min_position[axis];
    const auto coarse = static_cast<float>(min_value);
    const Float4 remainder = static_cast<float>(min_value - coarse);
    const Float4 step = static_cast<float>((tables_.max_position[axis] - min_value) / 65535);
    for (size_t i = 0; i < count; i += 4) {
      const Int4 codes = channel(Int4::load(low + 4 * i), axis) | channel(Int4::load(high + 4 * i), axis) << 8;
      block.position[axis].store(i, unwarp(coarse, toFloat(codes) * step + remainder));
    }
  }
}

void Reader::decodeSh(const uint8_t* labels, Block& block) const {
  float* out = block.ownShRows();
  const size_t count = block.count;
  const size_t stored = shCoefficients(sh_degree_);
  const size_t wanted = shCoefficients(block.sh_degree);
  const size_t kept = std::min(stored, wanted);
  const uint32_t label_mask = version_ >= 3 ? 0xFFFFFF : 0xFFFF;
  const size_t entries = palette_entries_;
  const uint8_t* palette = palette_.data();
  // Copy the entries first. They are scattered over the palette, and in a loop that only copies, their cache misses
  // overlap.
  constexpr size_t kRowCapacity = roundUp<size_t>(shValues(kMaxDegree), 16);
  uint8_t rows[kBlockSplats][kRowCapacity];
  const auto label = [&](size_t i) { return load<uint32_t>(labels + kPixelBytes * i) & label_mask; };
  for (size_t k = 0; k < 3 * stored; k += 16) {
    for (size_t i = 0; i < count; ++i) {
      Int4::load(palette + (label(i) < entries ? label(i) * 3 * stored + k : 0)).store(&rows[i][k]);
    }
  }
  for (size_t i = 0; i < count; ++i, out += 3 * wanted) {
    if (label(i) >= entries) [[unlikely]] {
      std::fill_n(out, 3 * wanted, 0.0F);
    } else if (stored == wanted) {
      lookUp<1>(rows[i], 3 * stored, tables_.sh, out);
    } else {
      for (size_t c = 0; c < 3; ++c) {
        lookUp<1>(&rows[i][c * stored], kept, tables_.sh, out + c * wanted);
        std::fill(out + c * wanted + kept, out + (c + 1) * wanted, 0.0F);
      }
    }
  }
}

void Reader::decode(size_t first, Block& block) const {
  const size_t count = block.count;
  decodePositions(first, block);
  const uint8_t* rotations = at(kRotations, first);
  if (version_ >= 3) {
    for (size_t i = 0; i < count; i += 4) block.rotation.store(i, axisAngleRotation(Int4::load(rotations + 4 * i)));
  } else {
    for (size_t i = 0; i < count; i += 4) block.rotation.store(i, smallestThreeRotation(Int4::load(rotations + 4 * i)));
  }
  for (size_t c = 0; c < 3; ++c) {
    lookUp<kPixelBytes>(at(kScales, first) + c, count, tables_.log_scale[c], block.log_scale[c].values);
    lookUp<kPixelBytes>(at(kColors, first) + c, count, tables_.color[c], block.color[c].values);
  }
  lookUp<kPixelBytes>(at(kColors, first) + 3, count, tables_.opacity, block.opacity.values);
  if (sh_degree_ > 0 && block.sh_degree > 0) {
    decodeSh(at(kLabels, first), block);
  } else {
    paddedShRows(block, 0);
  }
}

}  // namespace splatpack::sog
