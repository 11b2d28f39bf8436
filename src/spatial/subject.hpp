#pragma once

#include <array>
#include <span>

#include "spatial/points.hpp"

namespace splatpack {

/// A ball that holds the detailed part of a scene. Everything outside it is backdrop or outliers.
struct Subject {
  std::array<float, 3> centre{};
  float radius = 0;
  /// The number of points inside the ball.
  size_t count = 0;
};

/// Finds a ball whose points are far denser than the scene as a whole, and moves those points to the front. If there is
/// no such ball, the result holds all points.
Subject splitOffSubject(std::span<SizedPoint> points);

/// Applies `splitOffSubject` repeatedly inside each ball, since there may be outliers beyond a sky, and a sky around
/// the subject.
Subject findSubject(std::span<SizedPoint> points);

}  // namespace splatpack
