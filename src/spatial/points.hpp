#pragma once

#include <array>
#include <cmath>
#include <cstdint>

namespace splatpack {

/// A splat's centre, which is finite, and the splat's number.
struct Point {
  std::array<float, 3> at;
  uint32_t id;
};

/// A `Point` with the splat's largest scale.
struct SizedPoint {
  std::array<float, 3> at;
  float size;
  uint32_t id;

  /// Returns whether the position and the size are under 10¹⁵. Larger values cannot be drawn in floats, and the square
  /// of this limit still fits in a float.
  bool isDrawable() const {
    constexpr float kLimit = 1e15F;
    return std::abs(at[0]) < kLimit && std::abs(at[1]) < kLimit && std::abs(at[2]) < kLimit && size < kLimit;
  }
};

inline float squaredDistance(const std::array<float, 3>& a, const std::array<float, 3>& b) {
  return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2]);
}

}  // namespace splatpack
