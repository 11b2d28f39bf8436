#include "spatial/point_tree.hpp"

#include "spatial/split.hpp"

namespace splatpack {

Status PointTree::build(std::span<SizedPoint> points) {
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
  splitAtKey(range, middle - first, alongAxis(axis));
  axes_[middle] = static_cast<uint8_t>(axis);
  buildRange(first, middle);
  buildRange(middle + 1, end);
}

}  // namespace splatpack
