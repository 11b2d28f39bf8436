#pragma once

#include "rate/sensitivity.hpp"

namespace splatpack::rate {

/// x, y, z and w.
using Quaternion = std::array<float, 4>;

inline Quaternion product(const Quaternion& a, const Quaternion& b) {
  return {a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1], a[3] * b[1] + a[1] * b[3] + a[2] * b[0] - a[0] * b[2],
          a[3] * b[2] + a[2] * b[3] + a[0] * b[1] - a[1] * b[0], a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2]};
}

/// One splat without its SH. Of the 48 ways to name its ellipsoid, it has the one whose scales fall and whose unit
/// quaternion has the largest w. A file then spends no bits on that choice.
struct CanonicalSplat {
  std::array<float, 3> position;
  Quaternion rotation;
  std::array<float, 3> scale;
  std::array<float, 3> color;
  float opacity;
  /// In bits, and for the axes as they are now named.
  Sensitivity sensitivity;

  CanonicalSplat(const WeighedSplats& weighed, size_t id, float price);

  /// The unit of the sensitivity's lengths.
  float size() const { return std::max(scale[0], 1e-18F); }
  /// The error in bits of a squared change to the logarithm of a scale, while that change is small.
  float logScaleWeight(size_t axis) const {
    const float share = scale[axis] / size();
    return 4 * sensitivity.variance[axis] * (share * share) * (share * share);
  }

  /// Writes its values into a table.
  void store(size_t id, SplatTable& table) const;
};

}  // namespace splatpack::rate
