#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace splatpack {

/// A splat's centre, which is finite, and the number that it goes by.
struct Point {
  std::array<float, 3> at;
  uint32_t id;
};

/// Moves the `count` points that lie lowest along the longest side of their box to the front.
void splitLongestSide(std::span<Point> points, size_t count);

/// Orders points as the leaves of a k-d tree, each of exactly `run` points but the last.
///
/// A run along a space-filling curve can straddle one of the curve's jumps. A leaf cannot, so every run is compact in
/// real units, whatever the scene's shape and however far its outliers lie.
void orderSpatially(std::span<Point> points, size_t run);

}  // namespace splatpack
