#include "spatial/spatial_order.hpp"

#include "core/checked.hpp"
#include "spatial/split.hpp"

namespace splatpack {

void orderSpatially(std::span<Point> points, size_t run) {
  while (points.size() > run) {
    const size_t half = roundUp(points.size() / 2, run);
    splitLongestSide(points, half);
    orderSpatially(points.first(half), run);
    points = points.subspan(half);
  }
}

}  // namespace splatpack
