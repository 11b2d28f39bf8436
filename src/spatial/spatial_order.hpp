#pragma once

#include <span>

#include "spatial/points.hpp"

namespace splatpack {

/// Orders points as the leaves of a k-d tree, each of exactly `run` points but the last.
///
/// A run along a space-filling curve can straddle one of the curve's jumps. A leaf cannot, so every run is compact in
/// real units, whatever the scene's shape and however far its outliers lie.
void orderSpatially(std::span<Point> points, size_t run);

/// Orders points so that each run of exactly `run` points, and the shorter last run, has a small bounding box.
///
/// A k-d tree alone would mix the points of a sky dome, a far cluster or a thin tail into the runs of a dense core, and
/// each would enlarge its run's box. So such groups are separated first. Each group fills whole runs, and only its
/// leftover points share a run with another group.
void orderInChunks(std::span<Point> points, size_t run);

}  // namespace splatpack
