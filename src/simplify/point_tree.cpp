#include "simplify/point_tree.hpp"

#include <algorithm>

namespace splatpack::simplify {

Status PointTree::build(std::span<Point> points) {
  points_ = points;
  SPLATPACK_TRY(axes_.allocate(points.size()));
  buildRange(0, points.size());
  return {};
}

void PointTree::buildRange(size_t first, size_t end) {
  if (end - first <= kLeafPoints) return;
  const auto range = points_.subspan(first, end - first);
  const size_t axis = longestAxis(range);
  const size_t middle = first + range.size() / 2;
  std::ranges::nth_element(range, points_.begin() + middle, {}, [&](const Point& p) { return p.position[axis]; });
  axes_[middle] = static_cast<uint8_t>(axis);
  buildRange(first, middle);
  buildRange(middle + 1, end);
}

}  // namespace splatpack::simplify
