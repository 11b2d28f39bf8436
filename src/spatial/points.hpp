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

/// The same, with the splat's greatest scale.
struct SizedPoint {
  std::array<float, 3> at;
  float size;
  uint32_t id;

  /// Nothing further out or larger than 10¹⁵ can be drawn in floats, and the square of that is still a float.
  bool isDrawable() const {
    constexpr float kLimit = 1e15F;
    return std::abs(at[0]) < kLimit && std::abs(at[1]) < kLimit && std::abs(at[2]) < kLimit && size < kLimit;
  }
};

inline float squaredDistance(const std::array<float, 3>& a, const std::array<float, 3>& b) {
  return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2]);
}

}  // namespace splatpack
