#pragma once

#include "collision/capsule.hpp"

namespace splatpack::collision {

/// A walking person. A scene's unit of length is unknown, so every size is a fraction of the eye height.
///
/// A position is that of the feet. The body is a capsule that starts one step height above the feet and ends at the
/// eyes. It therefore passes over a step, and the ground then lifts it. The walker cannot step further down than up, so
/// it never falls and can always walk back.
class Walker {
 public:
  Walker(const Octree& octree, double eye_height) : octree_(octree), eye_height_(eye_height) {}

  const Octree& octree() const { return octree_; }
  double eyeHeight() const { return eye_height_; }
  /// The body's radius, which is 16 cm at an eye height of 1.6 m.
  double radius() const { return 0.1 * eye_height_; }
  /// The highest step, which is 27 cm at an eye height of 1.6 m. That allows for a stair plus a voxel of error, but not
  /// for a seat.
  double stepHeight() const { return 0.17 * eye_height_; }

  /// The place to stand that is within a step's height of `feet`, straight above or below.
  std::optional<Vector> stand(const Vector& feet) const;
  /// Returns whether something is within arm's reach of the upper body. A camera that close to splats sees mostly blur.
  bool isCramped(const Vector& feet) const;
  /// Walks by the horizontal part of `offset`, sliding along walls and ledges, and returns the new position.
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
