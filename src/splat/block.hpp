#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/buffer.hpp"
#include "core/simd.hpp"

namespace splatpack {

/// With its SH, a block this size stays in the first-level cache. It is also one chunk of a compressed PLY.
inline constexpr size_t kBlockSplats = 256;
inline constexpr int kMaxShDegree = 8;
/// Base colour is `0.5 + kShC0·dc`.
inline constexpr float kShC0 = 0.28209479177387814F;

/// A fainter splat is not drawn, and has an opacity of zero in 8 bits.
inline constexpr float kFaintestOpacity = 0.5F / 255;

/// Coefficients a channel, beyond degree 0.
constexpr size_t shCoefficients(int degree) { return static_cast<size_t>(degree) * (degree + 2); }
constexpr size_t shValues(int degree) { return 3 * shCoefficients(degree); }

/// The degree that has `values` values in its three channels, or -1.
constexpr int shDegreeOf(size_t values) {
  for (int degree = 0; degree <= kMaxShDegree; ++degree) {
    if (shValues(degree) == values) return degree;
  }
  return -1;
}

/// One number for each splat of a block. Kernels process four at a time, so lanes past the count may hold any value.
struct Column {
  alignas(16) float values[kBlockSplats];

  float& operator[](size_t splat) { return values[splat]; }
  float operator[](size_t splat) const { return values[splat]; }
  Float4 load(size_t splat) const { return Float4::load(values + splat); }
  void store(size_t splat, Float4 four) { four.store(values + splat); }
};

template <size_t kSize>
using Lanes = std::array<Float4, kSize>;

/// A vector for each splat: one column for each component.
template <size_t kSize>
struct Columns : std::array<Column, kSize> {
  Lanes<kSize> load(size_t splat) const {
    Lanes<kSize> lanes;
    for (size_t i = 0; i < kSize; ++i) lanes[i] = (*this)[i].load(splat);
    return lanes;
  }
  void store(size_t splat, const Lanes<kSize>& lanes) {
    for (size_t i = 0; i < kSize; ++i) (*this)[i].store(splat, lanes[i]);
  }
};

/// What every reader fills and every sink takes: a run of Gaussians, in columns.
struct Block {
  size_t count = 0;
  Columns<3> position;
  /// Quaternions x, y, z, w. A reader may give any length, and `sanitize` normalises them.
  Columns<4> rotation;
  /// The logarithms of the scales. A scale of zero is -∞.
  Columns<3> log_scale;
  /// Base colour, not clamped.
  Columns<3> color;
  /// The opacity α itself, not its logit.
  Column opacity;

  int sh_degree = 0;
  /// SH is in rows of f32, one a splat: coefficient k of channel c is value `c·K + k`. That is PLY's order, so a reader
  /// may point these into its input. Rows have any alignment, and 16 bytes past the last must be readable.
  uint8_t* sh_rows = nullptr;
  size_t sh_stride = 0;
  /// The largest magnitude in each row. `sanitize` fills it.
  Column sh_peak;

  static constexpr size_t kColumnCount = 15;

  /// Calls `visit` with each of the `kColumnCount` columns, always in the same order.
  template <typename Visit>
  void forEachColumn(const Visit& visit) {
    const std::span<Column> groups[] = {position, rotation, log_scale, color, {&opacity, 1}, {&sh_peak, 1}};
    for (const std::span<Column> group : groups) {
      for (Column& column : group) visit(column);
    }
  }

  /// The logarithm of the largest scale of four splats.
  Float4 logSize(size_t splat) const {
    return max(log_scale[0].load(splat), max(log_scale[1].load(splat), log_scale[2].load(splat)));
  }

  /// Which of four lanes hold a splat that can be seen.
  Int4 isVisible(size_t splat) const {
    return (opacity.load(splat) > kFaintestOpacity) & (Int4(0, 1, 2, 3) < static_cast<int32_t>(count - splat));
  }

  uint8_t* shRow(size_t splat) const { return sh_rows + splat * sh_stride; }

  Status setShDegree(int degree) {
    sh_degree = degree;
    return sh_storage_.allocate(kBlockSplats * shValues(degree));
  }

  /// Points the SH rows at the block's own tightly packed storage. The caller must fill it in increasing order of
  /// address.
  float* ownShRows() {
    sh_rows = reinterpret_cast<uint8_t*>(sh_storage_.data());
    sh_stride = shValues(sh_degree) * sizeof(float);
    return sh_storage_.data();
  }

 private:
  Buffer<float> sh_storage_;
};

}  // namespace splatpack
