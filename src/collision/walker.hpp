#pragma once

#include "collision/capsule.hpp"

namespace splatpack::collision {

/// A person on foot. A scene's unit is unknown, so every size is a share of the eye height.
///
/// A position is that of the feet. The body is a capsule from a step's height above them up to the eyes, so it passes
/// over a step, and the ground under it then lifts it. It goes no further down than it can go up, so it never falls,
/// and it can always go back the way it came.
class Walker {
 public:
  Walker(const Octree& octree, double eye_height) : octree_(octree), eye_height_(eye_height) {}

  const Octree& octree() const { return octree_; }
  double eyeHeight() const { return eye_height_; }
  /// 16 cm for eyes at 1.6 m.
  double radius() const { return 0.1 * eye_height_; }
  /// 27 cm for eyes at 1.6 m: a stair and the error of a voxel, but not a seat.
  double stepHeight() const { return 0.17 * eye_height_; }

  /// The place to stand that is within a step's height of `feet`, straight above or below.
  std::optional<Vector> stand(const Vector& feet) const;
  /// Whether something is within arm's reach of the upper body. A camera there sees little but blur on that side.
  bool isCramped(const Vector& feet) const;
  /// Walks by the level part of `offset`, sliding along walls and ledges, and returns the new position.
  Vector walk(Vector feet, const Vector& offset) const;

 private:
  Capsule bodyAt(const Vector& feet) const;
  std::optional<Vector> groundAt(const Vector& feet) const;
  std::optional<Vector> standBesideWalls(Vector feet) const;
  std::optional<Vector> takeStep(const Vector& feet, const Vector& step) const;

  const Octree& octree_;
  double eye_height_;
};

}  // namespace splatpack::collision
