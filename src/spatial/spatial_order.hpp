#pragma once

#include <span>

#include "spatial/points.hpp"

namespace splatpack {

/// Orders points as the leaves of a k-d tree, each of exactly `run` points but the last.
///
/// A run along a space-filling curve can straddle one of the curve's jumps. A leaf cannot, so every run is compact in
/// real units, whatever the scene's shape and however far its outliers lie.
void orderSpatially(std::span<Point> points, size_t run);

}  // namespace splatpack
