#pragma once

#include "splat/planes.hpp"
#include "splat/sh_rotation.hpp"

namespace splatpack {

/// Applies `p' = scale·rotation·p + shift` to Gaussians: to their centres, orientations, sizes and SH.
class Similarity {
 public:
  Similarity() = default;
  /// `rotation` is orthogonal, and may mirror. `scale` is positive.
  Similarity(const Matrix3& rotation, double scale, const Vec3& shift);

  /// The block's SH degree must be at most `kMaxRotatedShDegree`. A sanitized block stays sanitized.
  void apply(Block& block) const;

 private:
  std::array<Vec3, 3> linear_{};
  Vec3 shift_{};
  float scale_ = 1;
  /// A product with a fixed quaternion is linear, so it is kept as a matrix on x, y, z, w.
  std::array<std::array<float, 4>, 4> on_rotation_{};
  ShRotation on_sh_;
};

}  // namespace splatpack
