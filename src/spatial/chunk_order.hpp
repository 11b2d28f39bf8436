#pragma once

#include "spatial/spatial_order.hpp"

namespace splatpack {

/// Orders points so that each run of exactly `run`, and the shorter last one, has a small box.
///
/// A k-d tree alone would deal the points of a sky dome, a far cluster or a thin tail among the runs of a dense core,
/// and each would stretch its run's box. So such groups are set apart first. Each fills whole runs, and only what is
/// left over of each shares a run with another's.
void orderInChunks(std::span<Point> points, size_t run);

}  // namespace splatpack
