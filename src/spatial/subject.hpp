#pragma once

#include <array>
#include <span>

#include "spatial/points.hpp"

namespace splatpack {

/// A ball that holds the detailed part of a scene. What lies outside it is a backdrop, or strays.
struct Subject {
  std::array<float, 3> centre{};
  float radius = 0;
  /// The points inside the ball.
  size_t count = 0;
};

/// Finds a ball whose points are far denser than the whole, and moves them to the front. Without one, it holds them
/// all.
Subject splitOffSubject(std::span<SizedPoint> points);

/// The same, again within the ball: there may be strays beyond a sky, and a sky round the subject.
Subject findSubject(std::span<SizedPoint> points);

}  // namespace splatpack
