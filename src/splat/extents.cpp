#include "splat/extents.hpp"

#include <algorithm>

#include "core/simd_math.hpp"

namespace splatpack {

void growByExtents(const Block& block, Bounds& bounds) {
  constexpr float kLargest = std::numeric_limits<float>::max();
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [x, y, z, w] = block.rotation.load(i);
    // Half of the rotation matrix.
    const Lanes<3> rows[] = {{0.5F - (y * y + z * z), x * y - w * z, x * z + w * y},
                             {x * y + w * z, 0.5F - (x * x + z * z), y * z - w * x},
                             {x * z - w * y, y * z + w * x, 0.5F - (x * x + y * y)}};
    const auto [sx, sy, sz] = block.log_scale.load(i);
    const Lanes<3> size{exp(sx), exp(sy), exp(sz)};
    for (size_t axis = 0; axis < 3; ++axis) {
      const Lanes<3>& row = rows[axis];
      const Float4 reach = (abs(row[0]) * size[0] + abs(row[1]) * size[1] + abs(row[2]) * size[2]) * 2.0F;
      const Float4 centre = block.position[axis].load(i);
      bounds.min[axis] = std::min(bounds.min[axis], minLane(max(centre - reach, -kLargest)));
      bounds.max[axis] = std::max(bounds.max[axis], maxLane(min(centre + reach, kLargest)));
    }
  }
}

}  // namespace splatpack
