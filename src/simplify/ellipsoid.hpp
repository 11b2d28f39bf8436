#pragma once

#include <array>

#include "raster/vector3.hpp"
#include "simplify/common.hpp"

namespace splatpack::simplifier {

/// Four symmetric matrices, row by row.
using Symmetric3 = std::array<std::array<Float4, 3>, 3>;

/// The shapes of four splats.
struct Ellipsoids {
  /// x, y, z, w, of unit length.
  std::array<Float4, 4> rotation;
  /// The least is the last.
  Vector3 scale;
};

/// The rotations and scales that have these covariances.
Ellipsoids ellipsoidsOf(Symmetric3 covariance);

/// The product `a·b` of quaternions x, y, z, w, brought to unit length.
inline std::array<Float4, 4> rotateLocally(const Float4* a, const Vector3& b, Float4 b_w) {
  const Vector3 v = Vector3::load(a);
  const Vector3 axis = b * a[3] + v * b_w + cross(v, b);
  const Float4 w = a[3] * b_w - dot(v, b);
  const Float4 inverse = 1.0F / sqrt(dot(axis, axis) + w * w);
  return {axis.x * inverse, axis.y * inverse, axis.z * inverse, w * inverse};
}

}  // namespace splatpack::simplifier
