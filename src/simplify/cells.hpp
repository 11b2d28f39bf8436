#pragma once

#include <span>
#include <vector>

#include "spatial/subject.hpp"

namespace splatpack::simplifier {

/// A compact part of a scene, which is simplified with no knowledge of the rest.
struct Cell {
  /// Its points end here, and start where those of the cell before it end.
  uint32_t end;
  /// The typical size of a splat in its region: the subject, or a backdrop. Errors are measured in this unit, since a
  /// capture's splats are as large as its cameras saw them. So a huge sky does not take the subject's share.
  float unit;
};

/// Reorders the points into cells. Those of a cell are in the scene's order.
std::vector<Cell> cutIntoCells(std::span<SizedPoint> points, size_t max_splats);

}  // namespace splatpack::simplifier
