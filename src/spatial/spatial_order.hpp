#pragma once

#include <span>

#include "spatial/points.hpp"

namespace splatpack {

/// Orders points as the leaves of a k-d tree, each of exactly `run` points but the last.
///
/// A run along a space-filling curve can straddle one of the curve's jumps. A leaf cannot, so every run is compact in
/// real units, whatever the scene's shape and however far its outliers lie.
void orderSpatially(std::span<Point> points, size_t run);

/// Orders points so that each run of exactly `run`, and the shorter last one, has a small box.
///
/// A k-d tree alone would deal the points of a sky dome, a far cluster or a thin tail among the runs of a dense core,
/// and each would stretch its run's box. So such groups are set apart first. Each fills whole runs, and only what is
/// left over of each shares a run with another's.
void orderInChunks(std::span<Point> points, size_t run);

}  // namespace splatpack
