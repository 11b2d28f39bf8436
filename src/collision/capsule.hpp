#pragma once

#include <optional>

#include "collision/octree.hpp"

namespace splatpack::collision {

/// All points within `radius` of the segment from `start` to `end`. With equal ends it is a sphere.
struct Capsule {
  Vector start, end;
  double radius = 0;

  Capsule movedBy(const Vector& offset) const { return {start + offset, end + offset, radius}; }
};

/// A capsule is pushed to this multiple of its radius from a surface, so that rounding does not leave it touching.
inline constexpr double kClearance = 1.001;

bool overlaps(const Octree& octree, const Capsule& capsule);

/// Returns the shortest vector from solid space to the capsule's segment, if it is shorter than the radius.
std::optional<Vector> nearestGap(const Octree& octree, const Capsule& capsule);

/// Returns a short move that takes a capsule out of solid space, or nothing if the capsule is already free. If it is
/// buried too deep to find a way out, the move is upward by its radius.
std::optional<Vector> pushOut(const Octree& octree, const Capsule& capsule);

/// Moves a sphere towards `to`, sliding along what it meets, and returns where it ends. A sphere whose centre is in
/// solid space goes straight there, so that it can get out.
Vector slideSphere(const Octree& octree, const Vector& from, const Vector& to, double radius);

}  // namespace splatpack::collision
