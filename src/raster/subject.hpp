#pragma once

#include <array>
#include <span>

#include "raster/table.hpp"

namespace splatpack::raster {

/// A splat, for work that asks only where it is and how large.
struct Point {
  std::array<float, 3> position;
  /// Its greatest scale.
  float size;
  uint32_t splat;
};

inline float squaredDistance(const std::array<float, 3>& a, const std::array<float, 3>& b) {
  return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2]);
}

/// Fills `points` with the splats that have any opacity, and gives those. It reads no colour and no rotation.
Result<std::span<Point>> visiblePoints(const SplatTable& splats, Buffer<Point>& points);

/// The axis along which some points are spread furthest.
size_t longestAxis(std::span<const Point> points);

/// A ball that holds the detailed part of a scene. What lies outside it is a backdrop, or strays.
struct Subject {
  std::array<float, 3> centre{};
  float radius = 0;
  /// The points inside the ball.
  size_t count = 0;
};

/// Finds a ball whose points are far denser than the whole, and moves them to the front. Without one, it holds them
/// all.
Subject splitOffSubject(std::span<Point> points);

/// The same, again within the ball: there may be strays beyond a sky, and a sky round the subject.
Subject findSubject(std::span<Point> points);

}  // namespace splatpack::raster
